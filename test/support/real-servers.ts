import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const CHATML =
  "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";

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

async function serve(program, args, env, healthUrl) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  const exited = once(child, "exit");
  await until(async () => child.exitCode !== null || (await fetch(healthUrl).catch(() => null))?.ok);
  if (child.exitCode !== null) throw new Error(`${program} exited with ${child.exitCode}`);
  return { pid: child.pid, stop: (signal = "SIGTERM") => child.kill(signal) && exited };
}

/** Real Ollama with its own store. `models` maps names to GGUF files of SmolLM2, each set to one thread. */
export async function startOllama(models, extraEnv = {}) {
  const store = mkdtempSync(join(tmpdir(), "swapgate-ollama-"));
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { OLLAMA_HOST: url, OLLAMA_MODELS: store, OLLAMA_NO_CLOUD: "1", ...extraEnv };
  const server = await serve("ollama", ["serve"], env, `${url}/api/version`);
  for (const [name, gguf] of Object.entries(models)) {
    const modelfile = join(store, "Modelfile");
    writeFileSync(modelfile, `FROM ${gguf}\nTEMPLATE """${CHATML}"""\nPARAMETER num_thread 1\n`);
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

export async function startLlamaServer(gguf, extraArgs = []) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = [
    "-m",
    gguf,
    "--host",
    "127.0.0.1",
    "--port",
    String(port),
    "-t",
    "1",
    "-c",
    "4096",
    "-np",
    "1",
  ];
  return { url, port, ...(await serve("llama-server", [...args, ...extraArgs], {}, `${url}/health`)) };
}
