import { setImmediate } from "node:timers/promises";
import { sum } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { Control } from "../support/progress.js";
import { backgroundPurpose } from "./background.js";
import { type Exchange, Skip, type StoredAnswer } from "./exchange.js";
import { DAMAGED_LINE, type InputFile, type Reading, readFile } from "./files/read.js";
import { fingerprintOf, HashSet } from "./fingerprint.js";
import { JobCensus } from "./jobs.js";
import { addAnswers, type Candidate, Sampler } from "./sample.js";
import { signatureOf } from "./signature.js";
import { Tally } from "./tally.js";

export const DEFAULT_PER_JOB = 10;
export const DEFAULT_SEED = 42;
/** Reading is synchronous, and pauses this often to hear Ctrl-C. */
const PAUSE_EVERY_MS = 100;

export interface SelectOptions extends Control {
  /** Without it, traffic is sampled and tests that a person wrote are all kept. */
  perJob?: number;
  seed?: number;
}

export interface Selection {
  sources: string[];
  /** The different requests that could have become a case. */
  requests: number;
  samples: Map<string, Candidate[]>;
  skipped: Tally;
  dropped: Tally;
  warnings: string[];
}

/** Reads the files twice, so that memory does not grow with them: first to find the jobs, then to sample each. */
export async function selectRequests(
  files: readonly InputFile[],
  options: SelectOptions,
): Promise<Selection> {
  const { census, readable, loneAnswers, ...counts } = await survey(files, options);
  const groupOf = census.grouping();
  const sampler = new Sampler(
    options.seed ?? DEFAULT_SEED,
    ({ authored }) => options.perJob ?? (authored ? Number.POSITIVE_INFINITY : DEFAULT_PER_JOB),
  );
  await readAll("Sampling", readable, options, ({ found, source = "" }) => {
    if (!("request" in found) || backgroundPurpose(found)) return;
    sampler.offer(groupOf(signatureOf(found)), { ...found, source, fingerprint: fingerprintOf(found) });
  });
  const samples = sampler.samples();
  const chosen = [...samples.values()].flat();
  counts.dropped.add("a request beyond the sample (see --per-job)", counts.requests - chosen.length);
  if (loneAnswers > 0) await joinAnswers(chosen, readable, counts.skipped, options);
  return { ...counts, samples };
}

interface Survey extends Omit<Selection, "samples"> {
  census: JobCensus;
  readable: InputFile[];
  loneAnswers: number;
}

async function survey(files: readonly InputFile[], control: Control): Promise<Survey> {
  const [census, seen, skipped, dropped] = [new JobCensus(), new HashSet(), new Tally(), new Tally()];
  const sources = new Set<string>();
  const damaged = new Map<string, number | undefined>();
  const unread = new Map<InputFile, InputError>();
  let [requests, loneAnswers] = [0, 0];
  const count = (exchange: Exchange): void => {
    const purpose = backgroundPurpose(exchange);
    if (purpose) dropped.add(`a background request of the app (${purpose})`);
    else if (!seen.add(fingerprintOf(exchange))) dropped.add("a duplicate");
    else {
      requests += 1;
      census.add(exchange);
    }
  };
  const visit = ({ found, source, line }: Reading, { path }: InputFile): void => {
    if (source) sources.add(source);
    if (found === DAMAGED_LINE && !damaged.has(path)) damaged.set(path, line);
    if (found instanceof Skip) skipped.add(found.reason);
    else if ("request" in found) count(found);
    else loneAnswers += 1;
  };
  await readAll("Reading", files, control, visit, (file, error) => unread.set(file, error));

  const [firstError] = unread.values();
  if (firstError && unread.size === files.length) throw firstError;
  skipped.add("a file in the folder that cannot be read", unread.size);
  const warnings = [
    ...(firstError ? [firstError.message] : []),
    ...[...damaged]
      .slice(0, 3)
      .map(([path, line]) => `${path}:${line}: this line is not valid JSON, and was skipped.`),
  ];
  const readable = files.filter((file) => !unread.has(file));
  return { census, readable, loneAnswers, requests, sources: [...sources], skipped, dropped, warnings };
}

/** A batch's output comes apart from its input. Two batches may use the same ids, and then neither is trusted. */
async function joinAnswers(
  chosen: Candidate[],
  files: InputFile[],
  skipped: Tally,
  control: Control,
): Promise<void> {
  const wanted = new Map(
    chosen.map(({ joinKey }) => [joinKey, { requests: new Set<string>(), answers: [] as StoredAnswer[] }]),
  );
  await readAll("Joining answers", files, control, ({ found }) => {
    if (found instanceof Skip || found.joinKey === undefined) return;
    const entry = wanted.get(found.joinKey);
    if ("request" in found) entry?.requests.add(fingerprintOf(found));
    else if (chosen.length === 0) skipped.add("a batch's output without its input file");
    else entry?.answers.push(found.answer);
  });
  for (const candidate of chosen) {
    const { requests, answers = [] } = wanted.get(candidate.joinKey) ?? {};
    if (requests?.size === 1) addAnswers(candidate, answers);
    else skipped.add("an answer whose custom_id several requests have", answers.length);
  }
}

/** Only a file that was not named may fail alone. */
async function readAll(
  label: string,
  files: readonly InputFile[],
  { signal, onProgress }: Control,
  visit: (reading: Reading, file: InputFile) => void,
  onUnreadable?: (file: InputFile, error: InputError) => void,
): Promise<void> {
  const total = sum(files.map(({ bytes }) => bytes));
  let [before, pausedAt] = [0, performance.now()];
  for (const file of files) {
    try {
      for (const reading of readFile(file.path)) {
        visit(reading, file);
        if (performance.now() - pausedAt < PAUSE_EVERY_MS) continue;
        if (reading.bytesRead)
          onProgress?.({ type: "advance", label, done: before + reading.bytesRead, total, unit: "bytes" });
        await setImmediate();
        signal?.throwIfAborted();
        pausedAt = performance.now();
      }
    } catch (error) {
      if (file.isNamed || !onUnreadable || !(error instanceof InputError)) throw error;
      onUnreadable(file, error);
    }
    before += file.bytes;
  }
}
