import { spawnSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { freePort, until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

/** An `ollama` whose runner ignores SIGTERM. With HANG set, it never lists its models. */
const STUBBORN = `#!${process.execPath}
const { spawn } = require("node:child_process");
const { writeFileSync } = require("node:fs");
const { OLLAMA_HOST, OLLAMA_NO_CLOUD, LLAMA_ARG_CACHE_RAM, HANG } = process.env;
const runner = spawn("sh", ["-c", "trap '' TERM; echo; exec sleep 60"]);
runner.stdout.once("data", () => {
  const [host, port] = OLLAMA_HOST.split(":");
  require("node:http").createServer((request, response) => {
    if (request.url === "/api/version") return response.end('{"version":"0.24.0"}');
    writeFileSync("seen.json", JSON.stringify({ pids: [process.pid, runner.pid], OLLAMA_HOST, OLLAMA_NO_CLOUD, LLAMA_ARG_CACHE_RAM }));
    if (!HANG) response.end('{"models":[]}');
  }).listen(port, host);
});`;

/** A killed process may linger as a zombie where nothing collects orphans. */
const isRunning = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

async function withOllama(script) {
  const folder = project({ "bin/ollama": script });
  chmodSync(folder.path("bin/ollama"), 0o755);
  const env = { PATH: `${folder.path("bin")}${delimiter}${process.env.PATH}`, OLLAMA_NO_CLOUD: "0" };
  const port = await freePort();
  const start = (args, more) =>
    folder.start([...args, "--start"], { ...env, OLLAMA_HOST: `0.0.0.0:${port}`, ...more });
  return { folder, port, start, seen: () => JSON.parse(folder.read("seen.json")) };
}

describeWith(["sh", "ps"], "--start", () => {
  test.each([
    ["success", ["doctor"], 0],
    ["failure", ["load", "--model", "absent"], 2],
  ])("binds to loopback without cloud, and leaves no process after %s", async (_what, args, code) => {
    const { start, seen, port } = await withOllama(STUBBORN);
    expect((await start(args).done).code).toBe(code);
    expect(seen()).toMatchObject({ OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" });
    expect(seen().LLAMA_ARG_CACHE_RAM).toBe(process.env.LLAMA_ARG_CACHE_RAM ?? "0");
    await until(() => !seen().pids.some(isRunning), 5);
  });

  test.each([[["SIGINT"]], [["SIGINT", "SIGTERM"]]])("leaves no process after %j", async (signals) => {
    const { folder, start, seen } = await withOllama(STUBBORN);
    const { child, done } = start(["guard", "--model", "smol"], { HANG: "1" });
    await until(() => existsSync(folder.path("seen.json")) && folder.read("seen.json") !== "");
    expect(seen().pids.every(isRunning)).toBe(true);
    for (const signal of signals) child.kill(signal);
    expect((await done).code).toBe(130);
    await until(() => !seen().pids.some(isRunning), 5);
  });

  test("neither starts nor stops anything when a server is listening", async () => {
    const server = await standInServer();
    const { folder, start } = await withOllama(STUBBORN);
    expect(await start(["doctor", "--host", server.url]).done).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Next: .*\n$/),
    });
    expect(existsSync(folder.path("seen.json"))).toBe(false);
    expect((await fetch(`${server.url}/api/version`)).ok).toBe(true);
  });

  test("says why Ollama could not start", async () => {
    const { start } = await withOllama(
      "#!/bin/sh\necho 'Error: mkdir /models: permission denied' >&2; exit 1",
    );
    expect(await start(["doctor"]).done).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("permission denied"),
    });
    const missing = await start(["doctor"], { PATH: project().dir }).done;
    expect(missing).toMatchObject({ code: 3, stderr: expect.stringContaining("Install Ollama") });
  });
});
