import { setMaxListeners } from "node:events";
import type { Terminal as TextOptions } from "../report/formats/text.js";
import { codeOf, messageOf } from "../support/errors.js";
import { stringifyJson } from "../support/json.js";
import { printable } from "../support/printable.js";
import type { Control, Progress } from "../support/progress.js";
import { readYesOrNo } from "../support/quantities.js";
import { EXIT } from "./exit.js";
import { ProgressDisplay } from "./progress.js";

const WIDEST = 120;

export interface Failure {
  error: string;
  remedy: string | null;
}

export const INTERRUPTED: Failure = { error: "Interrupted.", remedy: null };

/** What is held back until the command ends, so that it comes last and only once. */
interface Ending {
  json?: object;
  /** The lines that close a success. */
  next?: string[];
  /** The command that goes on after a failure. */
  resume?: string;
}

/** The one place that writes to stdout and stderr, and that hears Ctrl-C. Results go to stdout, the rest to stderr. */
class Terminal {
  readonly #progress = new ProgressDisplay();
  #abort = new AbortController();
  #ending: Ending = {};
  #isListening = false;
  /** Stdout then holds one JSON object, whether the command succeeds or fails. */
  wantsJson = false;

  begin(wantsJson: boolean): void {
    this.wantsJson = wantsJson;
    this.#ending = {};
    this.#abort = new AbortController();
    setMaxListeners(0, this.signal);
    if (!this.#isListening) this.#listen();
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get control(): Control {
    return { signal: this.signal, onProgress: (event) => this.#report(event) };
  }

  get textOptions(): TextOptions {
    const { isTTY, columns } = process.stdout;
    const { NO_COLOR, FORCE_COLOR = "0" } = process.env;
    const forcing = readYesOrNo(FORCE_COLOR);
    const isForced = !("value" in forcing) || forcing.value;
    return {
      color: !NO_COLOR && (isForced || (Boolean(isTTY) && process.stdout.hasColors())),
      width: isTTY && columns ? Math.min(columns, WIDEST) : Number.POSITIVE_INFINITY,
    };
  }

  /** Rendered output, which its renderer has already made safe. */
  print(rendered: string): void {
    this.#progress.clear();
    process.stdout.write(rendered);
  }

  /** One plain line of the result. `--json` leaves it out. */
  say(text: string): void {
    if (!this.wantsJson) this.print(`${printable(text)}\n`);
  }

  /** An address that the user needs while the command runs, with or without `--json`. */
  sayAddress(url: string): void {
    if (this.wantsJson) this.note(url);
    else this.say(url);
  }

  note(text: string): void {
    this.#progress.clear();
    process.stderr.write(`${printable(text)}\n`);
  }

  warn(text: string): void {
    this.note(`warning: ${text}`);
  }

  /** The result for `--json`. A later failure adds its keys to it. */
  setJson(value: object): void {
    this.#ending.json = value;
  }

  /** The step that usually follows. Its `purpose` has a line of its own, so that a command can be copied whole. */
  setNext(step: string, purpose?: string): void {
    this.#ending.next = [...(purpose ? [purpose] : []), `Next: ${step}`];
  }

  setResume(command: string): void {
    this.#ending.resume = command;
  }

  succeed(): void {
    const { json, next = [] } = this.#ending;
    this.#progress.clear();
    if (!this.wantsJson) for (const line of next) this.note(line);
    else if (json) this.#printJson(json);
  }

  fail(failure: Failure, { isOnStderr = false } = {}): void {
    const { json, resume } = this.#ending;
    const lines = [
      failure.error,
      failure.remedy,
      resume && `Nothing finished is lost. Continue with: ${resume}`,
    ];
    if (!isOnStderr) for (const line of lines) if (line) this.note(line);
    if (this.wantsJson) this.#printJson({ ...json, ...failure, resume });
  }

  #printJson(value: object): void {
    // JSON leaves these controls bare, and some terminals act on them.
    const escaped = (character: string): string =>
      `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    this.print(`${stringifyJson(value, 2).replace(/[\u007f-\u009f]/g, escaped)}\n`);
    // A Ctrl-C while the process ends must not add a second object.
    this.wantsJson = false;
  }

  #listen(): void {
    this.#isListening = true;
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
      process.on(signal, () => this.#interrupt());
    process.stderr.on("error", () => {});
    process.stdout.on("error", (error) => {
      // A reader such as `head` may stop early.
      if (codeOf(error) === "EPIPE") return;
      this.note(`Cannot write the output: ${messageOf(error)}.`);
      process.exitCode = EXIT.noVerdict;
    });
  }

  /** The first signal lets the work wind down. A second ends the process at once. */
  #interrupt(): void {
    if (this.signal.aborted) {
      this.fail(INTERRUPTED);
      process.exit(EXIT.interrupted);
    }
    this.#abort.abort();
  }

  #report(event: Progress): void {
    if (event.type === "advance") this.#progress.show(event);
    else if (event.type === "warning") this.warn(event.text);
    else this.note(event.text);
  }
}

export const terminal = new Terminal();
