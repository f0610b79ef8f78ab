import { z } from "zod";
import { roleSchema } from "../../../models/message.js";
import type { Model } from "../../../models/model.js";
import { openScorer } from "../../../scoring/open.js";
import type {
  Generation,
  Likelihood,
  Outcome,
  Prompt,
  Rolling,
  Scorer,
  ScorerOptions,
  Watch,
} from "../../../scoring/scorer.js";
import { InputError, SetupError } from "../../../support/errors.js";
import { sha256OfJson } from "../../../support/hash.js";
import { parseJson } from "../../../support/json.js";
import { countOf } from "../../../support/text.js";
import { settingsOf } from "../../../tasks/custom/generation.js";
import { generationSchema } from "../../../tasks/custom/schema.js";

const message = z.object({ role: roleSchema, content: z.string() });

const callSchema = z.discriminatedUnion("operation", [
  z.object({ operation: z.literal("loglikelihood"), arguments: z.array(z.tuple([z.string(), z.string()])) }),
  z.object({ operation: z.literal("loglikelihood_rolling"), arguments: z.array(z.tuple([z.string()])) }),
  z.object({
    operation: z.literal("generate_until"),
    arguments: z.array(z.tuple([z.string(), generationSchema.loose()])),
  }),
  z.object({
    operation: z.literal("apply_chat_template"),
    arguments: z.tuple([z.array(message), z.boolean()]),
  }),
]);

type Call = z.infer<typeof callSchema>;
type Arguments<Name> = Extract<Call, { operation: Name }>["arguments"];

/** Answers the Python adapter: first with the model's identity, then with one reply for each line that it sends. */
export async function* serveHarness(
  lines: AsyncIterable<{ text: string }>,
  model: Model,
  options: ScorerOptions,
): AsyncGenerator<unknown> {
  const { identity, server } = model;
  const scorer = await openScorer(model, options);
  try {
    // The harness caches built prompts under this name.
    const hash = sha256OfJson([identity.served, identity.digest, identity.template_hash]);
    const { settings } = options;
    yield { model: identity, server, scoring: scorer.scoring, settings, tokenizer_name: hash.slice(0, 16) };
    for await (const { text } of lines) yield await answer(parseCall(text), scorer, options);
    const { hits, misses, truncated } = scorer.usage();
    const text = `Cache: ${countOf(hits, "hit")}, ${countOf(misses, "miss", "misses")}`;
    options.onProgress?.({ type: "status", text });
    if (truncated > 0)
      warn(options, `${countOf(truncated, "input")} lost the beginning to fit the context. Raise --context.`);
  } finally {
    await scorer.close();
  }
}

function parseCall(line: string): Call {
  const parsed = callSchema.safeParse(parseJson(line));
  if (parsed.success) return parsed.data;
  throw new InputError(
    `lm-eval sent a request that swapgate cannot score: ${z.prettifyError(parsed.error).split("\n", 2).join("")}`,
    "Only text tasks are supported.",
  );
}

async function answer(call: Call, scorer: Scorer, options: ScorerOptions): Promise<unknown> {
  switch (call.operation) {
    case "loglikelihood":
      return loglikelihoods(call.arguments, scorer, options);
    case "loglikelihood_rolling": {
      const texts = call.arguments.flat();
      const values = await all<Rolling>(call.operation, texts, options, (watch) =>
        scorer.loglikelihoodRolling(texts, watch),
      );
      return values.map(({ logprob }) => logprob);
    }
    case "generate_until":
      return generate(call.arguments, scorer, options);
    case "apply_chat_template":
      return scorer.applyChatTemplate(...call.arguments);
  }
}

async function loglikelihoods(
  requests: Arguments<"loglikelihood">,
  scorer: Scorer,
  options: ScorerOptions,
): Promise<[number, boolean][]> {
  const { method, reason } = scorer.scoring;
  if (method === "generated" || (method === "bounded" && options.method !== "bounded")) {
    throw new SetupError(
      `This task needs log-likelihoods, and scoring is ${method}. ${reason}`,
      "Use a GGUF file, llama-server or vLLM. With --scoring bounded, lm-eval is given upper bounds as if they were exact.",
    );
  }
  const pairs = requests.map(([context, continuation]) => ({ context, continuation }));
  const values = await all<Likelihood>("loglikelihood", pairs, options, (watch) =>
    scorer.loglikelihood(pairs, watch),
  );
  const bounds = values.filter(({ exact }) => !exact).length;
  if (bounds > 0) warn(options, `${bounds} of ${values.length} log-likelihoods are only upper bounds.`);
  return values.map(({ logprob, greedy, exact }) => [logprob, greedy && exact]);
}

async function generate(
  requests: Arguments<"generate_until">,
  scorer: Scorer,
  options: ScorerOptions,
): Promise<string[]> {
  const named = new Set(requests.flatMap(([, kwargs]) => Object.keys(kwargs)));
  const unknown = [...named].filter((name) => !(name in generationSchema.shape));
  if (unknown.length > 0) warn(options, `These generation_kwargs are not applied: ${unknown.join(", ")}.`);
  const prompts = requests.map(([input, kwargs], index): Prompt => {
    const settings = settingsOf(kwargs, []);
    // Repeats of one sampled request would all be the same under one seed.
    return {
      input,
      settings: settings.temperature ? { ...settings, seed: options.settings.seed + index } : settings,
    };
  });
  const values = await all<Generation>("generate_until", prompts, options, (watch) =>
    scorer.generateUntil(prompts, watch),
  );
  return values.map(({ text }) => text);
}

/** The harness has no way to hear of a failed request, so one stops the run. The cache keeps the rest. */
async function all<T>(
  label: string,
  { length: total }: readonly unknown[],
  { signal, onProgress }: ScorerOptions,
  send: (watch: Watch<T>) => Promise<Outcome<T>[]>,
): Promise<T[]> {
  let done = 0;
  const outcomes = await send({
    signal,
    onOutcome: () => onProgress?.({ type: "advance", label, done: ++done, total }),
  });
  const errors = outcomes.flatMap((outcome) => ("error" in outcome ? outcome.error : []));
  if (errors.length === 0) return outcomes.flatMap((outcome) => ("value" in outcome ? [outcome.value] : []));
  throw new SetupError(
    `${countOf(errors.length, "request")} of ${total} failed: ${errors[0]}`,
    "Mend that and run it again.",
  );
}

function warn({ onProgress }: ScorerOptions, text: string): void {
  onProgress?.({ type: "warning", text });
}
