import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { describeWith, ROOT } from "../support/needs.js";
import { startLlamaServer } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";
import { testModelGguf } from "../support/test-model.js";
import { loggedAnswers } from "../support/traffic.js";

const exec = promisify(execFile);
const INSTALL = ["install", "--omit=optional", "--prefer-offline", "--no-audit", "--no-fund"];

describeWith(["npm", "git", "registry"], "the installed package", () => {
  let work;
  const env = () => ({ ...process.env, SWAPGATE_CACHE: join(work, "cache") });
  const swapgate = (folder, ...args) =>
    exec(join(work, folder, "node_modules/.bin/swapgate"), args, {
      cwd: join(work, folder),
      env: env(),
    }).catch((failure) => failure);

  async function install(folder, source) {
    mkdirSync(join(work, folder));
    writeFileSync(join(work, folder, "package.json"), '{ "type": "module" }');
    await exec("npm", [...INSTALL, source], { cwd: join(work, folder) });
  }

  async function runExample(name, args, host) {
    const cwd = join(work, "tarball");
    cpSync(join(ROOT, "examples/library"), cwd, { recursive: true });
    await exec(join(ROOT, "node_modules/.bin/tsc"), [
      "-p",
      cwd,
      "--typeRoots",
      join(ROOT, "node_modules/@types"),
    ]);
    return exec(process.execPath, [`${name}.js`, ...args], { cwd, env: { ...env(), LLM_HOST: host } });
  }

  beforeAll(async () => {
    work = mkdtempSync(join(tmpdir(), "swapgate-package-"));
    const { stdout } = await exec(
      "npm",
      ["pack", "--ignore-scripts", "--silent", "--pack-destination", work],
      { cwd: ROOT },
    );
    await install("tarball", join(work, stdout.trim().split("\n").at(-1)));
  });
  afterAll(() => rmSync(work, { recursive: true, force: true }));

  test("takes under 100 MB without the engine, and says how to add it", async () => {
    const modules = join(work, "tarball/node_modules");
    const bytes = readdirSync(modules, { recursive: true }).reduce(
      (sum, name) => sum + lstatSync(join(modules, name)).size,
      0,
    );
    expect(bytes).toBeLessThan(100e6);
    expect(await swapgate("tarball", "run")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("npm install"),
    });
  });

  test("finds the starter suite, the pages, the task files and the Python adapter", async () => {
    const server = await standInServer();
    expect((await swapgate("tarball", "run", ...server.args, "--export", "out")).stdout).toContain(
      "24 cases",
    );
    expect(existsSync(join(work, "tarball/out/report.html"))).toBe(true);
    const bench = await swapgate("tarball", "bench", "custom_qa", ...server.args, "--json");
    expect(JSON.parse(bench.stdout).tasks).toMatchObject([{ task: "custom_qa", n: 15 }]);
    expect(existsSync(join(work, "tarball/node_modules/swapgate/python/swapgate_lm_eval/__main__.py"))).toBe(
      true,
    );
    expect((await swapgate("tarball", "init")).stdout).toContain("cases.schema.json");
  });

  test("the typed example runs cases with a custom check, and compares them", async () => {
    const reply = ({ model }) => (model.startsWith("old") ? "30 2 * * *" : "30 2 * *");
    const server = await standInServer({ models: ["old", "new"], reply });
    const { stdout } = await runExample("run-and-compare", ["old", "new"], server.url);
    expect(stdout).toMatch(/^old: 1 passed, 0 failed\nnew: 0 passed, 1 failed\n.*\nverdict: keep\n$/);
  });

  describeWith(["model", "llama-server"], "on a trained model", () => {
    test("the typed example chats, continues text and scores it", async () => {
      const server = await startLlamaServer(await testModelGguf());
      onTestFinished(() => server.stop());
      const { stdout } = await runExample("call-a-model", ["smol"], server.url);
      expect(stdout).toMatch(/^chat: The capital of France is Paris .*\nraw text: four, five,\n/);
      const [paris, rome] = [...stdout.matchAll(/: (-[\d.]+)$/gm)].map(([, logprob]) => Number(logprob));
      expect(paris).toBeGreaterThan(rome);
    });
  });

  test.each(["tarball", "git"])("installed by %s, it takes a log to a run and a pick", async (source) => {
    // From a git URL, the package builds itself.
    if (source === "git") await install(source, `git+file://${ROOT}`);
    const log = join(ROOT, "examples/tutorial/requests.jsonl");
    const answers = loggedAnswers(log);
    const reply = ({ model, prompt }) => (model.startsWith("right") ? answers.get(prompt) : "");
    const { url } = await standInServer({ models: ["wrong", "right"], reply });
    const json = async (...args) => JSON.parse((await swapgate(source, ...args, "--json")).stdout);
    const where = ["--cases", "log.yaml", "--host", url];

    await swapgate(source, "import", log, "--out", "log.yaml");
    const { usable_for } = await json("run", "right", ...where);
    expect(usable_for).toHaveLength(2);
    const { jobs } = await json("pick", "wrong", "right", ...where);
    expect(jobs.map(({ pick }) => pick)).toEqual(["right", "right"]);
  });
});
