import { distance } from "fastest-levenshtein";
import type { Case } from "../cases/case.js";
import { EXPECTATION_FIELDS } from "../cases/check-fields.js";
import { NO_CALL } from "../cases/tools.js";
import type { Finding } from "../checks/finding.js";
import { jsonIn } from "../checks/json.js";
import { numberStatedIn } from "../checks/number.js";
import { isPassing } from "../checks/status.js";
import { distanceBetween, isNumber } from "../support/exact-number.js";
import {
  isSameJson,
  type JsonObject,
  mapMembers,
  objectOf,
  parseExactJson,
  stringifyJson,
} from "../support/json.js";
import type { Answer } from "./answers.js";
import { asList, without } from "./fields.js";
import type { CaseTurn } from "./turn.js";
import { asCall, widenCalls } from "./widen-calls.js";
import { asPattern, widenPattern, widenSchema } from "./widen-json.js";

type Field = (typeof EXPECTATION_FIELDS)[number];

/** A check that fails the answer. */
interface Failing {
  field: Field;
  turn: CaseTurn;
  checks: Case;
  answer: Answer;
  /** The value that the JSON checks see in the answer, if any. */
  json: unknown;
  findings: Finding[];
}

/** Changes to the written fields that might let the answer pass, the smallest first. */
type Widener = (failing: Failing) => JsonObject[] | Promise<JsonObject[]>;

const MOST_WORDS_SEARCHED = 5000;

