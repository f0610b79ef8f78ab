import type { Case } from "../../cases/case.js";
import { divergence, wholeText } from "../../runner/divergence.js";
import { countWords, excerpt } from "../../support/text.js";
import type { GuardResult } from "./record.js";
import { ANY_REPLY, type GuardVerdict, unanswered, verdict, wasAnswered } from "./verdict.js";

const PROMPT = "Invent an animal, and describe it in a long paragraph.";
const TOKEN_LIMIT = 5;
/** Servers differ by one in whether they count the last token. */
const COUNTING_SLACK = 1;
/** A shorter reply may be the same by chance at any temperature. */
const TELLING_WORDS = 6;

const BASE = { temperature: 0, seed: 1, top_p: 1, top_k: 40, max_tokens: 20, think: "off" } as const;
const HOT = { temperature: 1.5 };
/** So small that only the likeliest token is left, however hot the sampling. */
const NARROW = { ...HOT, top_p: 0.000_01 };

/** One prompt under settings that differ in one thing at a time. */
const SAMPLES = {
  greedy: {},
  greedy_again: {},
  greedy_seed_2: { seed: 2 },
  hot: HOT,
  hot_again: HOT,
  hot_seed_2: { ...HOT, seed: 2 },
  hot_seed_3: { ...HOT, seed: 3 },
  narrow: NARROW,
  narrow_seed_2: { ...NARROW, seed: 2 },
  stopped: {},
  limited: { max_tokens: TOKEN_LIMIT },
} satisfies Record<string, Case["settings"]>;

type Sample = keyof typeof SAMPLES;
type Replies<Name extends Sample> = Record<Name, GuardResult>;

interface Rule {
  needs: readonly Sample[];
  judge(replies: Replies<Sample>): GuardVerdict;
}

function rule<Name extends Sample>(needs: Name[], judge: (replies: Replies<Name>) => GuardVerdict): Rule {
  return { needs, judge };
}

const same = (first: GuardResult, ...others: GuardResult[]): boolean =>
  others.every((other) => wholeText(other) === wholeText(first));
const differ = (a: GuardResult, b: GuardResult): string => `They differ ${divergence(a, b)}`;
const replied = (result: GuardResult): string => `The reply was: "${excerpt(wholeText(result), 100)}"`;

const UNSTEADY = verdict("inconclusive", "The same request gets differing replies even at temperature 0.");
const NO_SAMPLING = verdict(
  "inconclusive",
  "Nothing made the reply vary, so there was no sampling to control.",
);

