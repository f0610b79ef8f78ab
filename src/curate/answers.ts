import { z } from "zod";
import { type Example, writtenCaseSchema } from "../cases/case.js";
import { promptHash } from "../cases/hashes.js";
import type { ToolCall } from "../models/message.js";
import { type CaseResult, repliesByTurn } from "../runner/result.js";
import { groupBy } from "../support/collections.js";
import { sha256OfJson } from "../support/hash.js";
import { objectOf } from "../support/json.js";
import type { FiledCase } from "./case-file.js";
import { asList, fieldsOfTurn } from "./fields.js";

export type Label = "good" | "bad";

/** One answer to a case, however many places hold it. */
export interface Answer {
  key: string;
  text: string;
  calls: ToolCall[];
  /** The answer as it is written under `good` or `bad`. */
  example: Example;
  /** Who gave it. */
  sources: string[];
  /** Where it stands among the case's samples. */
  samples: { label: Label; index: number }[];
}

/** A result, with the name of its run. */
export interface RunAnswer {
  run: string;
  result: CaseResult;
}

/** As `import` writes it under `meta.answers`. */
const storedSchema = z.object({
  answer: z.coerce.string().default(""),
  calls: z.array(z.object({ name: z.string(), arguments: z.unknown().default({}) })).default([]),
  model: z.string().default("stored answer"),
  rating: z.string().optional(),
});

/** Stored answers, then the models', then other samples. Calling one right or wrong does not move it. */
export function answersTo(
  { fields, testCase }: FiledCase,
  turn: number,
  runs: readonly RunAnswer[],
): Answer[] {
  const stored = asList(turn === 1 ? objectOf(fields.meta).answers : undefined).flatMap((value) => {
    const { data } = storedSchema.safeParse(value);
    if (!data) return [];
    const source = data.rating ? `${data.model}, rated ${data.rating}` : data.model;
    return answerOf(data.answer || undefined, data.calls, [source]);
  });
  const asked = runs.length > 0 ? promptHash(testCase) : "";
  const measured = runs.flatMap(({ run, result }) => {
    const replies =
      result.prompt_hash === asked && result.finish_reason !== null ? repliesByTurn(result) : [];
    const reply = replies[turn - 1];
    if (!reply) return [];
    const isWhole = ["stop", "tool_calls"].includes(String(reply.finish_reason));
    const source = isWhole ? run : `${run}, cut off`;
    return answerOf(reply.output || (result.steps && ""), reply.tool_calls, [source]);
  });
  const samples = (["good", "bad"] as const).flatMap((label) => {
    const written = writtenCaseSchema.shape[label].parse(asList(fieldsOfTurn(fields, turn)[label])) ?? [];
    return written.map((example, index) => ({ ...fromExample(example), samples: [{ label, index }] }));
  });
  return [...groupBy([...stored, ...measured, ...samples], ({ key }) => key).values()].map((same) => ({
    ...(same[0] as Answer),
    sources: [...new Set(same.flatMap(({ sources }) => sources))],
    samples: same.flatMap((answer) => answer.samples),
  }));
}

export function hasLabel({ samples }: Answer, label: Label): boolean {
  return samples.some((sample) => sample.label === label);
}

function fromExample(example: Example): Answer {
  if (typeof example === "string") return answerOf(example, [], []);
  const calls = [example.call ?? [], example.calls ?? []].flat().map((call) => ({ arguments: {}, ...call }));
  return answerOf(example.answer, calls, []);
}

/** Without `output`, calls say nothing about the reply that follows them. */
function answerOf(output: string | undefined, made: readonly ToolCall[], sources: string[]): Answer {
  const text = output?.trim() ?? "";
  const calls = made.map((call) => ({ name: call.name, arguments: call.arguments }));
  const example =
    calls.length === 0 ? text : ({ calls, ...(output !== undefined && { answer: text }) } as Example);
  return { key: sha256OfJson(example).slice(0, 16), text, calls, example, sources, samples: [] };
}
