import { closeSync, openSync, readSync } from "node:fs";
import { InputError } from "../../support/errors.js";
import { decoderFor, reading } from "../../support/files/text.js";
import { MEBIBYTE } from "../../support/limits.js";
import { countLineBreaks } from "../../support/text.js";

const PIECE_BYTES = 64 * 1024;
const LARGEST_PIECE_BYTES = 16 * MEBIBYTE;

/** Files that people take for exports, by their first bytes. */
const BINARY_FILES: [start: string, what: string, remedy: string][] = [
  ["\x1f\x8b", "compressed with gzip", "Unpack it first."],
  ["PK\x03\x04", "a zip archive", "Unpack it first."],
  ["SQLite format 3", "a database", "Export from the app instead; for llm: llm logs -n 0 --json --expand"],
];

/** The unread text of a file, of which only as much is in memory as has been asked for. */
export class TextWindow {
  readonly path: string;
  /** Starts at the first character that has not been taken. */
  text = "";
  line = 1;
  bytesRead = 0;
  readonly #file: number;
  #decode: ReturnType<typeof decoderFor> | undefined;

  constructor(path: string) {
    this.path = path;
    this.#file = reading(path, () => openSync(path, "r"));
  }

  get place(): string {
    return `${this.path}:${this.line}`;
  }

  /** False at the end of the file. Pieces grow with the text, so that a long record is searched only a few times. */
  extend(): boolean {
    const buffer = Buffer.allocUnsafe(Math.min(Math.max(PIECE_BYTES, this.text.length), LARGEST_PIECE_BYTES));
    const size = reading(this.path, () => readSync(this.#file, buffer));
    const bytes = buffer.subarray(0, size);
    this.#decode ??= this.#decoderFor(bytes);
    this.bytesRead += size;
    this.text += this.#decode(bytes, { stream: true });
    return size > 0;
  }

  take(length: number): string {
    const taken = this.text.slice(0, length);
    this.text = this.text.slice(length);
    this.line += countLineBreaks(taken);
    return taken;
  }

  /** Skips white space and gives the character after it, or "" at the end of the file. */
  peek(): string {
    do {
      const start = this.text.search(/\S/);
      this.take(start < 0 ? this.text.length : start);
    } while (this.text === "" && this.extend());
    return this.text.charAt(0);
  }

  /** The length of the rest of this line; undefined if that is over `limit`. */
  lineLength(limit: number): number | undefined {
    for (;;) {
      const end = this.text.indexOf("\n");
      if (end >= 0) return end <= limit ? end : undefined;
      if (this.text.length > limit) return undefined;
      if (!this.extend()) return this.text.length;
    }
  }

  close(): void {
    closeSync(this.#file);
  }

  #decoderFor(start: Buffer): ReturnType<typeof decoderFor> {
    const binary = BINARY_FILES.find(([sign]) => start.toString("latin1", 0, sign.length) === sign);
    if (binary) throw new InputError(`${this.path} is ${binary[1]}.`, binary[2]);
    return decoderFor(this.path, start);
  }
}
