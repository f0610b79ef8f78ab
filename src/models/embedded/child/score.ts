import type { LlamaContextSequence, Token } from "node-llama-cpp";
import { TOP_LIST_SIZE, type TopList } from "../../likelihood/source.js";
import type { Evaluated, RankedScore, Tasks } from "../protocol.js";
import { type Distribution, evaluate, type Query } from "./logprobs.js";
import type { Session } from "./session.js";
import { tokenBytes } from "./token-bytes.js";

/** A point in the continuations, shared by all that agree up to it. */
interface Branch {
  next: Map<Token, Branch>;
  distribution?: Distribution;
}

/** Walks the continuations as a tree, so that no token is evaluated twice. */
export async function score(
  session: Session,
  input: Tasks["score"]["input"],
  signal: AbortSignal,
): Promise<Evaluated<RankedScore[][]>> {
  const context = input.context as Token[];
  const continuations = input.continuations as Token[][];
  const root: Branch = { next: new Map() };
  const paths = continuations.map((tokens) => ({ tokens, branches: addPath(root, tokens) }));
  let evaluated = 0;

  for (const { tokens, branches } of paths.toSorted((a, b) => compare(a.tokens, b.tokens))) {
    const unread = branches.filter(({ distribution }) => !distribution);
    if (unread.length === 0) continue;
    const queries = unread.map(({ next }) => ({ targets: [...next.keys()], likeliest: TOP_LIST_SIZE }));
    const forks = branches.flatMap((branch, index) => (isReturnedTo(branch) ? context.length + index : []));
    const reading = await readEnd(session, [...context, ...tokens.slice(0, -1)], queries, signal, forks);
    for (const [index, branch] of unread.entries()) branch.distribution = reading.result[index];
    evaluated += reading.evaluated;
  }
  const result = paths.map(({ tokens, branches }) =>
    tokens.map((token, index) => scoreOf(token, branches[index]?.distribution)),
  );
  return { result, evaluated };
}

export async function top(
  session: Session,
  prompt: string,
  signal: AbortSignal,
): Promise<Evaluated<TopList>> {
  const input = session.promptTokens(prompt);
  const { result, evaluated } = await readEnd(
    session,
    input,
    [{ targets: [], likeliest: TOP_LIST_SIZE }],
    signal,
  );
  const tokens = [...(result[0] ?? [])].slice(0, TOP_LIST_SIZE).map(([token, logprob]) => ({
    text: Buffer.from(tokenBytes(session.model, token)).toString(),
    logprob,
  }));
  return { result: { tokens, promptTokens: input.length }, evaluated };
}

/** Puts the queries to the last tokens of the input, one to each. Later inputs leave it at the `forks`. */
async function readEnd(
  session: Session,
  input: Token[],
  queries: readonly Query[],
  signal: AbortSignal,
  forks: readonly number[] = [],
): Promise<Evaluated<Distribution[]>> {
  const { sequence } = session;
  const before = tokensEvaluated(sequence);
  const firstAsked = input.length - queries.length;
  await session.rewind(input.slice(0, firstAsked));
  const steps = input.map((token, index) => ({ token, query: queries[index - firstAsked] }));
  // A recurrent layer cannot take tokens back, so its state is saved wherever it will be needed again.
  const stops = sequence.needsCheckpoints ? forks.filter((fork) => fork > sequence.nextTokenIndex) : [];
  const result = [];
  for (const end of new Set([...stops, input.length])) {
    for (const batch of session.batches(steps.slice(sequence.nextTokenIndex, end), signal))
      result.push(...(await evaluate(sequence, batch)));
    if (stops.includes(end)) await sequence.takeCheckpoint();
  }
  return { result, evaluated: tokensEvaluated(sequence) - before };
}

/** Includes what the binding evaluates again by itself, when it has no checkpoint to rewind to. */
function tokensEvaluated({ tokenMeter }: LlamaContextSequence): number {
  return tokenMeter.usedInputTokens + tokenMeter.usedOutputTokens;
}

/** Whether evaluation comes back to this branch. A continuation's last token is looked up, and never evaluated. */
function isReturnedTo({ next }: Branch): boolean {
  return [...next.values()].filter((branch) => branch.next.size > 0).length > 1;
}

/** Adds a continuation to the tree, and returns the branch before each of its tokens. */
function addPath(root: Branch, tokens: readonly Token[]): Branch[] {
  let branch = root;
  return tokens.map((token) => {
    const before = branch;
    branch = before.next.get(token) ?? { next: new Map() };
    before.next.set(token, branch);
    return before;
  });
}

function compare(a: readonly Token[], b: readonly Token[]): number {
  const index = a.findIndex((token, at) => token !== b[at]);
  return index < 0 ? a.length - b.length : (a[index] ?? 0) - (b[index] ?? -1);
}

function scoreOf(token: Token, distribution: Distribution = new Map()): RankedScore {
  const rank = [...distribution.keys()].indexOf(token) + 1;
  return {
    logprob: distribution.get(token) ?? Number.NaN,
    greedy: rank === 1,
    rank: rank > 0 && rank <= TOP_LIST_SIZE ? rank : null,
  };
}
