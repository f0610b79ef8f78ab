import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, on } from "node:events";
import type { Socket } from "node:net";
import { packagePath } from "../../support/paths.js";
import { damagedRemedy } from "../hub/damaged.js";
import { ModelError } from "../model.js";
import type { FromChild, Order, Tasks, ToChild } from "./protocol.js";

const STDERR_KEPT = 2000;

/**
 * llama.cpp in a child process, because a damaged file aborts whatever process loads it.
 * The child starts with the first task, and takes tasks one at a time.
 */
export class Engine {
  #child: ChildProcess | undefined;
  readonly #tasks = new Map<number, EventEmitter>();
  #nextId = 0;
  #loading: string | undefined;

  get pid(): number | null {
    return this.#child?.pid ?? null;
  }

  async *stream<Name extends keyof Tasks>(
    order: Order<Name>,
    signal?: AbortSignal,
  ): AsyncIterable<Tasks[Name]["output"]> {
    signal?.throwIfAborted();
    const child = this.#child ?? this.#start();
    const id = this.#nextId++;
    const task = new EventEmitter();
    this.#tasks.set(id, task);
    keepAlive(child, true);
    try {
      const replies = on(task, "reply", { signal }) as AsyncIterable<[FromChild]>;
      send(child, { id, order });
      for await (const [reply] of replies) {
        signal?.throwIfAborted();
        if (reply.type === "done") return;
        if (reply.type === "error") throw new ModelError(reply.fault, reply.message, reply.remedy);
        if (reply.type === "output") yield reply.output as Tasks[Name]["output"];
        else this.#loading = reply.type === "loading" ? order.setup.path : undefined;
      }
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      this.#tasks.delete(id);
      send(child, { id, cancel: true });
      if (this.#tasks.size === 0 && child === this.#child) keepAlive(child, false);
    }
  }

  /** For a task that answers once. */
  async ask<Name extends keyof Tasks>(
    order: Order<Name>,
    signal?: AbortSignal,
  ): Promise<Tasks[Name]["output"]> {
    for await (const output of this.stream(order, signal)) return output;
    throw new ModelError("broken_stream", "The embedded engine gave no answer.");
  }

  async stop(): Promise<void> {
    const child = this.#child;
    if (!child) return;
    this.#lose(child, new ModelError("unreachable", "The embedded engine was closed."));
    keepAlive(child, true);
    await new Promise((resolve) => child.once("close", resolve).kill("SIGKILL"));
  }

  #start(): ChildProcess {
    const child = fork(packagePath("dist/models/embedded/child/main.js"), {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let stderr = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    child.on("message", (reply: FromChild) => this.#tasks.get(reply.id)?.emit("reply", reply));
    child.on("error", (error) => this.#lose(child, this.#crash(error.message, "")));
    child.on("close", (code, signal) => this.#lose(child, this.#crash(signal ?? `exit ${code}`, stderr)));
    this.#child = child;
    return child;
  }

  #lose(child: ChildProcess, { fault, message, remedy }: ModelError): void {
    if (child !== this.#child) return;
    this.#child = undefined;
    this.#loading = undefined;
    for (const task of this.#tasks.values()) task.emit("reply", { type: "error", fault, message, remedy });
  }

  #crash(how: string, stderr: string): ModelError {
    const assertion = /GGML_ASSERT.*/.exec(stderr)?.[0];
    const cause = assertion ? `${how}, ${assertion}` : how;
    return this.#loading && how !== "SIGKILL"
      ? new ModelError(
          "rejected",
          `The embedded engine crashed while loading ${this.#loading} (${cause}).`,
          `The file is probably damaged. ${damagedRemedy(this.#loading)}`,
        )
      : new ModelError(
          "unreachable",
          `The embedded engine stopped (${cause}).`,
          "If memory ran out, use a smaller model or a smaller --context.",
        );
  }
}

/** A child that has gone is reported by its "close" event, so a failed send needs no handling. */
function send(child: ChildProcess, message: ToChild): void {
  child.send(message, () => {});
}

/** An idle engine must not keep a program running that forgot to close it. */
function keepAlive(child: ChildProcess, wanted: boolean): void {
  for (const handle of [child, child.channel, child.stderr as Socket | null]) {
    if (wanted) handle?.ref();
    else handle?.unref();
  }
}
