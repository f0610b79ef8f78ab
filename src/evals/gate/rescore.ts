import { promptHash } from "../../cases/hashes.js";
import { type CaseResult, rejudge } from "../../runner/result.js";
import { describeCases, type GateHeader, type GateRecord, type Selection } from "./record.js";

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
export async function rescore(record: GateRecord, selection: Selection): Promise<Rescored> {
  const { cases, checker } = selection;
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
      ...describeCases(selection),
      rescored_from: record.path,
      rescored_at: new Date().toISOString(),
    },
    results,
    drifted: [...drifted],
    removed: [...recorded].filter((id) => !current.has(id)),
    added: [...current.keys()].filter((id) => !recorded.has(id)),
  };
}
