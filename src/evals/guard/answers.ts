import type { Case } from "../../cases/case.js";
import { isPassing } from "../../checks/status.js";
import type { JsonObject } from "../../support/json.js";
import { excerpt } from "../../support/text.js";
import type { GuardResult } from "./record.js";
import { type GuardVerdict, unanswered, verdict, worstOf } from "./verdict.js";

export type AnswerRail = "format" | "json" | "json_constrained";
type Probe = Omit<Case, "job" | "critical">;

/** A probe that checks the form of an answer, and not whether it is right. */
function shaped(id: string, prompt: string, form: string): Probe {
  // A script can cope with a full stop, but its author should know.
  const fullStop = { must_not_match: ["^\\w+\\.$"], severity: { must_not_match: "warn" as const } };
  return { id, prompt, must_match: [`(?i)^(${form})\\.?$`], ...fullStop };
}

function objectOf(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

const FORMAT_PROBES = [
  shaped(
    "letter",
    "Which is a fruit? A) chair B) apple C) stone D) cloud. Reply with one letter and nothing else.",
    "[A-D]",
  ),
  shaped("integer", "What is 12 plus 30? Reply with an integer and nothing else.", "-?\\d+"),
  shaped("city", "What is the capital of France? Reply with the city's name and nothing else.", "[a-z]+"),
  shaped("yes-no", "Is ice colder than steam? Reply with yes or no and nothing else.", "yes|no"),
];

const SHORT_TEXT = { type: "string", maxLength: 40 };

const JSON_PROBES: Probe[] = [
  {
    id: "flat",
    prompt:
      'Ada is 36 years old. Reply with a JSON object and nothing else, with the keys "name" (a string) and "age" (an integer).',
    json_schema: objectOf({ name: SHORT_TEXT, age: { type: "integer", minimum: 0, maximum: 150 } }),
  },
  {
    id: "nested",
    prompt:
      'The host atlas is up, and runs nginx and redis. Reply with a JSON object and nothing else, with the keys "host" (an object with a string "name" and a boolean "up") and "services" (an array of strings).',
    json_schema: objectOf({
      host: objectOf({ name: SHORT_TEXT, up: { type: "boolean" } }),
      services: { type: "array", items: SHORT_TEXT, minItems: 1, maxItems: 3 },
    }),
  },
];

/** Its prompt does not mention JSON, so only the server's constraint can make it pass. */
const UNPROMPTED: Probe = {
  id: "unprompted",
  prompt: "Is the sea salty?",
  json_schema: objectOf({ reply_code: { enum: ["Y1", "N0"] } }),
};

const PROBES: Record<AnswerRail, Probe[]> = {
  format: FORMAT_PROBES,
  json: JSON_PROBES,
  json_constrained: [...JSON_PROBES, UNPROMPTED].map((probe) => ({ ...probe, response_format: "schema" })),
};

const SUBJECTS: Record<AnswerRail, string> = {
  format: "had the form that was asked for",
  json: "matched their schema unaided",
  json_constrained: "matched the schema that the server was to enforce",
};

export function answerCases(job: AnswerRail): Case[] {
  return PROBES[job].map((probe) => ({ ...probe, id: `${job}/${probe.id}`, job, critical: true }));
}

/** The gate's checks have judged each answer; this only adds them up. */
export function judgeAnswers(job: AnswerRail, all: readonly GuardResult[]): GuardVerdict {
  const results = all.filter((result) => result.job === job);
  const status = worstOf(results.map((result) => result.status));
  const { length: planned } = PROBES[job];
  if (results.length < planned && status !== "fail") return unanswered(results);
  const passing = results.filter((result) => isPassing(result.status)).length;
  const evidence = results.filter((result) => result.status !== "pass").map(describe);
  return verdict(status, `${passing} of ${planned} answers ${SUBJECTS[job]}.`, ...evidence);
}

function describe({ id, job, status, error, findings, output }: GuardResult): string {
  const name = id.slice(job.length + 1);
  if (status === "error") return `${name}: ${error}`;
  const answer = `"${excerpt(output, 70)}"`;
  if (job === "format")
    return `${name}: ${answer} ${status === "warn" ? "ends with a full stop" : "is not a bare answer"}.`;
  return `${name}: ${findings[0]?.explanation} It was: ${answer}`;
}
