import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { claimFile } from "../support/files/lock.js";
import { readStored } from "../support/files/stored.js";
import { replaceFile } from "../support/files/write.js";
import { sha256, sha256OfJson } from "../support/hash.js";
import type { Header } from "./header.js";
import { type Result, resultKey, type StoredRecord } from "./record.js";

const VOTES_FORMAT = 1;
const VOTES_FOLDER = "reviews";

export const choiceSchema = z.enum(["left", "right", "tie"]);

const answerSchema = z.object({ run: z.string(), attempt: z.int().positive(), output_hash: z.string() });

const voteSchema = z.object({
  id: z.string(),
  left: answerSchema,
  right: answerSchema,
  choice: choiceSchema,
  note: z.string(),
  /** The names have been shown, so a change of mind would no longer be blind. */
  revealed: z.boolean(),
});

const votesFileSchema = z.object({ format: z.literal(VOTES_FORMAT), votes: z.array(voteSchema) });

export type Vote = z.infer<typeof voteSchema>;
type Answer = Result & { output: string };
type JudgedRecord = StoredRecord<Header, Answer>;

export interface Tally {
  /** How many votes preferred each. */
  baseline: number;
  candidate: number;
  ties: number;
  /** A vote that can still be changed is blind: it counts for no one, and `preferred` is null. */
  votes: { id: string; preferred: "baseline" | "candidate" | "tie" | null; note: string }[];
}

/** The same for a record that was moved, promoted or rescored, since its answers are the same. */
export function runId({ started_at, model }: Header): string {
  return sha256OfJson({ started_at, model }).slice(0, 12);
}

/** What ties a vote to the very answer that was judged. */
export function answerReference(header: Header, { attempt, output }: Answer): Vote["left"] {
  return { run: runId(header), attempt, output_hash: sha256(output) };
}

/** One file for two runs, in whichever order they are named. */
export function votesPath(a: JudgedRecord, b: JudgedRecord): string {
  return join(VOTES_FOLDER, `${[runId(a.header), runId(b.header)].sort().join("-")}.json`);
}

/** The blind review of these two runs; null if there is none. */
export function readTally(baseline: JudgedRecord, candidate: JudgedRecord): Tally | null {
  const baselineRun = runId(baseline.header);
  const votes = readVotes(votesPath(baseline, candidate))
    .filter(judgesAnswersOf([baseline, candidate]))
    .map(({ id, choice, note, revealed, ...sides }): Tally["votes"][number] => {
      if (!revealed) return { id, preferred: null, note };
      if (choice === "tie") return { id, preferred: "tie", note };
      return { id, preferred: sides[choice].run === baselineRun ? "baseline" : "candidate", note };
    });
  if (votes.length === 0) return null;
  const count = (side: string): number => votes.filter(({ preferred }) => preferred === side).length;
  return { baseline: count("baseline"), candidate: count("candidate"), ties: count("tie"), votes };
}

/** A vote lapses when one of its answers is measured again and comes out differently. */
export function judgesAnswersOf(records: readonly JudgedRecord[]): (vote: Vote) => boolean {
  const runs = new Map(
    records.map(({ header, results }) => [
      runId(header),
      new Map(results.map((result) => [resultKey(result), result])),
    ]),
  );
  return ({ id, left, right }) =>
    [left, right].every(({ run, attempt, output_hash }) => {
      const result = runs.get(run)?.get(resultKey({ id, attempt }));
      return result !== undefined && sha256(result.output) === output_hash;
    });
}

export function readVotes(path: string): Vote[] {
  if (!existsSync(path)) return [];
  return readStored(path, VOTES_FORMAT, votesFileSchema, "Mend it, or delete it to discard those votes.")
    .votes;
}

/** Makes this process the only one that votes in `path`, and returns the release. */
export function claimVotes(path: string): () => void {
  return claimFile(path, { otherPlace: "Run this in a folder that you can write to." });
}

export function writeVotes(path: string, records: readonly JudgedRecord[], votes: readonly Vote[]): void {
  const runs = Object.fromEntries(records.map(({ header }) => [runId(header), header.model.name]));
  replaceFile(path, `${JSON.stringify({ format: VOTES_FORMAT, runs, votes }, null, 2)}\n`);
}
