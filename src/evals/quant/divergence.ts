import type { TopList } from "../../models/likelihood/source.js";

/** Σ p (ln p − ln q) in nats, from the log-probabilities of the same tokens. `p` is the reference's. */
export function klDivergence(p: Float32Array, q: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < p.length; i += 1) {
    const logP = p[i] ?? Number.NaN;
    sum += Math.exp(logP) * (logP - (q[i] ?? Number.NaN));
  }
  return sum;
}

/** Servers round their log-probabilities, so what a list leaves over is known only to about this much. */
const ROUNDING = 1e-5;

/**
 * The least KL divergence of any two distributions with these likeliest tokens. A token that only the
 * reference lists gets its share of what the model's list leaves over, but no more than the last token there.
 */
export function leastKlDivergence(reference: TopList["tokens"], model: TopList["tokens"]): number {
  const theirs = new Map(model.map(({ text, logprob }) => [text, Math.exp(logprob)]));
  const named = reference
    .filter(({ text }) => namesOneToken(text, reference) && namesOneToken(text, model))
    .map(({ text, logprob }) => ({ p: Math.exp(logprob), q: theirs.get(text) }))
    .sort((a, b) => b.p - a.p);
  const ceiling = Math.exp(Math.min(...model.map(({ logprob }) => logprob)));
  let [sum, restP, restQ] = [0, 1, 1];
  const take = (p: number, q: number): void => {
    if (p > 0) sum += p * Math.log(p / Math.max(q, Number.MIN_VALUE * 2 ** 100));
    restP -= p;
    restQ -= q;
  };
  for (const { p, q } of named) if (q !== undefined) take(p, q);
  restQ = Math.max(restQ, Math.min(restP, ROUNDING));
  for (const { p, q } of named)
    if (q === undefined) take(p, Math.min(ceiling, (p * restQ) / Math.max(restP, p)));
  take(restP, Math.max(restQ, Math.min(restP, ROUNDING)));
  return Math.max(0, sum);
}

/** Servers list end tokens without text and parts of characters as U+FFFD, so these cannot be matched. */
function namesOneToken(text: string, list: TopList["tokens"]): boolean {
  return !/^$|\uFFFD/.test(text) && list.filter((token) => token.text === text).length <= 1;
}
