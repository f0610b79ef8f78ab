import { z } from "zod";
import { messageOf } from "../../support/errors.js";
import { asCount, asDecimal, asTokens, yesOrNo } from "../../support/quantities.js";
import { pythonRegex } from "../python/regex.js";
import { NEEDS_PYTHON } from "../python/template.js";

/** The metrics of each output type, which are also its defaults. */
export const METRICS = {
  multiple_choice: ["acc", "acc_norm"],
  generate_until: ["exact_match"],
  loglikelihood: ["acc", "perplexity"],
  loglikelihood_rolling: ["word_perplexity", "byte_perplexity", "bits_per_byte"],
} as const;

function supported<const T extends readonly [string, ...string[]]>(names: T): z.ZodType<T[number]> {
  const error = ({ input }: { input: unknown }): string =>
    `${input === undefined ? "is missing" : `"${input}" is not supported`}. Choose from: ${names.join(", ")}. ${NEEDS_PYTHON}`;
  return z.literal(names, { error });
}

const pattern = z.string().transform((source, context) => {
  try {
    return pythonRegex(source);
  } catch (error) {
    const reason = messageOf(error).split(": ").at(-1);
    context.addIssue(`${source} is not a usable pattern (${reason}). ${NEEDS_PYTHON}`);
    return z.NEVER;
  }
});

const oneOrMore = z.union([z.string().transform((one) => [one]), z.array(z.string())]);
const pythonOnly = z.null({ error: `is not supported. ${NEEDS_PYTHON}` }).optional();
const tokenCount = asTokens(z.int().positive());
const unused = z.unknown().optional();

const metric = z.strictObject({
  metric: supported(["acc", ...new Set(Object.values(METRICS).flat().slice(1))]),
  aggregation: supported(["mean", "perplexity", "weighted_perplexity", "bits_per_byte"]).optional(),
  higher_is_better: unused,
  ignore_case: yesOrNo.optional(),
  ignore_punctuation: yesOrNo.optional(),
  ignore_numbers: yesOrNo.optional(),
  regexes_to_ignore: z.array(pattern).nullish(),
});

const filter = z.strictObject({
  function: supported(["regex", "remove_whitespace", "lowercase", "uppercase", "take_first"]),
  regex_pattern: pattern.optional(),
  group_select: z.int().optional(),
  fallback: z.string().optional(),
});

export const generationSchema = z.strictObject({
  until: oneOrMore.optional(),
  max_gen_toks: tokenCount.optional(),
  max_new_tokens: tokenCount.optional(),
  max_tokens: tokenCount.optional(),
  do_sample: yesOrNo.optional(),
  temperature: asDecimal(z.number().min(0)).optional(),
  top_p: asDecimal(z.number().gt(0).max(1)).optional(),
  top_k: asCount(z.int().min(0)).optional(),
});

/** The part of lm-evaluation-harness's task format that needs no Python. */
export const taskFileSchema = z.strictObject({
  task: z.string().regex(/^[\p{L}\p{N}_.-]+$/u, "use letters, digits, dots, dashes and underscores"),
  dataset_path: supported(["json", "csv", "parquet"]),
  dataset_kwargs: z.strictObject({
    data_files: z.union([oneOrMore.transform((train) => ({ train })), z.record(z.string(), oneOrMore)]),
  }),
  test_split: z.string().nullish(),
  validation_split: z.string().nullish(),
  training_split: z.string().nullish(),
  fewshot_split: z.string().nullish(),
  num_fewshot: asCount(z.int().min(0)).default(0),
  fewshot_config: z
    .strictObject({
      sampler: supported(["default", "first_n"]).optional(),
      samples: z.array(z.record(z.string(), z.unknown())).optional(),
    })
    .default({}),
  output_type: supported([
    "generate_until",
    "multiple_choice",
    "loglikelihood",
    "loglikelihood_rolling",
  ]).default("generate_until"),
  description: z.string().default(""),
  doc_to_text: z.string().default(""),
  doc_to_choice: z.union([z.string(), z.array(z.string())]).nullish(),
  doc_to_target: z.union([z.string(), z.int()], { error: "give a field, a template or a number" }),
  target_delimiter: z.string().default(" "),
  fewshot_delimiter: z.string().default("\n\n"),
  generation_kwargs: generationSchema.default({}),
  metric_list: z.array(metric).min(1).optional(),
  filter_list: z
    .array(z.strictObject({ name: z.string(), filter: z.array(filter) }))
    .min(1)
    .optional(),
  repeats: z.literal(1, { error: `only 1 is supported. ${NEEDS_PYTHON}` }).optional(),
  include: pythonOnly,
  group: pythonOnly,
  class: pythonOnly,
  custom_dataset: pythonOnly,
  process_docs: pythonOnly,
  process_results: pythonOnly,
  use_prompt: pythonOnly,
  gen_prefix: pythonOnly,
  dataset_name: unused,
  task_alias: unused,
  tag: unused,
  metadata: unused,
  should_decontaminate: unused,
  doc_to_decontamination_query: unused,
});

export type TaskFile = z.infer<typeof taskFileSchema>;
