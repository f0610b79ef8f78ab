import type { Case } from "../../cases/case.js";
import { withoutChecks } from "../../cases/turns.js";
import { divergence, wholeText } from "../../runner/divergence.js";
import { groupBy } from "../../support/collections.js";
import { countOf } from "../../support/text.js";
import type { GuardRecord, GuardResult } from "./record.js";
import { ANY_REPLY, type GuardVerdict, unanswered, verdict, wasAnswered } from "./verdict.js";

export type DeterminismRail = "determinism_cold" | "determinism_warm";

/** Open questions, whose many nearly tied tokens make a server that is not deterministic show it. */
export const BUILT_IN_PROMPTS: Case[] = Object.entries({
  story: "Write the opening of a story about a lighthouse keeper.",
  advice: "Give some advice on choosing a disk for backups.",
  code: "Write a Python function that removes duplicates from a list.",
  letter: "Draft a note that asks a neighbour to water the plants.",
  science: "Explain why the sky changes colour at sunset.",
  recipe: "Suggest a dinner made from rice, eggs and onions.",
}).map(([id, prompt]) => ({ id, prompt, job: "determinism", critical: true }));

/** What a case sends, without its checks or its time limit: only sameness is judged here. */
export function determinismCase(job: DeterminismRail, testCase: Case): Case {
  return {
    ...withoutChecks(testCase),
    id: `${job}/${testCase.id}`,
    job,
    critical: true,
    severity: ANY_REPLY,
  };
}

export function judgeDeterminism(job: DeterminismRail, { header, results }: GuardRecord): GuardVerdict {
  const { prompts, repeat } = header;
  const byId = groupBy(results, ({ id }) => id);
  const repliesTo = (prompt: string, rail = job): GuardResult[] =>
    (byId.get(`${rail}/${prompt}`) ?? []).filter(wasAnswered);

  const differences = prompts.flatMap((prompt) => firstDifference(prompt, repliesTo(prompt)));
  if (differences.length > 0)
    return verdict(
      "fail",
      `${differences.length} of ${countOf(prompts.length, "prompt")} got differing replies.`,
      ...differences,
    );
  if (prompts.some((prompt) => repliesTo(prompt).length < repeat))
    return unanswered(results.filter((result) => result.job === job));
  if (prompts.every((prompt) => repliesTo(prompt).every((reply) => wholeText(reply) === "")))
    return verdict("inconclusive", "Every reply was empty.");

  const same = `${countOf(prompts.length, "prompt")} got the same reply ${repeat} times`;
  if (job === "determinism_cold") {
    return header.prompt_cache === "not_cleared"
      ? verdict("inconclusive", `${same}, but this server's cache cannot be emptied.`)
      : verdict("pass", `${same}.`);
  }
  const shifts = prompts.flatMap((prompt) => {
    const [[cold], [warm]] = [repliesTo(prompt, "determinism_cold"), repliesTo(prompt)];
    const where = cold && warm && divergence(cold, warm);
    return where ? `${prompt}: cold and warm differ ${where}` : [];
  });
  return shifts.length > 0
    ? verdict("warn", `${same}, but not the reply of a cold cache.`, ...shifts)
    : verdict("pass", `${same}.`);
}

function firstDifference(prompt: string, [first, ...others]: GuardResult[]): string[] {
  for (const other of others) {
    const where = first && divergence(first, other);
    if (where) return [`${prompt}: attempts ${first.attempt} and ${other.attempt} differ ${where}`];
  }
  return [];
}
