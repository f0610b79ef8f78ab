import type { Place, Screen } from "../browser/curate-messages.js";
import { messagesOf } from "../cases/request.js";
import { type JsonObject, objectOf } from "../support/json.js";
import { printable } from "../support/printable.js";
import { hasLabel } from "./answers.js";
import { type Curation, type Row, versionOf } from "./curation.js";
import { accepted } from "./decisions.js";
import { checksIn } from "./fields.js";
import type { CaseTurn, JudgedAnswer } from "./turn.js";
import type { Offer } from "./view/answer.js";
import { CaseView, type Suggestion } from "./view/case.js";
import { DoneView, JobOptions, ListView, ProgressView } from "./view/list.js";
import { widen } from "./widen.js";

/** In place of a key: the screen that follows the last decision. */
const DONE = "done";

export function rowsMatching(rows: readonly Row[], filter: string): Row[] {
  const wanted = filter.trim().toLowerCase();
  return rows.filter(({ filed: { testCase } }) => {
    if (!wanted) return true;
    const texts = [testCase.id, testCase.job, messagesOf(testCase).at(-1)?.content ?? ""];
    return texts.some((text) => text.toLowerCase().includes(wanted));
  });
}

/** The next undecided case after the one with this key, going round. */
export function nextUndecided(rows: readonly Row[], key?: string): string {
  const at = rows.findIndex((row) => row.key === key);
  return [...rows.slice(at + 1), ...rows.slice(0, Math.max(at, 0))].find(({ kept }) => !kept)?.key ?? DONE;
}

export async function screenAt(
  curation: Curation,
  { key, turn: number, filter }: Place,
): Promise<Omit<Screen, "notice" | "problem" | "refused">> {
  const all = await curation.rows();
  const rows = rowsMatching(all, filter);
  const wanted = key === DONE || all.some((row) => row.key === key) ? key : nextUndecided(rows);
  const row = all.find((each) => each.key === wanted);
  const turn = row && curation.turnOf(row.filed, number);
  const parts = {
    progress: ProgressView({ rows: all }),
    list: ListView({ rows, current: wanted }),
    jobs: JobOptions({ rows: all }),
    case: turn ? await caseView(turn, row.kept) : DoneView({ rows: all }),
  };
  const markup = Object.entries(parts).map(([id, part]) => [
    id,
    printable(String(part).replaceAll("\r\n", "\n")),
  ]);
  return {
    key: wanted,
    turn: turn?.number ?? 1,
    version: row ? versionOf(row.filed) : "",
    parts: Object.fromEntries(markup),
    canUndo: curation.canUndo,
  };
}

async function caseView(turn: CaseTurn, kept: boolean): Promise<ReturnType<typeof CaseView>> {
  const answers = await turn.judgeAll();
  const after = (changes: JsonObject): Promise<JudgedAnswer[]> | undefined => turn.with(changes)?.judgeAll();

  const suggestions: Suggestion[] = [];
  for (const item of checksIn(objectOf(turn.fields.suggested)))
    suggestions.push({ ...item, answers: await after(accepted(turn.fields, item)) });

  const offers = new Map<string, Offer>();
  for (const answer of answers.filter((each) => hasLabel(each, "good") && !each.passes)) {
    const changes = await widen(turn, answer);
    if (changes) offers.set(answer.key, { changes, answers: (await after(changes)) ?? [] });
  }
  return CaseView({ turn, kept, answers, suggestions, offers });
}
