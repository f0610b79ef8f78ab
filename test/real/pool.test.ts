import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { describeWith, ROOT } from "../support/needs.js";
import { freePort, startLlamaServer, until } from "../support/real-servers.js";
import { taskFile } from "../support/tasks.js";
import { testModelGguf } from "../support/test-model.js";

describeWith(["model", "llama-server", "nginx"], "real llama-servers", () => {
  let servers;
  beforeAll(async () => {
    const gguf = await testModelGguf();
    servers = [await startLlamaServer(gguf), await startLlamaServer(gguf)];
  });
  afterAll(() => Promise.all(servers.map((server) => server.stop())));

  test("behind the example's nginx give one server's predictions, though one is killed", async () => {
    const words = ["red", "cold", "seven", "water", "Paris", "dog"];
    const rows = Array.from({ length: 12 }, (_, index) => ({
      question: `Riddle ${index}: which word goes with "${words[index % words.length]}"?`,
      choices: ["blue", "ice", "France"],
      answer: index % 3,
    }));
    const task = {
      output_type: "multiple_choice",
      doc_to_text: "{{question}}\nAnswer:",
      doc_to_choice: "choices",
      doc_to_target: "answer",
    };
    const folder = project({ "rows.jsonl": rows, "task.yaml": taskFile(task) });
    const bench = (host, out, ...more) =>
      folder.run([
        "bench",
        "task.yaml",
        "--no-cache",
        "--host",
        host,
        "--out",
        `${out}.jsonl`,
        "--export",
        out,
        ...more,
      ]);
    const items = (out) => folder.read(`${out}/items.csv`);
    expect((await bench(servers[0].url, "one")).code).toBe(0);

    const pool = await startPool(folder, servers);
    const done = bench(pool, "pool", "--concurrency", "2");
    const written = () =>
      existsSync(folder.path("pool.jsonl")) ? folder.read("pool.jsonl").split("\n").length - 2 : 0;
    await until(() => written() >= 2);
    await servers[1].stop("SIGKILL");
    expect(written()).toBeLessThan(rows.length);

    expect((await done).code).toBe(0);
    expect(items("pool")).toBe(items("one"));
    expect(items("pool").match(/Riddle/g)).toHaveLength(rows.length);
    expect(folder.read("nginx.log"), "nginx met the dead server").toContain(`127.0.0.1:${servers[1].port}`);
  });
});

/** nginx with the example's configuration, on free ports. */
async function startPool(folder, [first, second]) {
  const ports = { 8080: await freePort(), 8081: first.port, 8082: second.port };
  const example = readFileSync(join(ROOT, "examples/nginx-pool/nginx.conf"), "utf8");
  const config = example
    .replace(/\b808[012]\b/g, (port) => ports[port])
    .replace("error_log stderr", "error_log nginx.log");
  folder.write("nginx.conf", config);
  const nginx = spawn("nginx", ["-p", folder.dir, "-e", "stderr", "-c", folder.path("nginx.conf")], {
    stdio: "ignore",
  });
  onTestFinished(() => nginx.kill() && once(nginx, "exit"));
  const url = `http://127.0.0.1:${ports[8080]}`;
  await until(async () => (await fetch(`${url}/health`).catch(() => null))?.ok, 10);
  return url;
}
