import type { Case } from "../../cases/case.js";
import { unloadFully } from "../../models/unload.js";
import type { RecordWriter } from "../../records/writer.js";
import { outcomesOf } from "../../runner/outcome.js";
import type { CaseResult } from "../../runner/result.js";
import { Runner } from "../../runner/runner.js";
import { highest, median, rounded } from "../../stats/percentile.js";
import { SetupError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { answersOf } from "./answers.js";
import { BoundedComparison } from "./bounded.js";
import type { Comparison, Material, QuantSubject } from "./comparison.js";
import { ExactComparison } from "./exact.js";
import { assertSameCounts, describePlan, type QuantPlan } from "./plan.js";
import { type QuantHeader, type QuantRecord, type QuantResult, SCORINGS, type Scoring } from "./record.js";
import { type Group, scorePassages } from "./scores.js";
import { assertSameTokens, jobOf, loadIfUnknown } from "./subjects.js";
import { summarizeQuant } from "./summary.js";

type Writer = RecordWriter<QuantHeader, QuantResult>;

const ANSWERS_ID = "answers";
const runId = (model: number): string => `run ${model}`;

/** Without cases, speed and memory come from one reply to this. */
const SPEED_CASE: Case = {
  id: "speed",
  job: "speed",
  critical: false,
  prompt: "Describe, at length, how bread is made.",
  settings: { max_tokens: 32 },
};

/** Compares each model with the reference, with one in memory at a time. A resumed record keeps what it has. */
export async function runQuant(plan: QuantPlan, writer: Writer, control: Control): Promise<QuantRecord> {
  const { reference, others, text } = plan;
  const { signal } = control;
  const job = jobOf(reference, signal);
  if (text) job.settings.context = text.context;
  const comparisons = {
    exact: new ExactComparison(reference, job),
    bounded: new BoundedComparison(reference, signal),
  } satisfies Record<Scoring, Comparison>;

  for (const subject of [reference, ...others]) await unloadFully(subject.model);
  for (const subject of [reference, ...others]) {
    await loadIfUnknown(subject, signal);
    await unloadFully(subject.model);
  }
  const unread = await assertSameTokens(reference, others);
  const header = await describePlan(plan, control);
  await assertSameCounts(reference, unread, comparisons.bounded);

  async function groupsOf(material: Material): Promise<(Group & { comparison: Comparison })[]> {
    const numbered = others.map((subject, index) => [index + 1, subject] as const);
    const groups = [];
    for (const scoring of SCORINGS) {
      const models = new Map(numbered.filter((_, index) => header.models[index]?.scoring === scoring));
      const comparison = comparisons[scoring];
      if (models.size > 0)
        groups.push({ reference, models, comparison, passages: await comparison.passagesOf(material) });
    }
    return groups;
  }

  try {
    // A text that is too short is refused before there is a record.
    const chunks = text && (await groupsOf({ text }));
    writer.begin(header);
    for (const group of chunks ?? (await groupsOf(await referenceAnswers(plan, writer, control)))) {
      await scorePassages(group, writer, control);
      await group.comparison.release();
    }
  } finally {
    await comparisons.exact.release();
  }
  for (const [number, subject] of [reference, ...others].entries()) {
    const stored = writer.stored(runId(number));
    if (stored?.kind === "run" && stored.cases.every(({ status }) => status !== "error")) continue;
    await generateWith(subject, number, plan, writer, control);
    await unloadFully(subject.model);
  }
  return writer.finish(summarizeQuant);
}

async function referenceAnswers(plan: QuantPlan, writer: Writer, control: Control): Promise<Material> {
  const stored = writer.stored(ANSWERS_ID);
  if (stored?.kind === "answers") return stored;
  const { reference, cases } = plan;
  const results = await generateWith(reference, 0, plan, writer, control);
  const found = await answersOf(reference, cases?.list ?? [], results, control.signal);
  await unloadFully(reference.model);
  if (found.answers.length === 0) {
    throw new SetupError(
      `There is no answer to score: ${found.left_out[0]?.reason} in ${found.left_out[0]?.id}, and no other case has one.`,
      "Give cases that are answered in words, or score a text with --text.",
    );
  }
  writer.append({ type: "result", id: ANSWERS_ID, attempt: 1, kind: "answers", ...found });
  return found;
}

async function generateWith(
  subject: QuantSubject,
  model: number,
  { cases, checker }: QuantPlan,
  writer: Writer,
  control: Control,
): Promise<CaseResult[]> {
  async function oneReply(): Promise<CaseResult> {
    const runner = new Runner(subject.model, { ...subject, checker, ...control });
    await runner.startPass();
    return runner.attempt(SPEED_CASE, 1);
  }

  const { path, results } = cases ? await subject.runCases() : { path: null, results: [await oneReply()] };
  writer.append({
    type: "result",
    id: runId(model),
    attempt: 1,
    kind: "run",
    model,
    record: path,
    cases: outcomesOf(cases ? results : []).map(({ id, status, findings }) => ({
      id,
      status,
      reason: findings.find(({ severity }) => severity === status)?.explanation ?? null,
    })),
    tokens_per_second: rounded(median(results.map(({ tokens_per_second }) => tokens_per_second)), 2),
    peak_memory_mb: highest(results.map(({ peak_memory_mb }) => peak_memory_mb)),
  });
  return results;
}
