import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { describe } from "vitest";
import { CONVERTED } from "../../scripts/converted-models.mjs";

export const ROOT = resolve(import.meta.dirname, "../..");
/** The folder of public data sets that some tests read. */
export const SHARED_DATA = process.env.SWAPGATE_TEST_DATA ?? "";
export const TEST_MODEL_REPO = "HuggingFaceTB/SmolLM2-135M-Instruct";
const HF_HOME = process.env.HF_HOME ?? join(homedir(), ".cache/huggingface");

export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** A model's safetensors folder in the Hugging Face cache, if it has been downloaded. */
export function testModelFolder(name = TEST_MODEL_REPO) {
  const repo = join(HF_HOME, "hub", `models--${name.replace("/", "--")}`);
  if (!existsSync(join(repo, "refs/main"))) return undefined;
  const folder = join(repo, "snapshots", readFileSync(join(repo, "refs/main"), "utf8").trim());
  return existsSync(join(folder, "model.safetensors")) ? folder : undefined;
}

const PROBES = {
  model: () => testModelFolder() && existsSync(join(ROOT, "node_modules/node-llama-cpp")),
  "default model": () => testModelFolder("HuggingFaceTB/SmolLM2-360M-Instruct"),
  "tool model": () => existsSync(CONVERTED.tools.path),
  "vision model": () => existsSync(CONVERTED.vision.path) && existsSync(CONVERTED.projector.path),
  shared: () => existsSync(SHARED_DATA),
  registry: () =>
    spawnSync("npm", ["view", "zod@4.6.7", "version", "--fetch-retries=0"], { timeout: 60_000 }).status === 0,
  linux: () => process.platform === "linux",
  "lm-eval": () =>
    spawnSync("python3", ["-c", "import importlib.util as u; assert u.find_spec('lm_eval')"]).status === 0,
};

/** A suite that is skipped, by name, where a need is missing. A need without a probe is a program. */
export function describeWith(needs, name, body) {
  const missing = needs.filter((need) => !(PROBES[need] ?? findProgram)(need));
  if (missing.length === 0) describe(name, body);
  else describe.skip(`${name} (needs ${missing.join(", ")})`, body);
}
