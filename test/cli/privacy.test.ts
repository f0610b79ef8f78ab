import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { standInServer } from "../support/server.js";

const CASES = { "cases/a.jsonl": ["a", "b"].map((id) => ({ id, kind: "command", prompt: `private ${id}` })) };

/** Loaded into the command: notes every connection and name look-up. */
const WATCH = `
  const net = require("node:net"), dns = require("node:dns"), { appendFileSync } = require("node:fs");
  const note = (target) => appendFileSync("contacts.txt", target + "\\n");
  const { connect } = net.Socket.prototype;
  net.Socket.prototype.connect = function (...args) {
    const [{ host, port, path }] = args.flat();
    note(port ? host + ":" + port : path);
    return connect.apply(this, args);
  };
  const { lookup } = dns;
  dns.lookup = (name, ...rest) => (note(name), lookup(name, ...rest));`;

test("a run contacts only the named host, whatever proxy the environment names", async () => {
  const [server, proxy] = [await standInServer({ reply: () => "tar -tf a.tar" }), await standInServer()];
  const folder = project({ ...CASES, "watch.cjs": WATCH });
  const env = { NODE_OPTIONS: "--require ./watch.cjs", HTTP_PROXY: proxy.url, http_proxy: proxy.url };
  expect((await folder.run(["run", ...server.args, "--export", "out"], env)).code).toBe(0);
  expect(new Set(folder.read("contacts.txt").trim().split("\n"))).toEqual(
    new Set([`127.0.0.1:${server.port}`]),
  );
  expect(proxy.requests).toEqual([]);
});

test.each([
  ["an API key", (url) => [url, { LLM_API_KEY: "s3cret-value" }], "Bearer s3cret-value"],
  [
    "a token in the address",
    (url) => [url.replace("//", "//s3cret-value@"), {}],
    `Basic ${btoa("s3cret-value:")}`,
  ],
  [
    "a password in the address",
    (url) => [url.replace("//", "//me:s3cret-value@"), {}],
    `Basic ${btoa("me:s3cret-value")}`,
  ],
])("%s reaches the server and nothing else, even when the server quotes it", async (_name, given, header) => {
  const quoting = (response) =>
    response
      .writeHead(401)
      .end(JSON.stringify({ error: `${header} (s3cret-value) has expired` }).replaceAll("-", "\\u002d"));
  const server = await standInServer({
    kind: "openai-compatible",
    reply: ({ count }) => (count === 1 ? "true" : { send: quoting }),
  });
  const folder = project(CASES);
  const [host, env] = given(server.url);
  const run = await folder.run(["run", "--host", host, "--out", "r.jsonl", "--export", "out"], env);
  server.close();
  const unreachable = await folder.run(["run", "--host", host], env);
  const mistyped = await folder.run(["run", `--hots=${host}`], env);
  const guessed = await folder.run(["run", "--api-key=s3cret-value"]);
  const mirrored = await folder.run(["run", "--model", "hf:a/b"], {
    HF_ENDPOINT: server.url.replace("//", "//me:s3cret@"),
  });

  expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([header]));
  const files = ["r.jsonl", ...readdirSync(folder.path("out")).map((name) => `out/${name}`)].map(folder.read);
  const everything = [
    ...files,
    ...[run, unreachable, mistyped, guessed, mirrored].map(({ stdout, stderr }) => stdout + stderr),
  ].join("\n");
  expect(everything).toContain("has expired");
  expect(everything).not.toContain("s3cret");
  expect(everything).not.toContain(header);
});

test("the key of the configuration's server does not go to a host from the environment", async () => {
  const other = await standInServer();
  const folder = project({ ...CASES, "swapgate.yaml": "host: http://127.0.0.1:9\napi_key_env: MY_KEY" });
  await folder.run(["run", "--model", "smol"], { OLLAMA_HOST: other.url, MY_KEY: "s3cret" });
  expect(new Set(other.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
});

test("a record from another machine lends --resume neither a host nor a key", async () => {
  const server = await standInServer();
  const folder = project(CASES);
  await folder.run(["run", ...server.args, "--out", "r.jsonl"]);
  const [header] = folder.lines("r.jsonl");
  folder.write("theirs.jsonl", [{ ...header, hardware: { ...header.hardware, id: "theirs" } }]);
  server.requests.length = 0;
  expect([(await folder.run(["run", "--resume", "theirs.jsonl"])).code, server.requests]).toEqual([2, []]);
});

test("a redirect carries neither key nor prompt to another host", async () => {
  const elsewhere = await standInServer();
  const send = (response) => response.writeHead(307, { location: `${elsewhere.url}/api/chat` }).end();
  const server = await standInServer({ reply: () => ({ send }) });
  const { stdout, code } = await project(CASES).run(["run", ...server.args], { LLM_API_KEY: "s3cret" });
  expect(stdout).toContain("follows no redirects");
  expect([code, elsewhere.requests]).toEqual([3, []]);
});
