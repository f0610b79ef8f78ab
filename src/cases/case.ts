import { z } from "zod";
import { roleSchema } from "../models/message.js";
import { settingsSchema } from "../models/settings.js";
import { isObject } from "../support/json.js";
import { filledText, limitMs, listOf, severities, size, text, textList } from "./fields.js";

const jsonObject = z.record(z.string(), z.unknown());
const documentSchema = z.strictObject({ name: filledText, text });
const toolSchema = z.strictObject({
  name: filledText,
  description: z.string().optional(),
  parameters: jsonObject.optional(),
});
const callSchema = z.strictObject({ name: filledText, arguments: jsonObject.optional() });
const examples = listOf(
  z.union([text, z.strictObject({ call: callSchema })], "should be text, or {call: {name}}"),
);

/** The context is the same for a whole run, because changing it makes a server load the model again. */
export const requestSettingsSchema = settingsSchema.omit({ context: true }).partial();

const messagesSchema = z.array(z.strictObject({ role: roleSchema, content: text }));

/** What decides the request. */
const sent = z.object({
  prompt: filledText.describe("Sent exactly as written"),
  system: filledText.describe("A system prompt"),
  messages: messagesSchema.describe("A conversation; `prompt`, if there is one, follows it"),
  documents: z.array(documentSchema),
  settings: requestSettingsSchema,
  response_format: z
    .union([z.enum(["json", "schema"]), jsonObject], 'should be "json", "schema" or a JSON Schema')
    .describe(
      'Has the server constrain its output: to JSON, to a given schema, or ("schema") to `json_schema`',
    ),
  tools: listOf(z.preprocess((tool) => (isObject(tool) && tool.function) || tool, toolSchema)),
});

/** What a check reads. */
const expected = z.object({
  must_include: textList.describe("Case-sensitive substrings"),
  must_not_include: textList,
  equals: textList.describe("The whole trimmed answer is one of these"),
  must_match: textList.describe("Regular expressions; start one with (?i) to ignore case"),
  must_not_match: textList,
  covers: listOf(textList).describe("Key points, each a wording or a list of wordings"),
  number: z
    .union([z.number(), z.strictObject({ value: z.number(), tolerance: z.number().min(0).optional() })], {
      error: "should be a number, or {value, tolerance}",
    })
    .describe("The last number in the answer"),
  grounded: z
    .union([z.boolean(), z.strictObject({ allow: textList })], "should be true, or {allow: [...]}")
    .describe("Numbers, dates, URLs and e-mail addresses must come from the prompt or the documents"),
  json_schema: jsonObject,
  json_equals: z.json().describe("Values that the answer's JSON must hold; further keys are allowed"),
  must_cite: textList.describe("Names of the documents that hold the answer"),
  must_abstain: z.boolean().describe("The documents do not answer the question"),
  expect_call: z.union([filledText, callSchema], 'should be a tool\'s name, {name, arguments} or "none"'),
  max_words: z.int().positive(),
  max_sentences: z.int().positive(),
  max_lines: z.int().positive(),
  checks: z
    .union([jsonObject, textList.transform((names) => Object.fromEntries(names.map((name) => [name, true])))])
    .describe("Your own checks, by their name in swapgate.yaml, with their options"),
});

/** What adjusts the checks. A job's entry in swapgate.yaml can give most of these too. */
const adjustments = z.object({
  limit_ms: limitMs.describe("Longest acceptable total time"),
  max_memory: size.describe("Ceiling on resident memory, such as 20G"),
  covers_min: z.int().positive().describe("How many of `covers` are enough"),
  allow_fence: z.boolean().describe("Accepts JSON inside a code fence"),
  allow_flags: textList.describe('Flags to accept, such as "tar --zstd"'),
  severity: severities,
});

const optionalFields = {
  kind: filledText.optional().describe("command, extract, retrieval, summary, or a word of your own"),
  ...sent.partial().shape,
  ...expected.partial().shape,
  ...adjustments.partial().shape,
  review: z.boolean().optional().describe("Offer this case in `swapgate review`"),
  meta: z.unknown().optional().describe("Free-form notes"),
};

/** A case as people write it. */
export const writtenCaseSchema = z.strictObject({
  id: filledText,
  job: filledText.optional(),
  critical: z.boolean().optional().describe("Whether failing it alone blocks the job; true by default"),
  ...optionalFields,
  documents: listOf(
    z.union([filledText, documentSchema], "should be a file's path or {name, text}"),
  ).optional(),
  good: examples.optional().describe("Answers that must pass; `swapgate validate` tries them"),
  bad: examples.optional().describe("Answers that must fail"),
});

/** A case as it is run and recorded: documents read, and its job's limits filled in. */
export const caseSchema = z.object({
  id: z.string(),
  job: z.string(),
  critical: z.boolean(),
  ...optionalFields,
});

export type WrittenCase = z.output<typeof writtenCaseSchema>;
export type Case = z.output<typeof caseSchema>;
export type Example = z.output<typeof examples>[number];

export const SENT_FIELDS = sent.keyof().options;
export const EXPECTATION_FIELDS = expected.keyof().options;

export function readsJson({ json_schema, json_equals, response_format }: Case): boolean {
  return [json_schema, json_equals, response_format].some((field) => field !== undefined);
}

export const JOB_OF_KIND = new Map([
  ["command", "command_help"],
  ["extract", "extraction"],
  ["retrieval", "local_qa"],
  ["summary", "summaries"],
]);
