import { readFileSync, statSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { codeOf, InputError, messageOf } from "../errors.js";
import { LIMITS, MEBIBYTE } from "../limits.js";
import { countOf } from "../text.js";

/** A user's text file with `\n` line ends. Bytes that are not Unicode are refused, never replaced. */
export function readText(path: string, maxBytes?: number): string {
  return textOf(path, readBytes(path, maxBytes));
}

export function textOf(path: string, bytes: Buffer): string {
  return decoderFor(path, bytes)(bytes).replace(/\r\n?/g, "\n");
}

/** The reverse of `textOf`, for an edited file: `text` with the byte order mark and line ends of `original`. */
export function encodedLike(original: Buffer, text: string): Buffer {
  const marked = getBOMEncoding(original);
  const lineEnd = /\r\n?|\n/.exec(new TextDecoder(marked ?? "utf-8").decode(original))?.[0] ?? "\n";
  const whole = (marked ? "\ufeff" : "") + text.replaceAll("\n", lineEnd);
  const encoded = Buffer.from(whole, marked?.startsWith("utf-16") ? "utf16le" : "utf8");
  return marked === "utf-16be" ? encoded.swap16() : encoded;
}

/** As `readText`, for YAML, JSON or a table, which people also copy out of a chat or a README. */
export function readData(path: string, maxBytes?: number): string {
  const text = readText(path, maxBytes);
  if (!/^\s*```/.test(text)) return text;
  throw new InputError(`${path} starts with a Markdown code fence.`, "Delete the two lines with ```.");
}

/** Decodes a file that begins with `start`, whole or piece by piece. */
export function decoderFor(
  path: string,
  start: Buffer,
): (bytes: Buffer, options?: { stream: boolean }) => string {
  const decoder = new TextDecoder(getBOMEncoding(start) ?? "utf-8", { fatal: true });
  return (bytes, options) => {
    try {
      return decoder.decode(bytes, options);
    } catch {
      throw new InputError(`${path} is not UTF-8 text.`, "Save it as UTF-8.");
    }
  };
}

export function readBytes(path: string, maxBytes: number = LIMITS.fileBytes): Buffer {
  const stats = reading(path, () => statSync(path));
  if (!stats.isFile()) throw new InputError(`${path} is not a file.`, "Check the path.");
  if (stats.size > maxBytes) throw overLimit(path, `${maxBytes / MEBIBYTE} MB`);
  return reading(path, () => readFileSync(path));
}

/** Runs `read`, and turns a system's error into one that names `path` and a remedy. */
export function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function unreadable(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  return codeOf(error) === "ENOENT"
    ? new InputError(`${path} does not exist.`, "Check the path.")
    : new InputError(`Cannot read ${path}: ${messageOf(error)}.`, "Check the path and its permissions.");
}

export function overLimit(path: string, limit: string): InputError {
  return new InputError(`${path} is over the limit of ${limit}.`, "Split it into several files.");
}

export function tooManyRows(path: string): InputError {
  return overLimit(path, countOf(LIMITS.rows, "row"));
}

export function tooDeep(path: string): InputError {
  return new InputError(
    `${path} is nested deeper than the limit of ${LIMITS.nesting} levels.`,
    "Flatten it.",
  );
}
