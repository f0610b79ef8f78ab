import { createReadStream } from "node:fs";
import type { z } from "zod";
import { InputError } from "../support/errors.js";
import { refuseNewerFormat } from "../support/files/stored.js";
import { unreadable } from "../support/files/text.js";
import { isObject, type JsonObject, parseExactJson } from "../support/json.js";
import { numberedLines } from "../support/lines.js";
import { onOneLine, validate } from "../support/schema-problems.js";
import { type Header, headerSchema, RECORD_FORMAT } from "./header.js";
import { type RecordKind, type Result, resultKey, resumeCommand, type StoredRecord } from "./record.js";

interface Line {
  number: number;
  value: JsonObject;
}

/** The first line alone: enough to learn a record's kind and model. */
export async function readHeader(path: string): Promise<Header> {
  for await (const line of linesOf(path)) return parseHeader(path, line);
  throw notARecord(path);
}

export async function readRecord<H extends Header, R extends Result>(
  path: string,
  kind: RecordKind<H, R>,
): Promise<StoredRecord<H, R>> {
  const results = new Map<string, R>();
  let header: H | undefined;
  let finished = false;
  for await (const line of linesOf(path)) {
    finished = line.value.type === "summary";
    if (!header) {
      requireCommand(path, parseHeader(path, line), kind.command);
      header = parseLine(path, line, kind.header);
    } else if (line.value.type === "result") {
      const result = parseLine(path, line, kind.result);
      results.set(resultKey(result), result);
    } else if (line.value.type === "invalid") {
      throw new InputError(
        `${path} is invalid. ${line.value.reason}`,
        "Measure the model again, in a new record.",
      );
    } else if (line.value.type === "run") {
      throw new InputError(
        `${path}:${line.number} starts a second record.`,
        "Keep each record in its own file.",
      );
    }
  }
  if (!header) throw notARecord(path);
  return { path, header, results: [...results.values()], finished };
}

export async function readFinished<H extends Header, R extends Result>(
  path: string,
  kind: RecordKind<H, R>,
): Promise<StoredRecord<H, R>> {
  const record = await readRecord(path, kind);
  if (record.finished) return record;
  throw new InputError(`${path} is unfinished.`, `Finish it first: ${resumeCommand(kind.command, path)}`);
}

/** A broken last line is what a crash leaves, and is passed over. Anywhere else it is damage. */
async function* linesOf(path: string): AsyncGenerator<Line> {
  let broken: number | undefined;
  try {
    for await (const { number, text } of numberedLines(createReadStream(path, "utf8"))) {
      if (broken !== undefined)
        throw broken === 1 ? notARecord(path) : damaged(path, broken, "not a JSON object");
      const value = parseExactJson(text.trim());
      if (isObject(value)) yield { number, value };
      else broken = number;
    }
  } catch (error) {
    // A line longer than any string can be.
    if (error instanceof RangeError) throw notARecord(path);
    throw unreadable(path, error);
  }
}

function parseHeader(path: string, line: Line): Header {
  const { type, format } = line.value;
  if (type !== "run" || typeof format !== "number") throw notARecord(path);
  refuseNewerFormat(path, format, RECORD_FORMAT);
  return parseLine(path, line, headerSchema);
}

function requireCommand(path: string, header: Header, command: string): void {
  if (header.command === command) return;
  throw new InputError(
    `${path} is a record of "${header.command}", but one of "${command}" is needed here.`,
    `Give a record that "swapgate ${command}" wrote.`,
  );
}

function parseLine<T>(path: string, { number, value }: Line, schema: z.ZodType<T>): T {
  const checked = validate(schema, value);
  if ("value" in checked) return checked.value;
  throw damaged(path, number, onOneLine(checked.problems));
}

function damaged(path: string, line: number, problem: string): InputError {
  return new InputError(
    `${path}:${line} is damaged: ${problem}.`,
    line === 1 ? "Mend that line, or restore the file." : "Mend or delete that line.",
  );
}

function notARecord(path: string): InputError {
  return new InputError(
    `${path} is not a swapgate record.`,
    "Records are the files that measuring commands write to runs/.",
  );
}
