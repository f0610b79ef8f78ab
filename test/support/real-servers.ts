import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { TOOL_MODEL, VISION_MODEL, VISION_PROJECTOR } from "./test-model.js";

const CHATML =
  "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";

/** Granite's own format. Ollama offers tools only where the template names `.Tools` and `.ToolCalls`. */
const GRANITE = `<|start_of_role|>system<|end_of_role|>
{{- if .System }}{{ .System }}{{ if .Tools }}

{{ end }}{{ else if not .Tools }}You are a helpful assistant. Please ensure responses are professional, accurate, and safe.{{ end }}
{{- if .Tools }}You are a helpful assistant with access to the following tools. You may call one or more tools to assist with the user query.

You are provided with function signatures within <tools></tools> XML tags:
<tools>
{{- range .Tools }}
{{ json . }}
{{- end }}
</tools>

For each tool call, return a json object with function name and arguments within <tool_call></tool_call> XML tags:
<tool_call>
{"name": <function-name>, "arguments": <args-json-object>}
</tool_call>. If a tool does not exist in the provided list of tools, notify the user that you do not have the ability to fulfill the request.
{{- end }}<|end_of_text|>
{{ range .Messages }}
{{- if eq .Role "user" }}<|start_of_role|>user<|end_of_role|>{{ .Content }}<|end_of_text|>
{{ else if eq .Role "assistant" }}<|start_of_role|>assistant<|end_of_role|>{{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|end_of_text|>
{{ else if eq .Role "tool" }}<|start_of_role|>user<|end_of_role|>
<tool_response>
{{ .Content }}
</tool_response><|end_of_text|>
{{ end }}
{{- end }}<|start_of_role|>assistant<|end_of_role|>`;

const SMOLVLM = `<|im_start|>{{ range .Messages }}
{{- if eq .Role "user" }}User: {{ else if eq .Role "assistant" }}Assistant: {{ else }}System: {{ end }}
{{- .Content }}<end_of_utterance>
{{ end }}Assistant:`;

/** Models for `startOllama`. */
export const OLLAMA_TOOL_MODEL = { files: [TOOL_MODEL], template: GRANITE };
export const OLLAMA_VISION_MODEL = { files: [VISION_MODEL, VISION_PROJECTOR], template: SMOLVLM };

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function until(condition, seconds = 60) {
  for (let waited = 0; waited < seconds * 1000; waited += 25) {
    if (await condition()) return;
    await sleep(25);
  }
  throw new Error(`Still false after ${seconds} s: ${condition}`);
}

/** A server that crashes has the end of its log printed, and is started once more for the tests that follow. */
async function serve(program, args, env, healthUrl) {
  const log = join(mkdtempSync(join(tmpdir(), "swapgate-server-")), "log");
  const endOfLog = () => readFileSync(log, "utf8").slice(-50_000);
  let child: ChildProcess;
  let mayRestart = false;
  function start() {
    const file = openSync(log, "w");
    child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", file] });
    closeSync(file);
    child.on("exit", (code, signal) => {
      if (!mayRestart) return;
      mayRestart = false;
      process.stderr.write(`${program} crashed (${signal ?? code}):\n${endOfLog()}\n`);
      start();
    });
  }
  start();
  await until(async () => child.exitCode !== null || (await fetch(healthUrl).catch(() => null))?.ok);
  if (child.exitCode !== null) throw new Error(`${program} exited with ${child.exitCode}:\n${endOfLog()}`);
  mayRestart = true;
  async function stop(signal = "SIGTERM") {
    mayRestart = false;
    if (child.kill(signal)) await once(child, "exit");
    rmSync(dirname(log), { recursive: true, force: true });
  }
  return { pid: () => child.pid, stop };
}

/**
 * Real Ollama with its own store, and each model set to one thread.
 * `models` maps a name to a GGUF file of SmolLM2, or to `{ files, template }`.
 */
export async function startOllama(models, extraEnv = {}) {
  const store = mkdtempSync(join(tmpdir(), "swapgate-ollama-"));
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { OLLAMA_HOST: url, OLLAMA_MODELS: store, OLLAMA_NO_CLOUD: "1", ...extraEnv };
  const server = await serve("ollama", ["serve"], env, `${url}/api/version`);
  for (const [name, model] of Object.entries(models)) {
    const { files, template } = typeof model === "string" ? { files: [model], template: CHATML } : model;
    const from = files.map((file) => `FROM ${file}\n`).join("");
    const modelfile = join(store, "Modelfile");
    writeFileSync(modelfile, `${from}TEMPLATE """${template}"""\nPARAMETER num_thread 1\n`);
    await promisify(execFile)("ollama", ["create", name, "-f", modelfile], {
      env: { ...process.env, ...env },
    });
  }
  async function stop() {
    await server.stop();
    rmSync(store, { recursive: true, force: true });
  }
  return { url, store, pid: server.pid, stop };
}

export function startLlamaServer(gguf, extraArgs = []) {
  return serveLlama(["-m", gguf, ...extraArgs]);
}

/** llama-server's router over the GGUF files in `folder`. It names each model after its file. */
export function startRouter(folder, extraArgs = []) {
  // It would also list the models in the user's own caches.
  const empty = join(folder, "no-cache");
  return serveLlama(["--models-dir", folder, ...extraArgs], { LLAMA_CACHE: empty, HF_HUB_CACHE: empty });
}

async function serveLlama(args, env = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const fixed = `--host 127.0.0.1 --port ${port} -t 1 -c 4096 -np 1`.split(" ");
  return { url, port, ...(await serve("llama-server", [...fixed, ...args], env, `${url}/health`)) };
}
