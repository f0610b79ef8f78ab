import type { Case } from "../../cases/case.js";
import type { Checker } from "../../checks/checker.js";
import { PROBES } from "../../models/ollama/own-weights.js";
import { DEFAULT_SETTINGS } from "../../models/settings.js";
import { headerFor } from "../../records/header.js";
import { InputError, SetupError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import type { Control } from "../../support/progress.js";
import type { BoundedComparison } from "./bounded.js";
import type { QuantSubject, Text } from "./comparison.js";
import type { QuantHeader, Scoring } from "./record.js";
import { obstacleToExact, SAME_VOCABULARY, sizeOf } from "./subjects.js";

export interface QuantPlan {
  reference: QuantSubject;
  others: readonly QuantSubject[];
  /** Scored in place of the reference's answers. */
  text?: Text;
  /** There are cases, or a text, or both. */
  cases?: { list: readonly Case[]; hash: string };
  scoring?: Scoring;
  checker: Checker;
}

/** The record's first line. It settles how each model is scored. */
export async function describePlan(
  { reference, others, text, cases, scoring: forced }: QuantPlan,
  { signal, onProgress }: Control,
): Promise<QuantHeader> {
  async function obstacleOf(subject: QuantSubject): Promise<string | null> {
    if (forced === "bounded") return "--scoring bounded was given";
    const { name } = subject.model.identity;
    const obstacle = await obstacleToExact(subject, signal);
    if (obstacle === null) return null;
    const cause = `${name} cannot be scored exactly: ${obstacle}`;
    if (forced) throw new SetupError(`${cause}.`, "Name its GGUF file, or leave out --scoring.");
    onProgress?.({ type: "warning", text: `${cause}.` });
    return cause;
  }

  const ofReference = await obstacleOf(reference);
  const models: QuantHeader["models"] = [];
  for (const subject of others) {
    const { identity: model, server, threads = null } = subject.model;
    const scoring_reason = ofReference ?? (await obstacleOf(subject));
    const scoring = scoring_reason === null ? "exact" : "bounded";
    models.push({ model, server, threads, size_mb: await sizeOf(subject), scoring, scoring_reason });
  }
  return {
    ...(await headerFor("quant", reference.model, { ...DEFAULT_SETTINGS, ...reference.settings })),
    size_mb: await sizeOf(reference),
    models,
    text: text
      ? { path: text.path, hash: sha256(text.content), context: text.context, chunks: text.chunks }
      : null,
    cases_hash: cases?.hash ?? null,
  };
}

/** Where a vocabulary cannot be read, another one shows in how many tokens the same texts take. */
export async function assertSameCounts(
  reference: QuantSubject,
  others: readonly QuantSubject[],
  lists: BoundedComparison,
): Promise<void> {
  async function countsOf(subject: QuantSubject): Promise<(number | null)[]> {
    const counts = [];
    for (const prompt of PROBES) counts.push((await lists.list(subject, prompt)).promptTokens);
    await lists.release();
    return counts;
  }

  const expected = others.length > 0 ? await countsOf(reference) : [];
  for (const subject of others) {
    const counts = await countsOf(subject);
    if (counts.every((count, index) => count === null || count === (expected[index] ?? count))) continue;
    throw new InputError(
      `${subject.model.identity.name} splits text into other tokens than ${reference.model.identity.name}.`,
      SAME_VOCABULARY,
    );
  }
}
