import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/models/connect.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { openScorer } from "../../src/scoring/open.js";
import { project } from "../support/cli.js";
import { scratchCache } from "../support/hub.js";
import { describeWith } from "../support/needs.js";
import { startLlamaServer, startRouter } from "../support/real-servers.js";
import { quantizedTestModel, testModelGguf } from "../support/test-model.js";
import { writeTinyModel } from "../support/tiny-model.js";

/** The router starts a process for each load of a model. */
async function childrenOf(router) {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-ww", "-o", "ppid=,pid=,args="]);
  return [...stdout.matchAll(/^ *(\d+) +(\d+) .* --alias (\S+)/gm)]
    .filter(([, parent]) => Number(parent) === router.pid())
    .map(([, , pid, name]) => [pid, name]);
}

async function open(host, name, stallSeconds) {
  const model = await connect({ host, model: name, stallSeconds });
  onTestFinished(() => model.close());
  return model;
}

describeWith(["linux", "model", "llama-server", "llama-quantize", "ps"], "llama-server's router", () => {
  test("compare loads each of two models once, and measures each one's own memory", async () => {
    const folder = project({
      "cases/a.jsonl": [{ id: "france", prompt: "What is the capital of France?", must_include: ["Paris"] }],
    });
    mkdirSync(folder.path("models"));
    symlinkSync(await testModelGguf(), folder.path("models/full.gguf"));
    await quantizedTestModel(folder.path("models/small.gguf"));
    const router = await startRouter(folder.path("models"));
    onTestFinished(() => router.stop());
    const args = ["compare", "full", "small", "--host", router.url, "--latency-ms", "600000", "--json"];

    const { child, done } = folder.start([...args, "--pid", `${router.pid()}`]);
    const seen = [];
    while (child.exitCode === null && child.signalCode === null) {
      seen.push(await childrenOf(router));
      await sleep(200);
    }
    const { code, json } = await done;
    expect([code, json().jobs[0].verdict]).toEqual([0, "swap"]);
    expect([...new Map(seen.flat()).values()]).toEqual(["full", "small"]);
    expect(Math.max(...seen.map((children) => children.length))).toBe(1);

    const [full, small] = [json().baselines[0], json().candidate].map(({ record }) => folder.lines(record));
    expect(small[0]).toMatchObject({
      server: { kind: "llama-server-router" },
      model: { quantization: "Q8_0", digest: expect.stringMatching(/^sha256:/) },
    });
    // The two files are 259 and 138 MB.
    expect(small[1].peak_memory_mb).toBeGreaterThan(138);
    expect(full[1].peak_memory_mb - small[1].peak_memory_mb).toBeGreaterThan(90);

    // The baseline is no longer loaded, and is known by its file.
    expect((await folder.run(args)).json().baselines[0].record).toBe(json().baselines[0].record);
  });

  test("scoring is exact and in the server's context, and a file that does not load is reported", async () => {
    const folder = scratchCache();
    await writeTinyModel(folder.path("tiny.gguf"));
    writeFileSync(folder.path("broken.gguf"), "not a model");
    const router = await startRouter(folder.dir, ["-c", "256"]);
    onTestFinished(() => router.stop());
    const scorer = await openScorer(await open(router.url, "tiny"), { settings: DEFAULT_SETTINGS });
    expect([scorer.scoring.method, await scorer.context()]).toEqual(["exact", 256]);
    const broken = await open(router.url, "broken", 10);
    await expect(broken.load(DEFAULT_SETTINGS)).rejects.toThrow("could not load broken");
  });

  test("a llama-server started with a relative path has the digest of one with a full path", async () => {
    const path = scratchCache().path("tiny.gguf");
    await writeTinyModel(path);
    const digests = [];
    for (const given of [path, relative(process.cwd(), path)]) {
      const server = await startLlamaServer(given);
      onTestFinished(() => server.stop());
      digests.push((await open(server.url)).identity.digest);
    }
    expect(digests).toEqual([expect.stringMatching(/^sha256:/), digests[0]]);
  });
});
