import type { Config } from "../config/config.js";
import { openChecker, type Project, type SuiteChoices } from "../config/project.js";
import type { Choices } from "../config/subject.js";
import { assertKnownJobs } from "../evals/gate/jobs.js";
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
import { parseAddress } from "../models/http/address.js";
import { DEFAULT_SETTINGS } from "../models/settings.js";
import type { Invocation } from "../records/header.js";
import { defaultRecordPath } from "../records/writer.js";
import { InputError } from "../support/errors.js";
import { readText } from "../support/files/text.js";
import { ensureRun } from "./ensure-run.js";
import { type MeasureControl, namedDestination, type RecordChoices, withRecord } from "./measure.js";
import { canTakeTurns, type OpenModel, OpenModels } from "./open-models.js";
import { loadProject } from "./project.js";
import { headerToResume } from "./resolve.js";
import { planRun } from "./run.js";
import { withServers } from "./servers.js";

/** As in llama-perplexity. */
export const DEFAULT_CHUNK_TOKENS = 512;
const SMALLEST_CHUNK = 4;

export interface QuantChoices extends Omit<Choices, "model">, SuiteChoices, RecordChoices {
  /** The reference, and then the models to compare with it. */
  models: string[];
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
  const [referenceName, ...names] = given.models;
  if (referenceName === undefined || names.length === 0) {
    throw new InputError(
      "quant needs a reference and at least one model to compare with it.",
      "For example: swapgate quant model-F16.gguf model-Q4_K_M.gguf",
    );
  }
  const text = textOf(given);
  const hasCases = !text || (given.cases ?? given.jobs) !== undefined;
  const project = hasCases ? await loadProject(given, config, control) : await withoutCases(config);
  assertKnownJobs(given.jobs, project.suite.cases);

  const earlierHost = (await headerToResume(given.resume, QUANT_RECORD.command))?.invocation?.options.host;
  const host = given.host ?? (typeof earlierHost === "string" ? earlierHost : undefined);
  const settings = { ...given.settings, ...(text && { context: contextBeside(text, config) }) };
  const runs = given.models.map((model) =>
    planRun({ ...given, model, host, settings, only: given.jobs }, config, project),
  );
  const invocation = given.invocation && {
    ...given.invocation,
    options: { ...given.invocation.options, host: host && parseAddress(host).base },
  };
  const place = namedDestination(given) ?? {
    path: defaultRecordPath(`${referenceName.replace(/\.gguf$/i, "")}-quant`),
  };
  // An unfinished run of the cases is found and completed when this record is resumed.
  const models = new OpenModels({ signal: control.signal, onProgress: control.onProgress });
  const onReuse = (note: string): void => control.onProgress?.({ type: "status", text: note });

  return withRecord(QUANT_RECORD, { ...place, invocation }, control, (writer) =>
    withServers(
      runs.map(({ target }) => target),
      control,
      async () => {
        try {
          const subjects: (QuantSubject & { open: OpenModel })[] = [];
          for (const run of runs) {
            const open = await models.open(run);
            for (const earlier of subjects) assertServedApart(earlier.open, open, control);
            subjects.push({
              open,
              model: open.model,
              settings: run.plan.settings,
              process: run.plan.process,
            });
          }
          const [reference, ...others] = subjects as [(typeof subjects)[number], ...typeof subjects];
          const { plan } = reference.open;
          const cases = {
            list: plan.cases,
            hash: describeCases(plan).cases_hash,
            run: ({ open }: typeof reference) => ensureRun(models, open, { fresh: given.fresh, onReuse }),
          };
          const { scoring } = given;
          const { checker } = project;
          return await runQuant(
            { reference, others, text, scoring, checker, ...(hasCases && { cases }) },
            writer,
            control,
          );
        } finally {
          await models.closeAll();
        }
      },
    ),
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

function assertServedApart(
  a: OpenModel,
  b: OpenModel,
  { onProgress }: MeasureControl<QuantHeader, QuantResult>,
): void {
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
