// How far HellaSwag's score moves when each token outside the top 20 is scored as -100.
// Usage: node benchmarks/top20-shortcut.mjs --data DIR [--items 200] [--model hf:org/repo]
// Both scores come from one exact pass, which also gives every token's rank.
import { parseArgs } from "node:util";
import { Engine } from "../dist/models/embedded/engine.js";
import { threadCount } from "../dist/models/embedded/install.js";
import { EngineScorer } from "../dist/models/embedded/likelihood.js";
import { openEmbedded } from "../dist/models/embedded/open.js";
import { countPairs, tango } from "../dist/stats/paired.js";
import { DEFAULT_REPO, itemsOf, JOB, tokensOf } from "./support/scoring.mjs";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    items: { type: "string", default: "200" },
    model: { type: "string", default: `hf:${DEFAULT_REPO}` },
  },
});
const INVENTED = -100;

const engine = new Engine();
const scorer = new EngineScorer(engine, (await openEmbedded(options.model, {})).weightsPath, threadCount());
const items = await itemsOf("hellaswag", { data: options.data, sample: Number(options.items) });
for (const item of items) {
  const encoded = await Promise.all(item.pairs.map((pair) => tokensOf(scorer, pair)));
  item.endings = await scorer.score(
    encoded[0].context,
    encoded.map(({ continuation }) => continuation),
    JOB,
  );
}
await engine.stop();

function predict({ endings, question }, valueFor, normalised) {
  const scores = endings.map((tokens, index) => {
    const length = normalised ? [...question.options[index].answer].length : 1;
    return tokens.reduce((sum, token) => sum + valueFor(token), 0) / length;
  });
  return scores.indexOf(Math.max(...scores));
}

const share = (things, test) => `${((100 * things.filter(test).length) / things.length).toFixed(1)}%`;
const points = (value) => (100 * value).toFixed(1);

function compare(normalised) {
  const picks = items.map((item) => ({
    gold: item.question.gold,
    exact: predict(item, ({ logprob }) => logprob, normalised),
    shortcut: predict(item, ({ logprob, rank }) => (rank === null ? INVENTED : logprob), normalised),
  }));
  const { value, low, high } = tango(
    countPairs(picks.map(({ gold, exact, shortcut }) => [exact === gold, shortcut === gold])),
  );
  return {
    exact: share(picks, ({ gold, exact }) => exact === gold),
    shortcut: share(picks, ({ gold, shortcut }) => shortcut === gold),
    "change in points (95%)": `${points(value)} (${points(low)} to ${points(high)})`,
    "predictions changed": share(picks, ({ exact, shortcut }) => exact !== shortcut),
  };
}

const endings = items.flatMap((item) => item.endings);
const isUnlisted = ({ rank }) => rank === null;
console.log(`${options.model}, ${items.length} random items`);
console.log(
  `Outside the top 20: ${share(endings.flat(), isUnlisted)} of tokens, in ${share(endings, (tokens) => tokens.some(isUnlisted))} of endings`,
);
console.table({ acc: compare(false), acc_norm: compare(true) });