const WIDENERS: Partial<Record<Field, Widener>> = {
  equals: ({ turn, answer }) => [{ equals: [...asList(turn.fields.equals), answer.text] }],
  must_include: mustInclude,
  must_not_include: withoutFailingItems,
  must_match: async (failing) => {
    const indexes = await failingItems(failing);
    const caseless = failing.checks.must_match?.map((pattern, index) =>
      indexes.includes(index) ? pattern.replace(/^(\(\?#[^)]+\))?(?:\(\?([ms]+)\))?/, "$1(?i$2)") : pattern,
    );
    return [{ must_match: caseless }, ...(await withoutFailingItems(failing))];
  },
  must_not_match: withoutFailingItems,
  must_cite: withoutFailingItems,
  covers,
  number: ({ checks, answer }) => {
    const stated = numberStatedIn(answer.text, checks);
    const value = isNumber(checks.number) ? checks.number : checks.number?.value;
    if (stated === undefined || value === undefined) return [];
    return [{ number: { value, tolerance: distanceBetween(value, stated) } }];
  },
  grounded: ({ turn, findings }) => {
    const quotes = new Set(findings.flatMap(({ quote }) => quote ?? []));
    return [{ grounded: { allow: [...asList(objectOf(turn.fields.grounded).allow), ...quotes] } }];
  },
  json_schema: ({ checks, json }) => {
    const json_schema = json === undefined ? undefined : widenSchema(checks.json_schema ?? {}, json);
    // The server must go on getting the schema that it got, or the stored answers would be to another request.
    const pinned = checks.response_format === "schema" && { response_format: checks.json_schema };
    return [{ json_schema, ...pinned }];
  },
  json_equals: ({ checks, json }) => {
    if (json === undefined || checks.json_like !== undefined) return [];
    return [{ json_equals: undefined, json_like: widenPattern(asPattern(checks.json_equals), json) }];
  },
  json_like: ({ checks, json }) =>
    json === undefined ? [] : [{ json_like: widenPattern(checks.json_like, json) }],
  expect_call: ({ checks: { expect_call: call = NO_CALL }, answer }) => {
    const expected = typeof call === "string" ? [{ name: call }] : [asCall(call)];
    const expect_calls = widenCalls(call === NO_CALL ? [] : expected, answer.calls, false);
    return [{ expect_call: undefined, expect_calls }];
  },
  expect_calls: ({ checks, answer }) => {
    const expect_calls = widenCalls(checks.expect_calls ?? [], answer.calls, checks.other_calls === "allow");
    return [{ expect_calls }, { call_order: "any" }, { expect_calls, call_order: "any" }];
  },
  max_words: raisedLimit,
  max_sentences: raisedLimit,
  max_lines: raisedLimit,
};

/**
 * The smallest change to the turn's checks that lets the answer pass, or undefined if none does. Each check
 * that fails it is eased as little as its kind allows, and removed only when nothing less will do.
 */
export async function widen(original: CaseTurn, answer: Answer): Promise<JsonObject | undefined> {
  let [turn, changes] = [original, {} as JsonObject];
  const tryEach = async (
    candidates: JsonObject[],
    works = async (_next: CaseTurn): Promise<boolean> => true,
  ): Promise<void> => {
    for (const candidate of candidates.map(withoutUndefinedInside)) {
      const next = turn.with(candidate);
      if (!next || !(await works(next))) continue;
      [turn, changes] = [next, { ...changes, ...candidate }];
      return;
    }
  };
  const codesOf = async (next: CaseTurn): Promise<string[]> => (await next.judge(answer)).failures;

  if ((await codesOf(turn)).includes("invalid_json"))
    await tryEach([{ allow_fence: true }], async (next) => !(await codesOf(next)).includes("invalid_json"));
  for (const field of EXPECTATION_FIELDS) {
    const { checks } = turn;
    const failuresIn = (next: CaseTurn): Promise<Finding[]> =>
      next.failuresOf({ [field]: next.checks[field] }, answer);
    const findings = checks[field] === undefined ? [] : await failuresIn(turn);
    if (findings.length === 0) continue;
    const json = jsonIn(checks, answer.text);
    const candidates = (await WIDENERS[field]?.({ field, turn, checks, answer, json, findings })) ?? [];
    await tryEach(
      [...candidates, { [field]: undefined }],
      async (next) => (await failuresIn(next)).length === 0,
    );
  }

  // The remaining failures come from checks that run without a field, such as those of a command's flags.
  const flags = (await codesOf(turn)).flatMap((code) => /^invented_flag:(.+)/.exec(code)?.[1] ?? []);
  if (flags.length > 0) await tryEach([{ allow_flags: [...asList(turn.fields.allow_flags), ...flags] }]);
  const excused = (await codesOf(turn)).map((code) => [code.split(":", 1)[0], "warn"]);
  if (excused.length > 0)
    await tryEach([{ severity: { ...objectOf(turn.fields.severity), ...Object.fromEntries(excused) } }]);

  const real = Object.entries(changes).filter(([field, value]) => !isSameJson(original.fields[field], value));
  return real.length > 0 && isPassing((await turn.judge(answer)).status)
    ? Object.fromEntries(real)
    : undefined;
}

async function failingItems({ field, turn, checks, answer }: Failing): Promise<number[]> {
  const indexes: number[] = [];
  for (const [index, item] of asList(checks[field]).entries()) {
    const failures = await turn.failuresOf({ [field]: [item], covers_min: undefined }, answer);
    if (failures.length > 0) indexes.push(index);
  }
  return indexes;
}

async function withoutFailingItems(failing: Failing): Promise<JsonObject[]> {
  return [{ [failing.field]: without(failing.turn.fields[failing.field], await failingItems(failing)) }];
}

/** Text that the answer holds in another case or spacing becomes a point of `covers`. */
async function mustInclude(failing: Failing): Promise<JsonObject[]> {
  const { turn, checks, answer } = failing;
  const indexes = await failingItems(failing);
  const points: string[] = [];
  for (const text of checks.must_include?.filter((_, index) => indexes.includes(index)) ?? []) {
    if ((await turn.failuresOf({ covers: [[text]] }, answer)).length === 0) points.push(text);
  }
  const must_include = without(turn.fields.must_include, indexes);
  if (points.length === 0 || checks.covers_min !== undefined) return [{ must_include }];
  return [{ must_include, covers: [...asList(turn.fields.covers), ...points] }, { must_include }];
}

/** A missed point gains the answer's own spelling of it, if there is one. */
async function covers(failing: Failing): Promise<JsonObject[]> {
  const { turn, checks, answer } = failing;
  const { covers: points = [], covers_min } = checks;
  const missed = await failingItems(failing);
  const spellings = new Map(missed.map((index) => [index, closeSpelling(points[index] ?? [], answer.text)]));
  const respelt = asList(turn.fields.covers).map((point, index) => {
    const spelling = spellings.get(index);
    return spelling ? [...asList(point), spelling] : point;
  });
  const lacking = missed.filter((index) => !spellings.get(index));
  if (covers_min !== undefined) return [{ covers: respelt }, { covers_min: points.length - missed.length }];
  return [{ covers: without(respelt, lacking) }, { covers: without(turn.fields.covers, missed) }];
}

/** The run of words in `text` that differs from a wording in at most a quarter of its letters, and in no digit. */
function closeSpelling(wordings: readonly string[], text: string): string | undefined {
  const wordsOf = (phrase: string): string[] => phrase.split(/\s+/, MOST_WORDS_SEARCHED);
  const digitsOf = (phrase: string): string => phrase.replace(/\D/g, "");
  const words = wordsOf(text);
  const close = wordings.flatMap((wording) => {
    const length = wordsOf(wording.trim()).length;
    return words
      .map((_, start) => words.slice(start, start + length).join(" "))
      .filter((run) => run.length <= wording.length * 2)
      .map((run) => run.replace(/^\p{P}+|\p{P}+$/gu, ""))
      .map((run) => ({ run, share: distance(run.toLowerCase(), wording.toLowerCase()) / wording.length }))
      .filter(({ run, share }) => share <= 0.25 && digitsOf(run) === digitsOf(wording));
  });
  return close.sort((a, b) => a.share - b.share)[0]?.run;
}

/** Found by halving, so that the check itself does the counting. */
async function raisedLimit({ field, turn, answer }: Failing): Promise<JsonObject[]> {
  let [low, high] = [1, answer.text.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((await turn.failuresOf({ [field]: middle }, answer)).length > 0) low = middle + 1;
    else high = middle;
  }
  return [{ [field]: low }];
}

/** At the top, undefined removes a field. Further in, a file has no way to say it. */
function withoutUndefinedInside(changes: JsonObject): JsonObject {
  return mapMembers(changes, (value) => (value === undefined ? value : parseExactJson(stringifyJson(value))));
}
