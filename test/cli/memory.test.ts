import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { recorded } from "../support/dialects.js";
import { describeWith } from "../support/needs.js";
import { standInServer } from "../support/server.js";

const CASES = { "cases/a.jsonl": [{ id: "a", prompt: "?", must_include: "Paris" }] };

/** A process that keeps 300 MB resident. */
async function startHolder() {
  const script = "const held = Buffer.alloc(300 << 20, 1); console.log(); setInterval(() => held, 1000)";
  const child = spawn(process.execPath, ["-e", script]);
  onTestFinished(() => child.kill());
  await once(child.stdout, "data");
  return child.pid;
}

/** A folder with a script that stands in for a tool that cannot run here, and the PATH that finds it. */
function withTool(name, script) {
  const folder = project({ ...CASES, [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(folder.path(`bin/${name}`), 0o755);
  return { folder, env: { PATH: folder.path("bin") + delimiter + process.env.PATH } };
}

describeWith(["linux"], "memory", () => {
  test("whatever owns the port is not taken for the model, and a ceiling then leaves the job undecided", async () => {
    const server = await standInServer();
    const { json, code } = await project(CASES).run(["run", ...server.args, "--max-memory", "1G", "--json"]);
    expect(json()).toMatchObject({
      peak_memory_mb: null,
      server_reported_mb: 346.6,
      undecided_for: ["general"],
    });
    expect(json().notes.peak_memory_mb).toMatch(/not seen to hold the model.*--pid/);
    expect(code).toBe(3);
  });

  test("--pid is measured, and --max-memory fails the case", async () => {
    const [server, pid, folder] = [await standInServer(), await startHolder(), project(CASES)];
    await folder.run(["run", ...server.args, "--pid", `${pid}`, "--max-memory", "250M", "--out", "r.jsonl"]);
    const [, result] = folder.lines("r.jsonl");
    expect(result.failures).toEqual(["memory"]);
    expect(result.peak_memory_mb).toBeGreaterThan(300);
    expect(result.peak_memory_mb).toBeLessThan(400);
    expect(result.min_free_memory_mb).toBeGreaterThan(0);
  });

  test("--container measures the container's processes", async () => {
    const server = await standInServer();
    const { folder, env } = withTool("docker", `echo ${await startHolder()}`);
    const { json } = await folder.run(["run", ...server.args, "--container", "ollama", "--json"], env);
    expect(json().peak_memory_mb).toBeGreaterThan(300);
  });

  test("GPU memory is that of the model's processes alone", async () => {
    const [server, pid] = [await standInServer(), await startHolder()];
    const apps = `printf '1, 9000\\n${pid}, 1500\\n${pid}, 500\\n'`;
    const { folder, env } = withTool(
      "nvidia-smi",
      `case $1 in --query-gpu*) echo '24576, 13000, Some GPU';; *) ${apps};; esac`,
    );
    const { json } = await folder.run(["run", ...server.args, "--pid", `${pid}`, "--json"], env);
    expect(json().gpu_memory_mb).toBe(2000);
  });
});

test("a partial offload warns of spill, or fails where that is configured", async () => {
  const [running] = recorded("ollama").ps.models;
  const split = () => ({
    models: [...server.loaded].map(() => ({ ...running, size_vram: running.size / 2 })),
  });
  const server = await standInServer({ routes: { "/api/ps": split } });
  const folder = project(CASES);
  expect((await folder.run(["run", ...server.args])).stdout).toMatch(
    /! spill in 1 case.*Only 50% of the model/,
  );
  folder.write("swapgate.yaml", "severity: { spill: fail }");
  expect((await folder.run(["run", ...server.args, "--json"])).json().blocked_for).toEqual(["general"]);
});
