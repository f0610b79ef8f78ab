import { z } from "zod";
import { InputError } from "../support/errors.js";
import { isObject, isSameJson, type JsonObject, objectOf } from "../support/json.js";
import { excerpt } from "../support/text.js";
import type { Answer, Label } from "./answers.js";
import { asList, type CheckItem, checksIn, withChanges, without } from "./fields.js";
import type { CaseTurn } from "./turn.js";
import { widen } from "./widen.js";

const NO_WORDS = "Select words in an answer, or type them.";
const words = z.string(NO_WORDS).trim().min(1, NO_WORDS);
const item = { field: z.string(), index: z.int().optional() };

export const decisionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.enum(["keep", "drop"]) }),
  z.object({ type: z.literal("move"), text: z.string().trim().min(1, "Type the name of a job.") }),
  z.object({ type: z.literal("critical"), critical: z.boolean() }),
  z.object({ type: z.enum(["accept", "dismiss", "remove"]), ...item }),
  z.object({ type: z.enum(["require", "forbid"]), text: words }),
  z.object({ type: z.literal("reword"), index: z.int(), text: words }),
  z.object({ type: z.literal("label"), answer: z.string(), label: z.enum(["good", "bad"]).nullable() }),
  z.object({ type: z.literal("widen"), answer: z.string() }),
]);

export type Decision = z.input<typeof decisionSchema>;

export interface Outcome {
  /** Undefined when the case is dropped. */
  fields: JsonObject | undefined;
  /** What was done, for the page and for undoing it. */
  summary: string;
}

export function isKept({ meta }: JsonObject): boolean {
  return objectOf(meta).curated === true;
}

/** What a decision makes of a case's fields. Nothing is saved here. */
export async function outcomeOf(decision: z.output<typeof decisionSchema>, turn: CaseTurn): Promise<Outcome> {
  const { fields, testCase } = turn.filed;
  const id = excerpt(testCase.id, 40);
  const inTurn = (changes: JsonObject, summary: string): Outcome => ({
    fields: turn.changed({
      ...changes,
      ...withoutHeldSuggestions(withChanges(turn.fields, changes), changes),
    }),
    summary,
  });
  const quoted = "text" in decision ? `"${excerpt(decision.text, 40)}"` : "";
  switch (decision.type) {
    case "keep": {
      const meta = isObject(fields.meta) ? fields.meta : withChanges({}, { note: fields.meta ?? undefined });
      return { fields: { ...fields, meta: { ...meta, curated: true } }, summary: `Kept ${id}` };
    }
    case "drop":
      return { fields: undefined, summary: `Dropped ${id}` };
    case "move":
      return { fields: { ...fields, job: decision.text }, summary: `Moved ${id} to ${quoted}` };
    case "critical": {
      const { critical } = decision;
      return { fields: { ...fields, critical }, summary: `Made ${id} ${critical ? "" : "not "}critical` };
    }
    case "accept":
      return inTurn(accepted(turn.fields, decision), `Accepted ${decision.field}`);
    case "dismiss":
      return inTurn(dismissed(turn.fields, decision), `Dismissed ${decision.field}`);
    case "remove":
      return inTurn(removal(turn.fields, decision), `Removed ${decision.field}`);
    case "require": {
      const field = await fieldToRequire(turn, decision.text);
      return inTurn(added(turn.fields, field, decision.text), `Required ${quoted}`);
    }
    case "forbid":
      return inTurn(added(turn.fields, "must_not_include", decision.text), `Forbade ${quoted}`);
    case "reword": {
      const { value } = itemAt(turn.fields, { field: "covers", index: decision.index });
      const covers = asList(turn.fields.covers).with(decision.index, [...asList(value), decision.text]);
      return inTurn({ covers }, `Added the wording ${quoted}`);
    }
    case "label": {
      const { label } = decision;
      const summary = label ? `Stored a ${label} sample` : "Removed the sample";
      return inTurn(labelled(turn.fields, turn.answer(decision.answer), label), summary);
    }
    case "widen": {
      const changes = await widen(turn, turn.answer(decision.answer));
      if (!changes) throw new InputError("No change of the checks lets this answer pass.");
      return inTurn(changes, `Widened ${Object.keys(changes).join(", ")}`);
    }
  }
}

type ItemPlace = Omit<CheckItem, "value">;

/** An item joins the case's list of its name. Any other suggestion replaces the case's field. */
export function accepted(fields: JsonObject, place: ItemPlace): JsonObject {
  const { field, index, value } = itemAt(objectOf(fields.suggested), place);
  return {
    ...(index === undefined ? { [field]: value } : added(fields, field, value)),
    ...dismissed(fields, place),
  };
}

/** Takes out of `suggested` what the changed fields now hold. */
function withoutHeldSuggestions(fields: JsonObject, changes: JsonObject): JsonObject {
  const checks = checksIn(fields).filter(({ field }) => field in changes);
  const held = checksIn(objectOf(fields.suggested)).filter(({ field, value }) =>
    checks.some((check) => check.field === field && isSameJson(check.value, value)),
  );
  let rest: JsonObject = {};
  // From the end, so that removing an item does not move those that are still to go.
  for (const item of held.reverse()) rest = dismissed(withChanges(fields, rest), item);
  return rest;
}

function dismissed(fields: JsonObject, place: ItemPlace): JsonObject {
  const suggested = objectOf(fields.suggested);
  const rest = withChanges(suggested, removal(suggested, place));
  return { suggested: Object.keys(rest).length > 0 ? rest : undefined };
}

function removal(fields: JsonObject, place: ItemPlace): JsonObject {
  const { field, index } = itemAt(fields, place);
  return { [field]: index === undefined ? undefined : without(fields[field], [index]) };
}

function added(fields: JsonObject, field: string, value: unknown): JsonObject {
  const list = asList(fields[field]);
  return list.some((known) => isSameJson(known, value)) ? {} : { [field]: [...list, value] };
}

function itemAt(fields: JsonObject, { field, index }: ItemPlace): CheckItem {
  const found = checksIn(fields).find((each) => each.field === field && each.index === index);
  if (!found) throw new InputError(`The case has no such ${field}.`);
  return found;
}

/** `covers` forgives case and spacing, but misses a part of a word, and under `covers_min` a new point is not required. */
async function fieldToRequire(turn: CaseTurn, text: string): Promise<string> {
  if (turn.checks.covers_min !== undefined) return "must_include";
  for (const answer of turn.answers.filter((each) => each.text.includes(text))) {
    if ((await turn.failuresOf({ covers: [[text]] }, answer)).length > 0) return "must_include";
  }
  return "covers";
}

function labelled(fields: JsonObject, answer: Answer, label: Label | null): JsonObject {
  if (label && !answer.calls.every((call) => isObject(call.arguments))) {
    throw new InputError("A call whose arguments are no JSON object cannot be a sample. It always fails.");
  }
  const changes = (["good", "bad"] as const).flatMap((field) => {
    const places = answer.samples.filter((sample) => sample.label === field).map(({ index }) => index);
    if (field === label)
      return places.length > 0 ? [] : [[field, [...asList(fields[field]), answer.example]]];
    return places.length > 0 ? [[field, without(fields[field], places)]] : [];
  });
  return Object.fromEntries(changes);
}
