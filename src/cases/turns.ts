import { defined } from "../support/collections.js";
import { type Case, SENT_FIELDS } from "./case.js";
import type { Turn } from "./history.js";
import type { CaseImage } from "./images.js";
import { formatOf } from "./request.js";
import { hasResults } from "./tools.js";

/** What a follow-up takes from its case, unless it has its own. Every other check is for one turn. */
const INHERITED = [
  ...["id", "job", "critical", "meta", ...SENT_FIELDS],
  ...["limit_ms", "max_memory", "severity", "locale", "allow_flags", "allow_fence"],
  ...["max_steps", "call_order", "other_calls"],
];

/** Whether the case can take more than one request. */
export function isConversation({ tools, follow_ups = [] }: Case): boolean {
  return hasResults(tools) || follow_ups.length > 0;
}

export function turnCount({ follow_ups = [] }: Case): number {
  return 1 + follow_ups.length;
}

/**
 * The case as the checks of one turn see it; the first turn is 1. `results` are what the tools have answered
 * so far. They and the user's turns count as sources, and the model's own earlier words do not.
 */
export function caseOfTurn(testCase: Case, turn: number, results: readonly string[] = []): Case {
  const { follow_ups = [], prompt = "", messages = [], severity, cite_by } = testCase;
  const given = results.map((content): Turn => ({ role: "tool", content }));
  const followUp = follow_ups[turn - 2];
  if (!followUp) return given.length > 0 ? { ...testCase, messages: [...messages, ...given] } : testCase;

  const asked = [prompt, ...follow_ups.slice(0, turn - 2).map((earlier) => earlier.prompt)];
  return {
    ...only(testCase, INHERITED),
    images: undefined,
    ...followUp,
    messages: [...messages, ...asked.map((content): Turn => ({ role: "user", content })), ...given],
    response_format: formatOf(testCase),
    severity: { ...severity, ...followUp.severity },
    // A follow-up such as "Make that shorter" needs a citation only if it has `must_cite`.
    cite_by: followUp.must_cite ? cite_by : "none",
  };
}

/** What a case sends, without any check or time limit. */
export function withoutChecks(testCase: Case): Case {
  const { follow_ups, response_format, json_schema } = testCase;
  return {
    ...only(testCase, [...SENT_FIELDS, "cite_by", "max_steps"]),
    ...defined({
      json_schema: response_format === "schema" ? json_schema : undefined,
      follow_ups: follow_ups?.map(({ prompt, images, max_steps }) => ({
        prompt,
        ...defined({ images, max_steps }),
      })),
    }),
  };
}

export function imagesOf({ messages = [], images = [], follow_ups = [] }: Case): CaseImage[] {
  return [...messages, { images }, ...follow_ups].flatMap((turn) => turn.images ?? []);
}

function only(testCase: Case, fields: readonly string[]): Case {
  const { id, job, critical } = testCase;
  const kept = Object.entries(testCase).filter(([field]) => fields.includes(field));
  return { id, job, critical, ...Object.fromEntries(kept) };
}
