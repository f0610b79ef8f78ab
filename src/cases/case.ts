import { z } from "zod";
import { isObject, withRoundedNumbers } from "../support/json.js";
import { yesOrNo } from "../support/quantities.js";
import { adjustments, expected } from "./check-fields.js";
import { filledText, jsonObject, listOf, text } from "./fields.js";
import { turnSchema, writtenTurnSchema } from "./history.js";
import { imagePaths, imageSchema } from "./images.js";
import { layoutSchema } from "./layout.js";
import { callSchema, callsSchema, toolSchema, writtenToolSchema } from "./tools.js";
import { requestSettingsSchema } from "./written-settings.js";

const documentSchema = z.strictObject({ name: filledText, text });

const exampleSchema = z.strictObject({
  call: callSchema.optional(),
  calls: callsSchema.optional(),
  answer: text.optional(),
});
const examples = listOf(z.union([text, exampleSchema], "should be text, or {calls: [...], answer}"));

const exampleFields = {
  good: examples.optional().describe("Answers that must pass; `swapgate validate` tries them"),
  bad: examples.optional().describe("Answers that must fail"),
};

const kind = filledText.optional().describe("command, extract, retrieval, summary, or a word of your own");
const checkFields = { ...expected.partial().shape, ...adjustments.partial().shape };

/** A user's turn after the model's own answer, with the checks for the reply to it. */
const followUpSchema = z.object({
  prompt: filledText,
  images: z.array(imageSchema).optional(),
  kind,
  ...checkFields,
});

/** What decides the requests. */
const sent = z.object({
  prompt: filledText.describe("Sent exactly as written, unless the case has `vars`"),
  system: filledText.describe("A system prompt"),
  messages: z.array(turnSchema),
  images: z.array(imageSchema),
  documents: z.array(documentSchema),
  documents_layout: layoutSchema,
  settings: z.preprocess(withRoundedNumbers, requestSettingsSchema),
  response_format: z
    .union([z.enum(["json", "schema"]), jsonObject], 'should be "json", "schema" or a JSON Schema')
    .describe(
      'Has the server constrain its output: to JSON, to a given schema, or ("schema") to `json_schema`',
    ),
  tools: z.array(toolSchema),
});

const citeBy = z.enum(["name", "number", "none"]).optional().describe("How an answer cites its documents");

const optionalFields = {
  kind,
  ...sent.partial().shape,
  ...checkFields,
  cite_by: citeBy,
  follow_ups: z.array(followUpSchema).optional(),
  suggested: z
    .strictObject({ ...checkFields, cite_by: citeBy })
    .optional()
    .describe("Proposed checks. They decide nothing until they are moved up into the case"),
  review: yesOrNo.optional().describe("Offer this case in `swapgate review`"),
  meta: z.unknown().optional().describe("Free-form notes"),
};

const varSchema = z.union(
  [text, z.boolean().transform(String), z.null()],
  "should be text. Put quotes around a list or an object, in the form that the model is to see",
);

/** A case as people write it. */
export const writtenCaseSchema = z.strictObject({
  id: filledText,
  job: filledText.optional(),
  critical: yesOrNo.optional().describe("Whether failing it alone blocks the job; true by default"),
  ...optionalFields,
  prompt_file: filledText.optional().describe("A file that holds the prompt"),
  system_file: filledText.optional().describe("A file that holds the system prompt"),
  vars: z
    .record(z.string(), varSchema, "should be names with their values, such as {city: Oslo}")
    .optional()
    .describe("Values for each {{name}} in the system prompt, the prompt, the messages and the follow-ups"),
  messages: z
    .array(writtenTurnSchema)
    .optional()
    .describe("A conversation; `prompt`, if there is one, follows it"),
  images: imagePaths.optional(),
  documents: listOf(
    z.union([filledText, documentSchema], "should be a file's path or {name, text}"),
  ).optional(),
  tools: listOf(writtenToolSchema).optional(),
  follow_ups: listOf(
    z.strictObject(
      { ...followUpSchema.shape, images: imagePaths.optional(), ...exampleFields },
      { error: ({ code }) => (code === "invalid_type" ? "should be {prompt}, with its checks" : undefined) },
    ),
  )
    .optional()
    .describe("Further turns of the user, each with its own checks"),
  ...exampleFields,
});

/** A case as it is run and recorded: its files read, its variables and its job's limits filled in. */
export const caseSchema = z.object({
  id: z.string(),
  job: z.string(),
  critical: z.boolean(),
  ...optionalFields,
});

export type WrittenCase = z.output<typeof writtenCaseSchema>;
export type Case = z.output<typeof caseSchema>;
export type FollowUp = z.output<typeof followUpSchema>;
export type Example = z.output<typeof examples>[number];

export const SENT_FIELDS = sent.keyof().options;

/** Exports write null for an empty field. Beside tools, a null `expect_call` could also mean "none", so it is refused. */
export function withoutNulls(value: unknown): unknown {
  if (!isObject(value)) return value;
  const kept = ([field, item]: [string, unknown]): boolean =>
    item !== null ||
    (/^expect_calls?$/.test(field) && Boolean(value.tools)) ||
    !(field in writtenCaseSchema.shape);
  return Object.fromEntries(Object.entries(value).filter(kept));
}

export function readsJson({ json_schema, json_equals, json_like, response_format }: Case): boolean {
  return [json_schema, json_equals, json_like, response_format].some((field) => field !== undefined);
}

export const JOB_OF_KIND = new Map([
  ["command", "command_help"],
  ["extract", "extraction"],
  ["retrieval", "local_qa"],
  ["summary", "summaries"],
]);
