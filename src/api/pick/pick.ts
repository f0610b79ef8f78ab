import { checksOnlyForm } from "../../checks/form-only.js";
import type { Config } from "../../config/config.js";
import { readLock } from "../../evals/gate/incumbents.js";
import { describeCases, untagged } from "../../evals/gate/record.js";
import { PICK_RECORD, type PickHeader, type PickRecord, type Turn } from "../../evals/pick/record.js";
import { summarizePick } from "../../evals/pick/summary.js";
import { isEmbedded } from "../../models/connect.js";
import { requireEngine } from "../../models/embedded/install.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { headerFor, type Invocation } from "../../records/header.js";
import { defaultRecordPath } from "../../records/writer.js";
import { memory } from "../../report/units.js";
import { groupBy, sum } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { MEBIBYTE } from "../../support/limits.js";
import { countOf } from "../../support/text.js";
import { storedDifficulty } from "../list-runs.js";
import { type MeasureControl, namedDestination, withRecord } from "../measure.js";
import { assertTakeTurns, type OpenModels, withOpenModels } from "../open-models.js";
import { loadProject } from "../project.js";
import { type Promotion, promoteRecord } from "../promote.js";
import { planRun, type RunChoices } from "../run.js";
import { findCandidates, namesOrDefault } from "./candidates.js";
import { type PlannedCandidate, Search } from "./search.js";

const NEEDS_SWITCHING =
  "Name GGUF files, or use a server that switches: Ollama, llama-server's router, llama-swap or LM Studio.";

export interface PickChoices
  extends Omit<RunChoices, "model" | "only" | "require" | "tuning" | "concurrency" | "untilDecided"> {
  by?: PickHeader["by"];
  fresh?: boolean;
  ignoreEstimate?: boolean;
  invocation?: Invocation;
}

/** Finds the smallest or fastest usable model for each job, running no more than that takes. */
export async function pickAmong(
  given: readonly string[],
  choices: PickChoices,
  config: Config,
  control: MeasureControl<PickHeader, Turn>,
): Promise<PickRecord> {
  const project = await loadProject(choices, config, control);
  const runOf = (model: string): PlannedCandidate["run"] => planRun({ ...choices, model }, config, project);
  const names = namesOrDefault(given, config);
  const targets = names.map((name) => runOf(name).target);
  const destination = namedDestination(choices) ?? { path: defaultRecordPath("pick") };

  return withRecord(PICK_RECORD, { ...destination, invocation: choices.invocation }, control, (writer) =>
    // It is the search that is resumed, and not one candidate's run.
    withOpenModels(targets, { ...control, onUnfinished: undefined }, async (models) => {
      const candidates = await findCandidates(names, (name) => runOf(name).target, control);
      const planned = await openServed(
        candidates.map((each) => ({ ...each, run: runOf(each.name) })),
        models,
      );
      const header = await headerOf(planned, choices.by ?? "size");
      writer.begin(header);
      const search = new Search({ ...choices, header, models, difficulty: await storedDifficulty() });
      const fitting = planned.filter((each) => !search.isTooLarge(each));
      const bytes = sum(fitting.map(({ downloadBytes }) => downloadBytes));
      const text = `This may download up to ${memory(bytes / MEBIBYTE)}, each model only when its turn comes.`;
      if (bytes > 0) control.onProgress?.({ type: "status", text });
      for (const candidate of planned)
        writer.append(await search.turnOf(candidate, writer.stored(candidate.name)));
      return writer.finish(summarizePick);
    }),
  );
}

/** Makes each job's pick its incumbent. */
export async function promotePicks(record: PickRecord): Promise<Promotion["promoted"]> {
  const { jobs, models } = summarizePick(record);
  const promoted: Promotion["promoted"] = [];
  for (const [pick, won] of groupBy(jobs, (job) => job.pick)) {
    const path = models.find(({ model }) => model === pick)?.record;
    if (path) promoted.push(...(await promoteRecord(path, { jobs: won.map(({ job }) => job) })).promoted);
  }
  return promoted;
}

/** Opens the servers' models, so that a wrong name is refused now, and each can be told to leave memory. */
async function openServed(planned: PlannedCandidate[], models: OpenModels): Promise<PlannedCandidate[]> {
  const opened: PlannedCandidate[] = [];
  for (const candidate of planned) {
    if (isEmbedded(candidate.run.target)) requireEngine();
    const open = isEmbedded(candidate.run.target) ? undefined : await models.open(candidate.run);
    for (const other of opened) if (open && other.open) assertTakeTurns(other.open, open, NEEDS_SWITCHING);
    opened.push({ ...candidate, open });
  }
  return opened;
}

async function headerOf(planned: PlannedCandidate[], by: PickHeader["by"]): Promise<PickHeader> {
  const [first] = planned;
  if (!first) throw new InputError("There is no model to pick from.", "Name some.");
  const { settings, repeat } = first.run.plan;
  const name = countOf(planned.length, "candidate");
  const identity = { name, served: name, digest: null, quantization: null, template_hash: null };
  const { kind = "embedded", host = null } = first.open?.model.server ?? {};
  const { jobs, cases_hash } = describeCases(first.run.plan);
  const asCandidate = (model: string): string =>
    planned.find((each) => untagged(each.name) === untagged(model))?.name ?? model;
  const incumbents = new Map(readLock().map(({ job, model }) => [job, asCandidate(model)]));
  const server = { kind, version: null, host };
  return {
    ...(await headerFor("pick", { identity, server }, { ...DEFAULT_SETTINGS, ...settings })),
    by,
    candidates: planned.map(({ name: model, bytes }) => ({ model, size_bytes: bytes })),
    jobs: jobs.map(({ job, cases }) => ({
      job,
      cases,
      form_only: first.run.plan.cases.every((each) => each.job !== job || checksOnlyForm(each)),
      incumbent: incumbents.get(job) ?? null,
    })),
    cases_hash,
    chosen_settings: settings,
    repeat,
  };
}
