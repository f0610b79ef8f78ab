import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import type { JobRules } from "../../cases/job-rules.js";
import type { Checker } from "../../checks/checker.js";
import { type CaseResult, rejudge } from "../../runner/result.js";
import { describeCases, type GateHeader, type GateRecord } from "./record.js";

export interface Rescored {
  header: GateHeader;
  results: CaseResult[];
  /** Their prompt has changed, so the stored answer is to another question. They count as not yet run. */
  drifted: string[];
  /** In the record, but no longer among the cases. */
  removed: string[];
  /** Among the cases, but never put to the model. They count as not yet run. */
  added: string[];
}

/** Applies today's checks to a record's stored answers. */
export async function rescore(
  record: GateRecord,
  cases: readonly Case[],
  checker: Checker,
  rules: JobRules,
): Promise<Rescored> {
  const current = new Map(cases.map((testCase) => [testCase.id, testCase]));
  const recorded = new Set(record.results.map(({ id }) => id));
  const results: CaseResult[] = [];
  const drifted = new Set<string>();
  for (const result of record.results) {
    const testCase = current.get(result.id);
    if (!testCase) continue;
    if (promptHash(testCase) === result.prompt_hash) results.push(await rejudge(result, testCase, checker));
    else drifted.add(result.id);
  }
  return {
    header: {
      ...record.header,
      ...describeCases(cases, checker, rules),
      rescored_from: record.path,
      rescored_at: new Date().toISOString(),
    },
    results,
    drifted: [...drifted],
    removed: [...recorded].filter((id) => !current.has(id)),
    added: [...current.keys()].filter((id) => !recorded.has(id)),
  };
}
