import type { Config } from "../config/config.js";
import { openChecker, type Project, type SuiteChoices } from "../config/project.js";
import type { Choices } from "../config/subject.js";
import { describeCases } from "../evals/gate/record.js";
import { BYTES_PER_TOKEN } from "../evals/quant/bounded.js";
import type { QuantSubject, Text } from "../evals/quant/comparison.js";
import {
  QUANT_RECORD,
  type QuantHeader,
  type QuantRecord,
  type QuantResult,
  type Scoring,
} from "../evals/quant/record.js";
import { runQuant } from "../evals/quant/run.js";
import { capabilitiesOf } from "../models/capabilities.js";
import { DEFAULT_SETTINGS } from "../models/settings.js";
import type { Invocation } from "../records/header.js";
import { defaultRecordPath } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files/text.js";
import type { Control } from "../support/progress.js";
import { ensureRun } from "./ensure-run.js";
import { type MeasureControl, namedDestination, type RecordChoices, withRecord } from "./measure.js";
import { canTakeTurns, type OpenModel, withOpenModels } from "./open-models.js";
import { loadProject } from "./project.js";
import { type GateRun, planRun } from "./run.js";

/** As in llama-perplexity. */
export const DEFAULT_CHUNK_TOKENS = 512;
const SMALLEST_CHUNK = 4;

export interface QuantChoices extends Omit<Choices, "model">, SuiteChoices, RecordChoices {
  reference: string;
  /** The models to compare with it. */
  others: string[];
  /** A file to score in place of the reference's answers. `settings.context` is then the length of a chunk. */
  text?: string;
  chunks?: number;
  jobs?: string[];
  scoring?: Scoring;
  fresh?: boolean;
  invocation?: Invocation;
}

/** Measures how far each model is from the reference, and runs the cases that no stored run answers. */
export async function measureQuant(
  given: QuantChoices,
  config: Config,
  control: MeasureControl<QuantHeader, QuantResult>,
): Promise<QuantRecord> {
  const text = textOf(given);
  const hasCases = !text || (given.cases ?? given.jobs) !== undefined;
  const project = hasCases ? await loadProject(given, config, control) : await withoutCases(config);
  const settings = { ...given.settings, ...(text && { context: contextBeside(text, config) }) };
  const runOf = (model: string): GateRun => planRun({ ...given, model, settings }, config, project);
  const [referenceRun, otherRuns] = [runOf(given.reference), given.others.map(runOf)];
  const targets = [referenceRun, ...otherRuns].map(({ target }) => target);
  const place = namedDestination(given) ?? {
    path: defaultRecordPath(`${given.reference.replace(/\.gguf$/i, "")}-quant`),
  };
  const { scoring, fresh, invocation } = given;

  return withRecord(QUANT_RECORD, { ...place, invocation }, control, (writer) =>
    // An unfinished run of the cases is found and completed when this record is resumed.
    withOpenModels(targets, { ...control, onUnfinished: undefined }, async (models) => {
      const opened: OpenModel[] = [];
      async function subjectOf(run: GateRun): Promise<QuantSubject> {
        const open = await models.open(run);
        for (const earlier of opened) assertServedApart(earlier, open, control);
        opened.push(open);
        const { settings, process } = run.plan;
        return { model: open.model, settings, process, runCases: () => ensureRun(models, open, { fresh }) };
      }
      const reference = await subjectOf(referenceRun);
      const others: QuantSubject[] = [];
      for (const run of otherRuns) others.push(await subjectOf(run));
      const { plan } = referenceRun;
      const cases = hasCases ? { list: plan.cases, hash: describeCases(plan).cases_hash } : undefined;
      return runQuant({ reference, others, text, cases, scoring, checker: project.checker }, writer, control);
    }),
  );
}

function textOf({ text: path, chunks, settings }: QuantChoices): Text | undefined {
  if (path === undefined) {
    if (chunks === undefined) return undefined;
    throw new InputError("--chunks counts the chunks of a text.", "Add --text FILE, or leave it out.");
  }
  const context = settings?.context ?? DEFAULT_CHUNK_TOKENS;
  if (context < SMALLEST_CHUNK)
    throw new InputError(
      "A chunk that short has no position to score.",
      `Give a --context of ${SMALLEST_CHUNK} or more.`,
    );
  return { path, content: readText(path), context, chunks: chunks ?? null };
}

/** The usual context, unless a chunk that is cut by its bytes might not fit it. */
function contextBeside({ context }: Text, config: Config): number | undefined {
  const needed = (BYTES_PER_TOKEN + 1) * context;
  return needed > (config.settings?.context ?? DEFAULT_SETTINGS.context) ? needed : undefined;
}

async function withoutCases(config: Config): Promise<Project> {
  return { suite: { cases: [], origins: new Map(), warnings: [] }, checker: await openChecker({}, config) };
}

function assertServedApart(a: OpenModel, b: OpenModel, { onProgress }: Control): void {
  if (canTakeTurns(a, b)) return;
  const { host } = b.model.server;
  if (capabilitiesOf(b.model).ignoresName) {
    throw new InputError(
      `${host} answers to both ${a.model.identity.name} and ${b.model.identity.name} with its one model.`,
      "Name the GGUF files, or give each model its own host under models: in swapgate.yaml.",
    );
  }
  onProgress?.({
    type: "warning",
    text: `swapgate cannot unload ${a.model.identity.name} from ${host}, so it may share memory with ${b.model.identity.name}.`,
  });
}
