import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT } from "./needs.js";

export const BIN = join(ROOT, "dist/cli/main.js");

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A scratch folder with its own cache, in which the real command runs. It goes when the test ends. */
export function project(files = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "swapgate-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const path = (name) => join(dir, name);
  const read = (name) => readFileSync(path(name), "utf8");

  function write(name, content) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), Array.isArray(content) ? jsonLines(content) : content);
  }

  function start(args, env = {}) {
    // Extra certificates slow every start of Node, and these commands reach only loopback.
    const { LLM_HOST, OLLAMA_HOST, FORCE_COLOR, NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: dir,
      env: { ...inherited, SWAPGATE_CACHE: path(".cache"), ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const done = new Promise((resolve) => {
      child.on("close", (code) => resolve({ code, ...output, json: () => JSON.parse(output.stdout) }));
    });
    return { child, output, done };
  }

  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    dir,
    path,
    read,
    write,
    start,
    run: (args, env) => start(args, env).done,
    lines: (name) =>
      read(name)
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}
