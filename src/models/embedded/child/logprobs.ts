// The only file that reaches into node-llama-cpp. Its public way to read a given token's probability
// builds a Map of the whole vocabulary at every position, which takes longer than the model itself.
import type { LlamaContextSequence, Token } from "node-llama-cpp";
import type { NextTokens } from "../protocol.js";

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
/** Tokens this much less likely than the likeliest are not listed, as in llama-perplexity's files. */
const LEAST_LISTED = Math.exp(-16);
/** The size of Node's thread pool, in which the samplers run. */
const MOST_LANES = 4;

/** Making a sampler costs more than using it, so each lane keeps its two. */
interface Lane {
  scale: Sampler;
  list: Sampler;
}

const lanesOf = new WeakMap<Internals, Lane[]>();

interface Step<Q> {
  token: Token;
  query?: Q;
}

/** Evaluates at most one batch of tokens, and answers the query about what follows each that has one. */
export function evaluate(
  sequence: LlamaContextSequence,
  steps: readonly Step<Query>[],
): Promise<Distribution[]> {
  return decode(sequence, steps, readFew);
}

/** Like `evaluate`, for thousands of tokens at each step: the `targets`, or else all that are not negligible. */
export function evaluateWhole(
  sequence: LlamaContextSequence,
  steps: readonly Step<{ targets?: Uint32Array }>[],
): Promise<NextTokens[]> {
  const byToken = new Float32Array(sequence.model.fileInfo.metadata.tokenizer.ggml.tokens.length);
  const spread = ({ tokens, logprobs }: NextTokens, shift = 0): void => {
    for (let i = 0; i < tokens.length; i += 1) byToken[tokens[i] ?? 0] = (logprobs[i] ?? Number.NaN) + shift;
  };

  return decode(sequence, steps, async (internals, lane, row, { targets }) => {
    const own = await readListed(internals, lane, row);
    if (!targets) return own;
    // The lanes share `byToken`, so it is filled again after each wait.
    byToken.fill(Number.NaN);
    spread(own);
    const raised = [own.likeliest];
    for (const token of targets) if (Number.isNaN(byToken[token])) raised.push(token);
    if (raised.length > 1) {
      const others = asLogs(await readRaised(internals, lane, row, Uint32Array.from(raised), 0), TEMPERATURE);
      byToken.fill(Number.NaN);
      spread(others, (own.logprobs[0] ?? Number.NaN) - (others.logprobs[0] ?? Number.NaN));
      spread(own);
    }
    const logprobs = new Float32Array(targets.length);
    for (let i = 0; i < targets.length; i += 1) logprobs[i] = byToken[targets[i] ?? 0] ?? Number.NaN;
    return { likeliest: own.likeliest, tokens: targets, logprobs };
  });
}

async function decode<Q, Answer>(
  sequence: LlamaContextSequence,
  steps: readonly Step<Q>[],
  read: (internals: Internals, lane: Lane, row: number, query: Q) => Promise<Answer>,
): Promise<Answer[]> {
  const internals = sequence as unknown as Internals;
  const lanes =
    lanesOf.get(internals) ?? openLanes(internals, Math.min(sequence.context.idealThreads, MOST_LANES));
  const rows = await internals._decodeTokens(
    steps.map(({ token }) => token),
    steps.map(({ query }) => query !== undefined),
    undefined,
    sequence.tokenMeter,
    internals._contextShift,
    (row) => row,
  );
  const asked = steps.flatMap(({ query }, index) => (query ? [{ query, row: rows[index] as number }] : []));
  const answers: Answer[] = [];

  async function readAll(entries: [number, (typeof asked)[number]][]): Promise<void> {
    const queue = entries.values();
    const drain = async (lane: Lane): Promise<void> => {
      for (const [index, { query, row }] of queue) answers[index] = await read(internals, lane, row, query);
    };
    await Promise.all(lanes.map(drain));
  }

  // The first read makes llama.cpp put its outputs in order. Only after it are reads safe side by side.
  await readAll([...asked.entries()].slice(0, 1));
  await readAll([...asked.entries()].slice(1));
  return answers;
}

function openLanes(internals: Internals, count: number): Lane[] {
  const { _llama, _model } = internals.model;
  const sampler = (): Sampler => new _llama._bindings.AddonSampler(_model);
  const lanes = Array.from({ length: count }, () => ({ scale: sampler(), list: sampler() }));
  lanesOf.set(internals, lanes);
  return lanes;
}

/** The probability of one sampled token fixes the scale, and a short list gives the others' ratios to it. */
async function readFew(internals: Internals, lane: Lane, row: number, query: Query): Promise<Distribution> {
  const { context } = internals;
  // Changing the seed restarts the generator, so the last digits do not depend on earlier reads.
  for (const seed of [1, 0]) lane.scale.applyConfig({ temperature: 1, minP: NEGLIGIBLE, seed });
  const [anchor, , probability = Number.NaN] = await context._ctx.sampleToken(row, lane.scale, false, true);
  if (!(probability > 0)) return new Map();

  const raised = new Set([anchor, ...query.targets]);
  const list = await readRaised(internals, lane, row, Uint32Array.from(raised), query.likeliest);
  const logits = new Map<Token, number>();
  for (let i = 0; i < list.length; i += 2) {
    const token = list[i] as Token;
    logits.set(token, TEMPERATURE * Math.log(list[i + 1] ?? 0) - (raised.has(token) ? BOOST : 0));
  }
  const shift = Math.log(probability) - (logits.get(anchor) ?? Number.NaN);
  const likeliestFirst = [...logits].sort((a, b) => b[1] - a[1]);
  return new Map(likeliestFirst.map(([token, logit]) => [token, Math.min(0, logit + shift)]));
}

/** Every token that is not far less likely than the likeliest. */
async function readListed({ context }: Internals, lane: Lane, row: number): Promise<NextTokens> {
  lane.scale.applyConfig({ temperature: 1, minP: LEAST_LISTED, seed: 0 });
  const [, list = []] = await context._ctx.sampleToken(row, lane.scale, true, false);
  return asLogs(list, 1);
}

/** The `raised` tokens and the `likeliest` others, each followed by its probability at `TEMPERATURE`. */
async function readRaised(
  { context }: Internals,
  lane: Lane,
  row: number,
  raised: Uint32Array,
  likeliest: number,
): Promise<number[]> {
  lane.list.applyConfig({
    temperature: TEMPERATURE,
    topK: raised.length + likeliest,
    tokenBiasKeys: raised,
    tokenBiasValues: new Float32Array(raised.length).fill(BOOST),
  });
  const [, list = []] = await context._ctx.sampleToken(row, lane.list, true, false);
  return list;
}

/** Normalizes a list again in float64, since the binding's own sum errs by up to 3e-4. */
function asLogs(list: readonly number[], temperature: number): NextTokens {
  const tokens = new Uint32Array(list.length / 2);
  const logprobs = new Float32Array(tokens.length);
  let total = 0;
  for (let i = 1; i < list.length; i += 2) total += list[i] ?? 0;
  for (let i = 0; i < tokens.length; i += 1) {
    tokens[i] = list[2 * i] ?? 0;
    logprobs[i] = temperature * Math.log((list[2 * i + 1] ?? 0) / total);
  }
  return { likeliest: tokens[0] ?? 0, tokens, logprobs };
}
