import { getOrInsert, sum } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { canonicalJson } from "../support/json.js";
import { LIMITS, MEBIBYTE } from "../support/limits.js";
import { countOf } from "../support/text.js";
import type { Exchange, StoredAnswer } from "./exchange.js";

/** A request that is to become a case, with the answers of all its duplicates. */
export interface Candidate extends Exchange {
  fingerprint: string;
  source: string;
}

interface Ranked {
  candidate: Candidate;
  rank: string;
  characters: number;
}

const ANSWERS_KEPT = 5;
const MOST_CHARACTERS = 256 * MEBIBYTE;

/**
 * Keeps, for each group, the requests whose seeded hash is lowest, with rated ones first. So the sample is the same
 * in whatever order they come, and a log that has grown keeps most of it.
 */
export class Sampler {
  readonly #seed: number;
  readonly #sizeOf: (candidate: Candidate) => number;
  readonly #pools = new Map<string, Map<string, Ranked>>();
  #held = { cases: 0, characters: 0 };

  constructor(seed: number, sizeOf: (candidate: Candidate) => number) {
    this.#seed = seed;
    this.#sizeOf = sizeOf;
  }

  offer(group: string, candidate: Candidate): void {
    const pool = getOrInsert(this.#pools, group, () => new Map<string, Ranked>());
    const known = pool.get(candidate.fingerprint);
    if (known) {
      addAnswers(known.candidate, candidate.answers);
      known.rank = this.#rankOf(known.candidate);
      return;
    }
    const ranked = { candidate, rank: this.#rankOf(candidate), characters: charactersOf(candidate) };
    pool.set(candidate.fingerprint, ranked);
    this.#count(ranked, 1);
    if (pool.size >= 2 * this.#sizeOf(candidate)) this.#trim(pool);
  }

  /** By group, each in the order of the file. */
  samples(): Map<string, Candidate[]> {
    for (const pool of this.#pools.values()) this.#trim(pool);
    return new Map(
      [...this.#pools].map(([group, pool]) => [group, [...pool.values()].map(({ candidate }) => candidate)]),
    );
  }

  #rankOf({ answers, fingerprint }: Candidate): string {
    return (answers.some(({ rating }) => rating) ? "0" : "1") + sha256(`${this.#seed} ${fingerprint}`);
  }

  #trim(pool: Map<string, Ranked>): void {
    const ranked = [...pool.values()].sort((a, b) => (a.rank < b.rank ? -1 : 1));
    for (const [index, entry] of ranked.entries()) {
      if (index < this.#sizeOf(entry.candidate)) continue;
      pool.delete(entry.candidate.fingerprint);
      this.#count(entry, -1);
    }
  }

  #count({ characters }: Ranked, sign: 1 | -1): void {
    this.#held = { cases: this.#held.cases + sign, characters: this.#held.characters + sign * characters };
    if (this.#held.cases <= LIMITS.cases && this.#held.characters <= MOST_CHARACTERS) return;
    throw new InputError(
      `The cases would pass the limit of ${countOf(LIMITS.cases, "case")}, or of ${MOST_CHARACTERS / MEBIBYTE} MB.`,
      "Take fewer with --per-job.",
    );
  }
}

/** Each different answer once. A rated one is never crowded out by those without a rating. */
export function addAnswers(exchange: Exchange, answers: readonly StoredAnswer[]): void {
  const keyOf = ({ answer, calls }: StoredAnswer): string => answer + canonicalJson(calls);
  for (const answer of answers) {
    if (exchange.answers.length >= ANSWERS_KEPT * (answer.rating ? 2 : 1)) continue;
    const same = exchange.answers.find((known) => keyOf(known) === keyOf(answer));
    if (same) same.rating ??= answer.rating;
    else exchange.answers.push(answer);
  }
}

function charactersOf({ request, answers }: Exchange): number {
  const images = request.messages.flatMap(({ images = [] }) => images.map(({ base64 }) => base64));
  const texts = [
    ...request.messages.map(({ content }) => content),
    ...images,
    ...answers.map(({ answer }) => answer),
  ];
  return sum(texts.map(({ length }) => length));
}
