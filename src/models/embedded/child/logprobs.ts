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

/** Making a sampler costs more than using it, so each lane keeps its two. */
interface Lane {
  scale: Sampler;
  list: Sampler;
}

const lanesOf = new WeakMap<Internals, Lane[]>();

/** Evaluates at most one batch of tokens, and answers the query about what follows each that has one. */
export async function evaluate(
  sequence: LlamaContextSequence,
  steps: readonly { token: Token; query?: Query }[],
): Promise<Distribution[]> {
  const hook = sequence as unknown as Internals;
  const lanes = lanesOf.get(hook) ?? openLanes(hook, Math.min(sequence.context.idealThreads, MOST_LANES));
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

  async function readAll(entries: [number, (typeof asked)[number]][]): Promise<void> {
    const queue = entries.values();
    const drain = async (lane: Lane): Promise<void> => {
      for (const [index, { query, row }] of queue) answers[index] = await read(hook, lane, row, query);
    };
    await Promise.all(lanes.map(drain));
  }

  // The first read makes llama.cpp put its outputs in order. Only after it are reads safe side by side.
  await readAll([...asked.entries()].slice(0, 1));
  await readAll([...asked.entries()].slice(1));
  return answers;
}

function openLanes(hook: Internals, count: number): Lane[] {
  const { _llama, _model } = hook.model;
  const sampler = (): Sampler => new _llama._bindings.AddonSampler(_model);
  const lanes = Array.from({ length: count }, () => ({ scale: sampler(), list: sampler() }));
  lanesOf.set(hook, lanes);
  return lanes;
}

/** The probability of one sampled token fixes the scale, and a short list gives the others' ratios to it. */
async function read({ context }: Internals, lane: Lane, row: number, query: Query): Promise<Distribution> {
  // Changing the seed restarts the generator, so the last digits do not depend on earlier reads.
  for (const seed of [1, 0]) lane.scale.applyConfig({ temperature: 1, minP: NEGLIGIBLE, seed });
  const [anchor, , probability = Number.NaN] = await context._ctx.sampleToken(row, lane.scale, false, true);
  if (!(probability > 0)) return new Map();

  const raised = new Set([anchor, ...query.targets]);
  lane.list.applyConfig({
    temperature: TEMPERATURE,
    topK: raised.size + query.likeliest,
    tokenBiasKeys: Uint32Array.from(raised),
    tokenBiasValues: new Float32Array(raised.size).fill(BOOST),
  });
  const [, list = []] = await context._ctx.sampleToken(row, lane.list, true, false);
  const logits = new Map<Token, number>();
  for (let i = 0; i < list.length; i += 2) {
    const token = list[i] as Token;
    logits.set(token, TEMPERATURE * Math.log(list[i + 1] ?? 0) - (raised.has(token) ? BOOST : 0));
  }
  const shift = Math.log(probability) - (logits.get(anchor) ?? Number.NaN);
  const likeliestFirst = [...logits].sort((a, b) => b[1] - a[1]);
  return new Map(likeliestFirst.map(([token, logit]) => [token, Math.min(0, logit + shift)]));
}
