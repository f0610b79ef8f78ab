import { setMaxListeners } from "node:events";
import type { Terminal as TextOptions } from "../report/formats/text.js";
import { codeOf, messageOf } from "../support/errors.js";
import { stringifyJson } from "../support/json.js";
import { printable } from "../support/printable.js";
import type { Control, Progress } from "../support/progress.js";
import { EXIT } from "./exit.js";
import { ProgressDisplay } from "./progress.js";

const WIDEST = 120;

/** The one place that writes to stdout and stderr, and that hears Ctrl-C. Results go to stdout, the rest to stderr. */
class Terminal {
  readonly #abort = new AbortController();
  readonly #progress = new ProgressDisplay();
  #hasPrinted = false;
  /** Said after whatever ends the command early. */
  resumeHint: string | undefined;

  readonly signal: AbortSignal = this.#abort.signal;
  readonly control: Control = { signal: this.signal, onProgress: (event) => this.#report(event) };

  attach(): void {
    setMaxListeners(0, this.signal);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) {
      // The first lets the work wind down; a second does not wait.
      process.on(signal, () => (this.signal.aborted ? process.exit(EXIT.interrupted) : this.#abort.abort()));
    }
    process.stderr.on("error", () => {});
    process.stdout.on("error", (error) => {
      // A reader such as `head` may stop early.
      if (codeOf(error) === "EPIPE") return;
      this.note(`Cannot write the output: ${messageOf(error)}.`);
      process.exitCode = EXIT.noVerdict;
    });
  }

  get textOptions(): TextOptions {
    const { isTTY, columns } = process.stdout;
    const { NO_COLOR, FORCE_COLOR = "0" } = process.env;
    return {
      color: !NO_COLOR && (FORCE_COLOR !== "0" || (Boolean(isTTY) && process.stdout.hasColors())),
      width: isTTY && columns ? Math.min(columns, WIDEST) : Number.POSITIVE_INFINITY,
    };
  }

  /** Rendered output, which its renderer has already made safe. */
  print(rendered: string): void {
    this.endProgress();
    this.#hasPrinted = true;
    process.stdout.write(rendered);
  }

  /** One plain result line. */
  say(text: string): void {
    this.print(`${printable(text)}\n`);
  }

  printJson(value: object): void {
    // JSON leaves these controls bare, and some terminals act on them.
    const escaped = (character: string): string =>
      `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    this.print(`${stringifyJson(value, 2).replace(/[\u007f-\u009f]/g, escaped)}\n`);
  }

  note(text: string): void {
    this.endProgress();
    process.stderr.write(`${printable(text)}\n`);
  }

  /** Names the step that usually follows, for a person. */
  next(step: string, { json }: { json?: boolean }): void {
    if (!json) this.note(`Next: ${step}`);
  }

  warn(text: string): void {
    this.note(`warning: ${text}`);
  }

  fail(message: string, remedy: string | undefined, wantsJson: boolean): void {
    for (const line of [message, remedy, this.resumeHint]) if (line) this.note(line);
    if (wantsJson && !this.#hasPrinted) this.printJson({ error: message, remedy: remedy ?? null });
  }

  endProgress(): void {
    this.#progress.clear();
  }

  #report(event: Progress): void {
    if (event.type === "advance") this.#progress.show(event);
    else if (event.type === "warning") this.warn(event.text);
    else this.note(event.text);
  }
}

export const terminal = new Terminal();
