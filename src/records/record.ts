import { z } from "zod";
import type { JsonObject } from "../support/json.js";
import { shellWord } from "../support/text.js";
import type { Header } from "./header.js";

/** The part of a result line that every kind of record has. */
export const resultSchema = z.object({
  type: z.literal("result"),
  id: z.string(),
  attempt: z.int().positive(),
});

export type Result = z.infer<typeof resultSchema>;

/** What one measuring command stores. Each job declares its own, extending the shared schemas. */
export interface RecordKind<H extends Header, R extends Result> {
  command: string;
  header: z.ZodType<H>;
  result: z.ZodType<R>;
  /** What must be the same to resume, beyond model, server, machine and settings; by a name to show. */
  plan(header: H): JsonObject;
}

export interface StoredRecord<H extends Header = Header, R extends Result = Result> {
  path: string;
  header: H;
  /** The last line for each id and attempt. */
  results: R[];
  /** Whether the last line is a summary. */
  finished: boolean;
}

export function resultKey({ id, attempt }: Pick<Result, "id" | "attempt">): string {
  return `${attempt}:${id}`;
}

export function resumeCommand(name: string, path: string): string {
  return `swapgate ${name} --resume ${shellWord(path)}`;
}
