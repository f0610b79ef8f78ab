import { z } from "zod";
import { isObject } from "../support/json.js";
import { yesOrNo } from "../support/quantities.js";
import { filledText, jsonObject, listOf } from "./fields.js";

export const NO_CALL = "none";
export const DEFAULT_MAX_STEPS = 10;

const definition = {
  name: filledText,
  description: z.string().optional(),
  parameters: jsonObject.optional(),
};

const when = jsonObject.optional().describe("Arguments that the call must have; matchers work here");
const result = z
  .unknown()
  .refine((value) => value !== undefined, "is missing; write what the tool answers")
  .describe("What the tool answers. Text is sent as it is, and anything else as JSON");

export const toolSchema = z.object({
  ...definition,
  results: z.array(z.object({ when, result: z.string() })).optional(),
});

export const writtenToolSchema = z.preprocess(
  withoutWrapper,
  z.strictObject({
    ...definition,
    result: result.optional(),
    results: listOf(z.strictObject({ when, result }))
      .optional()
      .describe("The first whose `when` fits the call is given"),
  }),
);

export const callSchema = z.strictObject({ name: filledText, arguments: jsonObject.optional() });

const namedCall = filledText.transform((name) => ({ name }));

export const callsSchema: z.ZodType<Call[]> = listOf(
  z.union([namedCall, callSchema], "should be a tool's name, or {name, arguments}"),
);

const expectedCallSchema = z.strictObject({
  ...callSchema.partial().shape,
  any_of: callsSchema.optional().describe("One call, which may be any of these"),
  optional: yesOrNo.optional().describe("The model may leave this call out"),
});

/** "none" is read as the empty list. */
export const expectedCallsSchema = listOf<ExpectedCall>(
  z.union([namedCall, expectedCallSchema], "should be a tool's name, {name, arguments} or {any_of: [...]}"),
).overwrite((calls) => (calls.length === 1 && calls[0]?.name === NO_CALL ? [] : calls));

export type Call = z.output<typeof callSchema>;
export type ExpectedCall = z.output<typeof expectedCallSchema>;
export type CaseTool = z.output<typeof toolSchema>;
export type WrittenTool = z.output<typeof writtenToolSchema>;

/** The calls of which any one meets the expectation. */
export function alternativesOf({ name, arguments: given, any_of = [] }: ExpectedCall): Call[] {
  return name === undefined ? any_of : [{ name, arguments: given }];
}

/** Whether the model's calls are answered, so that a turn can have several steps. */
export function hasResults(tools: readonly CaseTool[] = []): boolean {
  return tools.some(({ results }) => results !== undefined);
}

/** OpenAI writes a tool as `{type, function}`. Results may stand beside `function` or in it. */
function withoutWrapper(tool: unknown): unknown {
  if (!isObject(tool) || !isObject(tool.function)) return tool;
  const beside = Object.entries(tool).filter(([key]) => key === "result" || key === "results");
  return { ...tool.function, ...Object.fromEntries(beside) };
}
