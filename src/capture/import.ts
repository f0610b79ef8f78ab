import { resolve } from "node:path";
import type { Image } from "../models/message.js";
import { DEFAULT_SETTINGS, type Settings } from "../models/settings.js";
import { sum } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { claimFile } from "../support/files/lock.js";
import { OUT } from "../support/files/write.js";
import { inputFiles } from "./files/read.js";
import type { Candidate } from "./sample.js";
import { type Selection, type SelectOptions, selectRequests } from "./select.js";
import { CaseFiles } from "./suite/case-files.js";
import { caseYaml } from "./suite/case-yaml.js";
import { jsonIn, trustedAnswers } from "./suite/derive.js";
import { caseId, jobName } from "./suite/names.js";
import { filesById } from "./suite/neighbours.js";
import { labelledSecrets, redacted } from "./suite/redact.js";
import { refusedField, toCase } from "./suite/to-case.js";
import { roomWarnings } from "./suite/warnings.js";
import { type Count, Tally } from "./tally.js";

/** How many of a job's JSON answers show which keys are optional. */
const SHAPE_ANSWERS = 50;

export interface ImportOptions extends SelectOptions {
  out: string;
  /** The files and folders that are loaded together, in which an id may come only once. */
  suite?: readonly string[];
  keepPersonal?: boolean;
  /** What a run would use. */
  settings?: Partial<Settings>;
}

export interface ImportSummary {
  /** The formats that were read, with commas between them. */
  source: string;
  /** The different requests that were found. */
  requests: number;
  /** Written now. */
  cases: number;
  jobs: { job: string; cases: number }[];
  files: string[];
  /** What cannot become a case. */
  skipped: Count[];
  /** What was left out on purpose, whole or in part. */
  dropped: Count[];
  /** How many values were replaced, and how many of each kind. */
  redacted: number;
  redactions: Record<string, number>;
  warnings: string[];
}

/** Adds cases to `options.out` for the requests in these files or folders. */
export async function importCases(paths: readonly string[], options: ImportOptions): Promise<ImportSummary> {
  const { out } = options;
  if (!/\.ya?ml$/i.test(out))
    throw new InputError(`import writes YAML, but --out is ${out}.`, "End its name with .yaml.");
  const files = inputFiles(paths);
  if (files.some(({ path }) => resolve(path) === resolve(out)))
    throw new InputError(`${out} is also an input.`, OUT.otherPlace);
  const selection = await selectRequests(files, options);
  const release = selection.requests > 0 ? claimFile(out, OUT) : undefined;
  try {
    return write(selection, new CaseFiles(out), options);
  } finally {
    release?.();
  }
}

/** The parts of a request that can hold private values. */
function textsOf({ request, answers, authored }: Candidate): Partial<Candidate> {
  return { request, answers, authored };
}

function write(selection: Selection, suite: CaseFiles, options: ImportOptions): ImportSummary {
  const { sources, requests, samples, skipped, dropped, warnings } = selection;
  const [jobs, redactions] = [new Tally(), new Tally()];
  const pathOf = (image: Image): string => suite.storeImage(image);
  const taken = filesById(options.suite ?? [], suite.path);
  const secrets = labelledSecrets([...samples].flatMap(([, sample]) => sample.map(textsOf)));
  for (const [group, sample] of samples) {
    const cleaned = sample.map((candidate) => {
      const { value, kinds } = redacted(textsOf(candidate), options.keepPersonal ?? false, secrets);
      return { value: { ...candidate, ...value }, kinds };
    });
    const candidates = cleaned.map(({ value }) => value);
    const job = suite.jobOfGroup.get(group) ?? jobName(group, candidates[0] as Candidate, suite.jobs);
    const jobValues = candidates
      .flatMap(trustedAnswers)
      .slice(0, SHAPE_ANSWERS)
      .map(jsonIn)
      .filter((value) => value !== undefined);
    suite.jobs.add(job);
    for (const { value: candidate, kinds } of cleaned) {
      const id = caseId(candidate, candidate.fingerprint);
      if (suite.hasImported(candidate.fingerprint, id)) {
        dropped.add("a request that was imported before");
        continue;
      }
      if (taken.has(id)) {
        dropped.add(`a request that is a case in ${taken.get(id)}`);
        continue;
      }
      const { written, losses } = toCase(candidate, { job, group, jobValues, pathOf });
      const refused = refusedField(written, suite.path);
      if (refused) skipped.add(`a case cannot hold its ${refused}`);
      else if (!suite.add(caseYaml(suite.withoutSentDefaults(written)), candidate.fingerprint))
        skipped.add("it is too large for a case file");
      else {
        jobs.add(job);
        for (const loss of losses) dropped.add(loss);
        for (const kind of kinds) redactions.add(kind);
      }
    }
    warnings.push(...roomWarnings(job, candidates, { ...DEFAULT_SETTINGS, ...options.settings }));
  }
  const total = (tally: Tally): number => sum(tally.list().map(({ count }) => count));
  return {
    source: sources.join(", "),
    requests,
    cases: total(jobs),
    jobs: jobs.list().map(({ reason: job, count: cases }) => ({ job, cases })),
    files: suite.save(),
    skipped: skipped.list(),
    dropped: dropped.list(),
    redacted: total(redactions),
    redactions: Object.fromEntries(redactions.list().map(({ reason, count }) => [reason, count])),
    warnings,
  };
}
