import { once } from "node:events";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { project } from "../support/cli.js";

const CHAT = '{ "model":"m", "messages":[{"role":"user","content":"Grüß dich"}] }';
const line = (content, done = false) => `${JSON.stringify({ message: { content }, done })}\n`;

/** The real command before a server of the test's own, whose replies the test writes. */
async function proxied() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const here = project();
  const proxy = here.start([
    "record",
    "--host",
    `127.0.0.1:${server.address().port}`,
    "--port",
    "0",
    "--out",
    "t.jsonl",
    "--json",
  ]);
  onTestFinished(() => {
    proxy.child.kill();
    server.close().closeAllConnections();
  });
  const port = await vi.waitFor(() => /^http:.*:(\d+)$/m.exec(proxy.output.stderr)[1], 60_000);
  const send = (path, headers = {}, body = CHAT) =>
    request({ host: "127.0.0.1", port, path, method: "POST", headers, agent: false }).end(body);
  const exchange = async (...given) => {
    const client = send(...given).on("error", () => {});
    const [incoming, outgoing] = await once(server, "request");
    return { client, incoming, outgoing, body: await buffer(incoming) };
  };
  const stop = () => proxy.child.kill("SIGINT") && proxy.done;
  return { here, server, send, exchange, stop };
}

test("passes bytes and streams on, and stores each exchange at once without its headers", async () => {
  const { here, exchange, stop } = await proxied();
  const streamed = await exchange("/api/chat?key=hush", {
    Authorization: "Bearer hush",
    "X-Api-Key": "Hal",
    Origin: "http://localhost:3000",
  });
  expect(streamed.body.toString()).toBe(CHAT);
  expect(streamed.incoming).toMatchObject({
    url: "/api/chat?key=hush",
    headers: { authorization: "Bearer hush" },
  });
  streamed.outgoing.writeHead(200, { "Set-Cookie": "a=hush" }).write(line("Hal"));
  const [reply] = await once(streamed.client, "response");
  expect(reply.headers["set-cookie"]).toEqual(["a=hush"]);
  expect(String(await once(reply, "data"))).toBe(line("Hal"));
  streamed.outgoing.end(line("lo", true));
  await once(reply, "end");
  expect(here.lines("t.jsonl")).toMatchObject([{ path: "/api/chat", partial: false, request: CHAT }]);

  const packed = await exchange("/v1/chat/completions", { "Content-Encoding": "gzip" }, gzipSync(CHAT));
  packed.outgoing.writeHead(429, { "Content-Encoding": "gzip" }).end(gzipSync("slow down"));
  expect(await buffer((await once(packed.client, "response"))[0])).toEqual(gzipSync("slow down"));

  const left = await exchange("/api/chat");
  left.outgoing.write(line("Cut"));
  await once((await once(left.client, "response"))[0], "data");
  left.client.destroy();
  await once(left.outgoing, "close");

  const broken = await exchange("/api/pull");
  broken.outgoing.write("half");
  const [half] = await once(broken.client, "response");
  broken.outgoing.destroy();
  await expect(buffer(half)).rejects.toThrow();

  const keys = { Authorization: `Basic ${btoa("me:hush/1")}`, "X-Api-Key": "hush2", "X-Title": "app" };
  const refused = await exchange("/api/chat?key=hush3", keys);
  refused.outgoing.writeHead(401).end("app: hush%2F1 hush2 hush3");
  expect(String(await buffer((await once(refused.client, "response"))[0]))).toContain("hush2");

  const failed = await exchange("/api/chat", {
    Authorization: "Bearer hush+4/abc",
    "X-Api-Key": "lm-studio",
  });
  failed.outgoing.end('{"error":"lm-studio: bad key hush+4/abc"}');
  await buffer((await once(failed.client, "response"))[0]);

  const ended = await stop();
  expect([ended.code, ended.json().exchanges]).toEqual([0, 5]);
  expect(here.lines("t.jsonl").slice(1)).toMatchObject([
    { status: 429, request: CHAT, response: "slow down" },
    { partial: true },
    { status: 401, response: "app: *** *** ***" },
    { status: 200, response: '{"error":"lm-studio: bad key ***"}' },
  ]);
  expect(here.read("t.jsonl")).not.toContain("hush");
  expect(statSync(here.path("t.jsonl")).mode & 0o777).toBe(0o600);
  expect((await here.run(["import", "t.jsonl", "--json"])).json()).toMatchObject({
    source: "record",
    cases: 1,
  });
  expect(here.read("cases/imported.yaml").match(/answer: .*/g)).toEqual(["answer: Hallo"]);
});

test("refuses other sites, and outlives a fault of the file or the server", async () => {
  const { here, server, send, exchange, stop } = await proxied();
  const status = async (client) => (await once(client, "response"))[0].statusCode;
  expect(await status(send("/api/chat", { Host: "site.example" }))).toBe(403);
  expect(await status(send("/api/chat", { Origin: "https://localhost.example" }))).toBe(403);
  expect(await status(send(`http://127.0.0.1:${server.address().port}/api/chat`))).toBe(403);

  rmSync(here.path("t.jsonl"));
  mkdirSync(here.path("t.jsonl"));
  const unrecorded = await exchange("/api/chat");
  unrecorded.outgoing.end(line("Hi", true));
  expect(await status(unrecorded.client)).toBe(200);
  server.close().closeAllConnections();
  expect(await status(send("/api/show"))).toBe(502);
  const ended = await stop();
  expect(ended.json()).toMatchObject({ exchanges: 0, lost: 1 });
  expect(ended.stderr).toContain("Requests still pass");
});

test("does not add to a file that is no recording", async () => {
  const here = project({ "notes.txt": "mine" });
  const { code, stderr } = await here.run(["record", "--out", "notes.txt", "--port", "0"]);
  expect([code, here.read("notes.txt")]).toEqual([2, "mine"]);
  expect(stderr).toContain("is not a recording");
});
