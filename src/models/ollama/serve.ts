import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { localSocket, type Socket } from "../../machine/local-host.js";
import { codeOf, InputError, messageOf, SetupError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { excerpt } from "../../support/text.js";
import { type Address, DEFAULT_HOST, parseAddress } from "../http/address.js";
import { HttpClient } from "../http/client.js";
import { withoutCredentials } from "../http/secrets.js";
import { orNull } from "../model.js";
import { versionSchema } from "../server.js";
import { waitUntil } from "../wait.js";

const START_SECONDS = 60;
const VERSION_SECONDS = 20;
const GRACE_MS = 5000;
const LOG_KEPT = 2000;

/** Ends a server, and every process that it started. */
export type Stop = () => Promise<void>;

/** Starts `ollama serve` on loopback and waits until it answers. Null if something listens there already. */
export async function serveOllama(host: string | undefined, control: Control): Promise<Stop | null> {
  const address = parseAddress(host ?? DEFAULT_HOST);
  const socket = await localSocket(address.base);
  if (!socket || (await isListening(socket))) return null;
  if (!/^(127\.|::1$)/.test(socket.address) || !/^http:\/\/[^/]+$/.test(address.base)) {
    throw new InputError(
      `Nothing listens at ${address.base}, and --start starts Ollama only on a plain loopback address.`,
      `Use --host ${DEFAULT_HOST}, or start the server yourself.`,
    );
  }

  control.onProgress?.({ type: "status", text: `Starting Ollama at ${address.base}` });
  const server = new OllamaProcess(socket);
  try {
    await untilHealthy(server, address, control.signal);
  } catch (error) {
    await server.stop();
    throw error;
  }
  return () => server.stop();
}

class OllamaProcess {
  /** Set once the process has ended. */
  failure: SetupError | undefined;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  readonly #killNow = (): void => this.#signal("SIGKILL");
  #log = "";

  constructor({ address, port }: Socket) {
    const bind = address.includes(":") ? `[${address}]:${port}` : `${address}:${port}`;
    this.#child = spawn("ollama", ["serve"], {
      // From 0.30 Ollama runs llama-server, whose prompt cache would add earlier cases to a case's memory.
      env: { LLAMA_ARG_CACHE_RAM: "0", ...process.env, OLLAMA_HOST: bind, OLLAMA_NO_CLOUD: "1" },
      stdio: ["ignore", "ignore", "pipe"],
      // A process group of its own, so that one signal reaches the runners too.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#log = (this.#log + text).slice(-LOG_KEPT);
    });
    this.#ended = once(this.#child, "close")
      .then(() => this.#endedEarly(), cannotRun)
      .then((failure) => {
        // Its runners go now, while the group's id cannot yet belong to anyone else.
        this.#killNow();
        this.failure = failure;
      });
    // A second Ctrl-C or a crash leaves no time for `stop`.
    process.once("exit", this.#killNow);
  }

  async stop(): Promise<void> {
    this.#signal("SIGTERM");
    await this.#endWithin(GRACE_MS);
    this.#killNow();
    await this.#endWithin(GRACE_MS);
    process.off("exit", this.#killNow);
    this.#child.stderr?.destroy();
  }

  #endWithin(ms: number): Promise<void> {
    return Promise.race([this.#ended, sleep(ms, undefined, { ref: false })]);
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode } = this.#child;
    if (pid === undefined || this.failure) return;
    if (process.platform === "win32") {
      if (exitCode === null) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
      return;
    }
    try {
      process.kill(-pid, signal);
    } catch {
      // The whole group has gone already.
    }
  }

  #endedEarly(): SetupError {
    // Ollama logs its environment as it starts, the address of any proxy included.
    const lastLine = excerpt(withoutCredentials(this.#log.trim().split("\n").at(-1) ?? ""), 300);
    return new SetupError(
      `ollama serve ended before it was ready${lastLine ? `: ${lastLine}` : "."}`,
      "Run ollama serve yourself to see its whole log.",
    );
  }
}

function cannotRun(error: unknown): SetupError {
  return new SetupError(
    `Cannot run ollama (${codeOf(error) ?? messageOf(error)}).`,
    "Install Ollama and put it on the PATH, or name a .gguf file as --model, which needs no server.",
  );
}

async function untilHealthy(server: OllamaProcess, address: Address, signal?: AbortSignal): Promise<void> {
  const client = new HttpClient(address);
  async function answers(): Promise<boolean> {
    if (server.failure) throw server.failure;
    const call = { signal, stallSeconds: VERSION_SECONDS };
    return (await orNull(client.json("/api/version", versionSchema, call))) !== null;
  }
  if (await waitUntil(answers, START_SECONDS, signal).finally(() => client.close())) return;
  throw new SetupError(
    `ollama serve did not answer within ${START_SECONDS} seconds.`,
    "Run it yourself to see its log.",
  );
}

async function isListening({ address, port }: Socket): Promise<boolean> {
  const socket = connect(port, address);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    // Any other failure may hide a server, and the command itself will report it.
    return codeOf(error) !== "ECONNREFUSED";
  } finally {
    socket.destroy();
  }
}
