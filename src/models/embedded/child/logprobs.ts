// The only file that reaches into node-llama-cpp. Its public way to read a given token's probability
// builds a Map of the whole vocabulary at every position, which takes longer than the model itself.
import type { LlamaContextSequence, Token } from "node-llama-cpp";

export interface Query {
  /** The tokens whose log-probabilities are wanted. */
  targets: readonly Token[];
  /** How many of the likeliest tokens to add. */
  likeliest: number;
}

/** Log-probabilities, likeliest first. A token that is missing has none that is finite. */
export type Distribution = Map<Token, number>;

interface Sampler {
  applyConfig(config: Record<string, unknown>): void;
  dispose(): void;
}

interface Internals {
  _decodeTokens(
    tokens: Token[],
    wanted: boolean[],
    priority: undefined,
    meter: unknown,
    shift: unknown,
    onLogits: (row: number) => number,
  ): Promise<number[]>;
  _contextShift: unknown;
  model: { _model: unknown; _llama: { _bindings: { AddonSampler: new (model: unknown) => Sampler } } };
  context: {
    _ctx: {
      sampleToken(
        row: number,
        sampler: Sampler,
        list: boolean,
        confidence: boolean,
      ): Promise<[Token, number[]?, number?]>;
    };
  };
}

/** The binding sums in float32 from the largest term down, so smaller ones than this never count. */
const NEGLIGIBLE = 2 ** -24;
/** More than any gap between two logits, so that raised tokens head the list. */
const BOOST = 256;
/** Keeps the probabilities of tokens that were not raised within float32. A power of two divides exactly. */
const TEMPERATURE = 16;
/** The size of Node's thread pool, in which the samplers run. */
const MOST_LANES = 4;

/** Evaluates at most one batch of tokens, and answers the query about what follows each that has one. */
export async function evaluate(
  sequence: LlamaContextSequence,
  steps: readonly { token: Token; query?: Query }[],
): Promise<Distribution[]> {
  const hook = sequence as unknown as Internals;
  const rows = await hook._decodeTokens(
    steps.map(({ token }) => token),
    steps.map(({ query }) => query !== undefined),
    undefined,
    sequence.tokenMeter,
    hook._contextShift,
    (row) => row,
  );
  const asked = steps.flatMap(({ query }, index) => (query ? [{ query, row: rows[index] as number }] : []));
  const answers: Distribution[] = [];
  const work = async (queue: Iterable<[number, (typeof asked)[number]]>): Promise<void> => {
    for (const [index, { query, row }] of queue) answers[index] = await read(hook, row, query);
  };
  // The first read makes llama.cpp put its outputs in order. Only after it are reads safe side by side.
  const entries = [...asked.entries()];
  await work(entries.slice(0, 1));
  const rest = entries.slice(1).values();
  await Promise.all(
    Array.from({ length: Math.min(sequence.context.idealThreads, MOST_LANES) }, () => work(rest)),
  );
  return answers;
}

/** One token's probability fixes the scale, and a short list gives the others' ratios to it. */
async function read(hook: Internals, row: number, { targets, likeliest }: Query): Promise<Distribution> {
  const [anchor, , probability = Number.NaN] = await sample(hook, row, false, {
    temperature: 1,
    minP: NEGLIGIBLE,
    seed: 0,
  });
  if (!(probability > 0)) return new Map();
  const raised = new Set([anchor, ...targets]);
  const [, list = []] = await sample(hook, row, true, {
    temperature: TEMPERATURE,
    topK: raised.size + likeliest,
    tokenBiasKeys: Uint32Array.from(raised),
    tokenBiasValues: new Float32Array(raised.size).fill(BOOST),
  });
  const logits = new Map<Token, number>();
  for (let i = 0; i < list.length; i += 2) {
    const token = list[i] as Token;
    logits.set(token, TEMPERATURE * Math.log(list[i + 1] ?? 0) - (raised.has(token) ? BOOST : 0));
  }
  const shift = Math.log(probability) - (logits.get(anchor) ?? Number.NaN);
  return new Map(
    [...logits].sort((a, b) => b[1] - a[1]).map(([token, logit]) => [token, Math.min(0, logit + shift)]),
  );
}

async function sample(
  hook: Internals,
  row: number,
  list: boolean,
  config: Record<string, unknown>,
): Promise<[Token, number[]?, number?]> {
  const sampler = new hook.model._llama._bindings.AddonSampler(hook.model._model);
  try {
    sampler.applyConfig(config);
    return await hook.context._ctx.sampleToken(row, sampler, list, !list);
  } finally {
    sampler.dispose();
  }
}
