import { SingleBar } from "cli-progress";
import { duration, memory } from "../report/units.js";
import { MEBIBYTE } from "../support/limits.js";
import { printableLine } from "../support/printable.js";
import type { Progress } from "../support/progress.js";

type Advance = Extract<Progress, { type: "advance" }>;

const LOG_EVERY_MS = 15_000;
const BAR_WIDTH = 24;

/** A bar with the time left on a terminal; an occasional line in a log. */
export class ProgressDisplay {
  #bar: SingleBar | undefined;
  #task: { label: string; total: number; startedAt: number; doneAtStart: number } | undefined;
  #loggedAt = 0;

  show(event: Advance): void {
    const now = performance.now();
    if (this.#task?.label !== event.label || this.#task.total !== event.total || event.done === 0) {
      this.clear();
      this.#task = { label: event.label, total: event.total, startedAt: now, doneAtStart: event.done };
      this.#loggedAt = now;
    }
    const doneHere = event.done - this.#task.doneAtStart;
    const leftMs =
      doneHere > 0 ? ((now - this.#task.startedAt) / doneHere) * (event.total - event.done) : null;

    if (process.stderr.isTTY) {
      this.#bar ??= startBar(event);
      this.#bar.update(event.done, { text: describe(event, leftMs) });
    } else if (now - this.#loggedAt >= LOG_EVERY_MS) {
      this.#loggedAt = now;
      process.stderr.write(`${describe(event, leftMs)}\n`);
    }
  }

  /** Frees the line for other output. The bar comes back with the next event. */
  clear(): void {
    this.#bar?.stop();
    this.#bar = undefined;
  }
}

function startBar(event: Advance): SingleBar {
  const bar = new SingleBar({
    format: (_options, { progress }, { text }) =>
      `${"█".repeat(progress * BAR_WIDTH).padEnd(BAR_WIDTH, "░")} ${text}`,
    stream: process.stderr,
    clearOnComplete: true,
    linewrap: true,
    gracefulExit: false,
  });
  bar.start(event.total, event.done, { text: describe(event, null) });
  return bar;
}

function describe({ label, done, total, unit }: Advance, leftMs: number | null): string {
  const amount =
    unit === "bytes" ? `${memory(done / MEBIBYTE)} of ${memory(total / MEBIBYTE)}` : `${done}/${total}`;
  return `${printableLine(label)} ${amount}${leftMs ? `, about ${duration(leftMs)} left` : ""}`;
}
