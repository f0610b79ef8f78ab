import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { readRecord } from "../../records/read.js";
import { fileNameOf } from "../../records/writer.js";
import { serverName } from "../../report/identity.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { claimFile } from "../../support/files/lock.js";
import { readStored } from "../../support/files/stored.js";
import { replaceFile } from "../../support/files/write.js";
import { sha256OfFile } from "../../support/hash.js";
import type { JobVerdict } from "./jobs.js";
import { GATE_RECORD, type GateRecord } from "./record.js";

export const LOCK_FILE = "swapgate.lock";
export const INCUMBENTS_FOLDER = "incumbents";
const LOCK_FORMAT = 1;

/** `record` is what counts; the rest makes a change of incumbent readable in a diff. */
const entrySchema = z.object({
  job: z.string(),
  model: z.string(),
  tuned: z.boolean(),
  digest: z.string().nullable(),
  quantization: z.string().nullable(),
  server: z.string(),
  verdict: z.enum(["usable", "blocked", "undecided"]),
  measured_at: z.string(),
  record: z.string().regex(/^incumbents\/[\w.-]+$/, `should be a file in ${INCUMBENTS_FOLDER}/`),
});

const lockSchema = z.object({ format: z.literal(LOCK_FORMAT), incumbents: z.array(entrySchema) });

export type LockEntry = z.infer<typeof entrySchema>;

export interface Incumbent {
  record: GateRecord;
  jobs: string[];
}

/** Empty when nothing has been promoted. */
export function readLock(): LockEntry[] {
  if (!existsSync(LOCK_FILE)) return [];
  const remedy = "Mend it (after a merge conflict, say), or delete it and promote again.";
  const { incumbents } = readStored(LOCK_FILE, LOCK_FORMAT, lockSchema, remedy);
  const twice = [...groupBy(incumbents, ({ job }) => job)].find(([, entries]) => entries.length > 1);
  if (twice) throw new InputError(`${LOCK_FILE} has two incumbents for ${twice[0]}.`, remedy);
  return incumbents;
}

/** Each promoted record once, with the jobs that it holds. */
export async function readIncumbents(): Promise<Incumbent[]> {
  const incumbents: Incumbent[] = [];
  for (const [path, entries] of groupBy(readLock(), ({ record }) => record)) {
    if (!existsSync(path)) {
      throw new InputError(
        `${LOCK_FILE} names ${path}, which does not exist.`,
        `Commit ${INCUMBENTS_FOLDER}/ along with ${LOCK_FILE}, or promote again.`,
      );
    }
    incumbents.push({ record: await readRecord(path, GATE_RECORD), jobs: entries.map(({ job }) => job) });
  }
  return incumbents;
}

/** Copies the record and makes it the incumbent of these jobs. Earlier copies stay, so that one can go back. */
export async function writeIncumbent(
  { path, header }: GateRecord,
  jobs: readonly JobVerdict[],
): Promise<(LockEntry & { replaced: string | null })[]> {
  const { model, server } = header;
  const hash = (await sha256OfFile(path)).slice(0, 12);
  const copy = `${INCUMBENTS_FOLDER}/${fileNameOf(model.name)}${header.tuning ? "-tuned" : ""}-${hash}.jsonl`;
  const entries = jobs.map(({ job, verdict }) => ({
    job,
    model: model.name,
    tuned: header.tuning !== null,
    digest: model.digest,
    quantization: model.quantization,
    server: serverName(server),
    verdict,
    measured_at: header.started_at,
    record: copy,
  }));
  const release = claimFile(LOCK_FILE);
  try {
    const earlier = new Map(readLock().map((entry) => [entry.job, entry]));
    const kept = [...earlier.values()].filter(({ job }) => !entries.some((entry) => entry.job === job));
    const incumbents = [...kept, ...entries].sort((a, b) => (a.job < b.job ? -1 : 1));
    replaceFile(copy, readFileSync(path));
    replaceFile(LOCK_FILE, `${JSON.stringify({ format: LOCK_FORMAT, incumbents }, null, 2)}\n`);
    return entries.map((entry) => ({ ...entry, replaced: earlier.get(entry.job)?.model ?? null }));
  } finally {
    release();
  }
}
