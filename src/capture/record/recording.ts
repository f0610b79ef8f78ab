import { appendFileSync, closeSync, fchmodSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../support/errors.js";
import { OUT, writing } from "../../support/files/write.js";

export const RECORDING_FORMAT = 1;
const OWNER_ONLY = 0o600;
const LINE_START = '{"swapgate_recording":';

/** One line of the file. It has no header and no query, since either may hold a key. */
export interface RecordedExchange {
  started_at: string;
  path: string;
  /** Null when the client left before the server answered. */
  status: number | null;
  elapsed_ms: number;
  /** The response was cut off, by either side. */
  partial: boolean;
  /** The bodies as text; null for one that was too large, or in an unknown encoding. */
  request: string | null;
  response: string | null;
}

/** A file of exchanges, one on each line, that only its owner can read. */
export class Recording {
  readonly path: string;
  written = 0;
  lost = 0;
  readonly #warn: (text: string) => void;
  /** After a crash or a failed write, the last line may be unfinished. */
  #needsLineEnd = false;

  /** Proves that the file can be written, and that it is not someone else's. */
  constructor(path: string, warn: (text: string) => void) {
    this.path = path;
    this.#warn = warn;
    writing(path, OUT, () => {
      mkdirSync(dirname(path), { recursive: true });
      const file = openSync(path, "a+", OWNER_ONLY);
      try {
        if (fstatSync(file).isFile()) this.#adopt(file);
      } finally {
        closeSync(file);
      }
    });
  }

  /** Never throws: the app's request matters more than its copy. */
  append(exchange: () => RecordedExchange): void {
    try {
      const line = JSON.stringify({ swapgate_recording: RECORDING_FORMAT, ...exchange() });
      appendFileSync(this.path, `${this.#needsLineEnd ? "\n" : ""}${line}\n`, { mode: OWNER_ONLY });
      this.#needsLineEnd = false;
      this.written += 1;
    } catch (error) {
      if (this.lost === 0)
        this.#warn(`Cannot record to ${this.path}: ${messageOf(error)}. Requests still pass.`);
      this.#needsLineEnd = true;
      this.lost += 1;
    }
  }

  #adopt(file: number): void {
    const { size } = fstatSync(file);
    const textAt = (position: number, length: number): string => {
      const bytes = Buffer.alloc(length);
      return bytes.toString("utf8", 0, readSync(file, bytes, 0, length, position));
    };
    // A crash may have left only the start of the first line, and a failed write a line break before it.
    const start = textAt(0, LINE_START.length + 1).trimStart();
    if (!LINE_START.startsWith(start.slice(0, LINE_START.length)))
      throw new InputError(`${this.path} exists, and is not a recording.`, OUT.otherPlace);
    fchmodSync(file, OWNER_ONLY);
    this.#needsLineEnd = size > 0 && textAt(size - 1, 1) !== "\n";
  }
}