const RULES = {
  seed: rule(["greedy", "greedy_again", "hot", "hot_again", "hot_seed_2", "hot_seed_3"], (r) => {
    if (!same(r.hot, r.hot_again)) {
      return same(r.greedy, r.greedy_again)
        ? verdict("fail", "One seed gave two replies.", differ(r.hot, r.hot_again))
        : UNSTEADY;
    }
    if (!same(r.hot, r.hot_seed_2, r.hot_seed_3))
      return verdict("pass", "One seed repeated its reply, and another changed it.");
    if (same(r.hot, r.greedy) || countWords(wholeText(r.hot)) < TELLING_WORDS) return NO_SAMPLING;
    return verdict("fail", "Three seeds gave one reply.", replied(r.hot));
  }),

  temperature: rule(["greedy", "greedy_again", "greedy_seed_2", "hot", "hot_seed_2", "hot_seed_3"], (r) => {
    if (!same(r.greedy, r.greedy_again)) return UNSTEADY;
    if (!same(r.greedy, r.greedy_seed_2))
      return verdict(
        "fail",
        "At temperature 0, two seeds gave two replies.",
        differ(r.greedy, r.greedy_seed_2),
      );
    if (!same(r.greedy, r.hot, r.hot_seed_2, r.hot_seed_3))
      return verdict("pass", `The reply was fixed at 0, and changed at ${HOT.temperature}.`);
    if (countWords(wholeText(r.greedy)) < TELLING_WORDS) return NO_SAMPLING;
    return verdict(
      "fail",
      `Temperature ${HOT.temperature} gave the reply of 0 three times.`,
      replied(r.greedy),
    );
  }),

  top_p: rule(["greedy", "greedy_again", "hot", "hot_seed_2", "narrow", "narrow_seed_2"], (r) => {
    if (!same(r.narrow, r.narrow_seed_2)) {
      return same(r.greedy, r.greedy_again)
        ? verdict("fail", "A top_p near 0 left the reply to chance.", differ(r.narrow, r.narrow_seed_2))
        : UNSTEADY;
    }
    return same(r.narrow, r.hot, r.hot_seed_2)
      ? NO_SAMPLING
      : verdict("pass", "A top_p near 0 undid a high temperature.");
  }),

  stop: rule(["greedy", "stopped"], ({ greedy, stopped }) => {
    const [stop] = stopped.case.settings?.stop ?? [];
    if (stop === undefined)
      return verdict("inconclusive", "The reply was too short to stop within.", replied(greedy));
    const at = stopped.output.indexOf(stop);
    if (at >= 0 && at + stop.length < stopped.output.length)
      return verdict("fail", `The reply went on past "${stop}".`, replied(stopped));
    if (at >= 0) return verdict("warn", `The reply stopped at "${stop}", but included it.`);
    if (stopped.output === greedy.output.slice(0, greedy.output.indexOf(stop)).trim())
      return verdict("pass", `The reply stopped just before "${stop}".`);
    return verdict("inconclusive", `The reply changed, and never came to "${stop}".`, replied(stopped));
  }),

  max_tokens: rule(["limited"], ({ limited }) => {
    // A word is at least a token, which also shows up a server that miscounts.
    const tokens = Math.max(limited.output_tokens ?? 0, countWords(wholeText(limited)));
    if (tokens > TOKEN_LIMIT + COUNTING_SLACK)
      return verdict("fail", `A limit of ${TOKEN_LIMIT} tokens gave ${tokens} or more.`, replied(limited));
    return limited.finish_reason === "length"
      ? verdict("pass", `The reply was cut at ${TOKEN_LIMIT} tokens, and the server said so.`)
      : verdict("inconclusive", "The server says that the reply ended by itself.", replied(limited));
  }),
};

export type SamplingRail = keyof typeof RULES;

export function isSamplingRail(name: string): name is SamplingRail {
  return Object.hasOwn(RULES, name);
}

export const sampleId = (sample: Sample): string => `sampling/${sample}`;

/** `greedy` comes before `stopped`, whose stop string is taken from it. */
export function samplesFor(rails: readonly SamplingRail[]): Sample[] {
  return [...new Set(rails.flatMap((rail) => RULES[rail].needs))];
}

export function sampleCase(sample: Sample, greedyReply: string): Case {
  const stop = sample === "stopped" ? innerWord(greedyReply) : [];
  const settings = { ...BASE, ...SAMPLES[sample], stop };
  return {
    id: sampleId(sample),
    job: "sampling",
    critical: true,
    prompt: PROMPT,
    settings,
    severity: ANY_REPLY,
  };
}

export function judgeSampling(rail: SamplingRail, results: readonly GuardResult[]): GuardVerdict {
  const { needs, judge } = RULES[rail];
  const found = needs.map((sample) => results.find(({ id }) => id === sampleId(sample)));
  if (!found.every(wasAnswered)) return unanswered(found);
  return judge(Object.fromEntries(needs.map((sample, index) => [sample, found[index]])) as Replies<Sample>);
}

/** A word that first occurs after the start of the text, and has more text after it. */
function innerWord(text: string): string[] {
  const words = text.match(/\p{L}{3,}/gu) ?? [];
  return words
    .slice(0, -1)
    .filter((word) => text.indexOf(word) > text.length / 4)
    .slice(0, 1);
}
