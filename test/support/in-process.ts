import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterAll, onTestFinished, vi } from "vitest";
import { project } from "./cli.js";
import { ROOT } from "./needs.js";
import { freePort } from "./real-servers.js";
import { standInServer } from "./server.js";

const { runProgram } = createRequire(import.meta.url)(join(ROOT, "dist/bundle/program.js"));

// The program's own listener would keep Vitest from ending this worker.
const listeners = process.listeners("SIGTERM");
afterAll(() => {
  for (const added of process.listeners("SIGTERM").filter((each) => !listeners.includes(each)))
    process.off("SIGTERM", added);
});

export const interrupt = () => process.emit("SIGHUP");

/**
 * Like `project`, but the built program runs in this process, one command at a time, which saves starting Node for
 * each. Nothing listens at `nowhere`, and that is the server unless one is named.
 */
export async function projectInProcess(files = {}) {
  const folder = project(files);
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const env = { LLM_HOST: nowhere, SWAPGATE_CACHE: folder.path(".cache"), NO_COLOR: "1" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  process.chdir(folder.dir);
  onTestFinished(() => {
    process.chdir(ROOT);
    vi.unstubAllEnvs();
  });

  function start(args) {
    const output = { stdout: "", stderr: "" };
    const spies = Object.keys(output).map((name) =>
      vi.spyOn(process[name], "write").mockImplementation((text) => {
        output[name] += text;
        return true;
      }),
    );
    const done = runProgram(args).then(() => {
      const code = process.exitCode ?? 0;
      process.exitCode = undefined;
      for (const spy of spies) spy.mockRestore();
      return { code, ...output, json: () => JSON.parse(output.stdout) };
    });
    return { output, done };
  }
  return { ...folder, nowhere, start, run: (args) => start(args).done };
}

/** The arguments that a shell gives swapgate for this line. Moves to the folder that the line moves to. */
export function argumentsOf(line) {
  const script = `swapgate() { printf '%s\\0' "$PWD" "$@"; }; ${line}`;
  const [folder, ...args] = execFileSync("/bin/sh", ["-c", script], { encoding: "utf8" }).split("\0");
  process.chdir(folder);
  return args.slice(0, -1);
}

/**
 * An Ollama with the models `old` and `new`, on which every command can run. `state.reply` can replace an answer,
 * and `state.onRequest` hears each request that makes a model work.
 */
export async function serverForEveryCommand() {
  const state = { onRequest: () => {}, reply: () => undefined };
  const top_logprobs = ["Paris", " cold", " east"].map((token, rank) => ({ token, logprob: -1 - rank }));
  const generate = ({ model, keep_alive, options, logprobs }) => {
    if (keep_alive === 0) server.loaded.delete(model);
    else server.loaded.set(model, options?.num_ctx);
    if (!logprobs) return { done: true };
    state.onRequest();
    return { logprobs: [{ top_logprobs }], prompt_eval_count: 7 };
  };
  const server = await standInServer({
    models: ["old", "new"],
    routes: { "/api/generate": generate },
    reply: (request) => {
      state.onRequest();
      const promptTokens = Math.ceil(JSON.stringify(request.body.messages).length / 4);
      return state.reply(request) ?? { text: "Paris", promptTokens };
    },
  });
  return { ...server, state };
}
