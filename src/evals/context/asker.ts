import type { Case } from "../../cases/case.js";
import { promptHash } from "../../cases/hashes.js";
import { messagesOf } from "../../cases/request.js";
import { type Checker, judgementOf } from "../../checks/checker.js";
import { fault } from "../../checks/finding.js";
import { type CaseResult, rejudge } from "../../runner/result.js";
import type { Runner } from "../../runner/runner.js";
import { sha256OfJson } from "../../support/hash.js";
import { countOf } from "../../support/text.js";
import { PROMPT_CUT } from "./causes.js";
import { draw, type Filler, type Pool } from "./filler.js";
import { hasDepth, lengthen } from "./lengthen.js";
import { type CaseLine, type Depth, OWN_LENGTH } from "./record.js";

/** A prompt is sent again, with more or less filler, unless it has between these shares of its target. */
const [LEAST_SHARE, AIMED_SHARE] = [0.92, 0.98];
const MOST_SENDS = 3;
/** Assumed until a reply gives a count. It is low, since too long a prompt costs more than too short a one. */
const USUAL_BYTES_PER_TOKEN = 3;

export interface Question {
  testCase: Case;
  depth: Depth;
  target: number;
  attempt: number;
}

type Asked = Pick<CaseLine, "result" | "filler" | "filler_bytes">;

/** The length of a case's first request, as the server counted it. */
export function promptTokens(result: CaseResult): number | null {
  return (result.steps?.[0] ?? result).prompt_tokens;
}

export function promptBytes(testCase: Case): number {
  return Buffer.byteLength(
    JSON.stringify([messagesOf(testCase).map(({ content }) => content), testCase.tools ?? []]),
  );
}

/** Puts lengthened cases to the model. Not every server has a tokenizer, so it learns lengths from the replies. */
export class Asker {
  readonly #filler: Filler;
  readonly #checker: Checker;
  readonly #pools = new Map<string, Pool>();
  readonly #ownTokens = new Map<string, number>();
  /** For each kind of filler and of placing it: how many tokens the last that was sent had for its bytes. */
  readonly #bytesPerToken = new Map<string, number>();

  constructor(filler: Filler, checker: Checker) {
    this.#filler = filler;
    this.#checker = checker;
  }

  /** `fits` says that the window is known to hold the target, so that an overflow only means too much filler. */
  async ask(question: Question, runner: Runner, fits: boolean): Promise<Asked> {
    const { testCase, depth, target, attempt } = question;
    const pool = this.#poolFor(testCase);
    const own = this.#ownTokens.get(testCase.id) ?? promptBytes(testCase) / USUAL_BYTES_PER_TOKEN;
    if (own >= target * LEAST_SHARE)
      return { result: await runner.attempt(testCase, attempt), filler: pool.kind, filler_bytes: 0 };

    const wanted = target * AIMED_SHARE - own;
    const guess = Math.min(USUAL_BYTES_PER_TOKEN, promptBytes(testCase) / own);
    let bytes = wanted * (this.#bytesPerToken.get(rateKey(testCase, pool.kind)) ?? guess);
    const counts: number[] = [];
    for (let sends = 1; ; sends += 1) {
      const hash = sha256OfJson([testCase.id, depth, target, attempt, sends]);
      const filler_bytes = Math.ceil(bytes);
      const long = lengthen(
        testCase,
        draw(pool, filler_bytes, Number.parseInt(hash.slice(0, 7), 16)),
        depth,
        tagOf(hash),
      );
      // Judged as the case is written: filler grounds no number, and is no source to cite.
      const judged = await rejudge(await runner.attempt(long, attempt), testCase, this.#checker);
      const result = { ...judged, prompt_hash: promptHash(testCase) };
      const asked = { result, filler: pool.kind, filler_bytes };
      const tokens = promptTokens(result);
      const overflowed = fits && result.findings.some(({ code }) => code === "context_overflow");
      const isOnTarget = tokens === null ? !overflowed : tokens >= target * LEAST_SHARE && tokens <= target;
      if (tokens !== null) counts.push(tokens);
      if (isOnTarget) return asked;
      if (sends === MOST_SENDS)
        return isCut(counts, target) ? { ...asked, result: asCut(result, counts) } : asked;
      // A count that a silent cut has made small must not multiply the filler without limit.
      bytes *= tokens === null ? LEAST_SHARE : Math.min(4, wanted / Math.max(1, tokens - own));
    }
  }

  /** Called with every result, also those of a resumed record. */
  learn({ target, filler, filler_bytes, result }: CaseLine): void {
    const tokens = promptTokens(result);
    if (tokens === null) return;
    if (target === OWN_LENGTH) this.#ownTokens.set(result.id, tokens);
    const added = tokens - (this.#ownTokens.get(result.id) ?? tokens);
    if (filler_bytes > 0 && added > 0 && tokens >= target * LEAST_SHARE)
      this.#bytesPerToken.set(rateKey(result.case, filler), filler_bytes / added);
  }

  #poolFor(testCase: Case): Pool {
    const pool = this.#pools.get(testCase.id) ?? this.#filler.poolFor(testCase);
    this.#pools.set(testCase.id, pool);
    return pool;
  }
}

function rateKey(testCase: Case, filler: Pool["kind"]): string {
  return `${filler} ${hasDepth(testCase)}`;
}

/** A tag has only letters, so that an answer cannot take a number from it. */
function tagOf(hash: string): string {
  return `${hash.slice(-5).replace(/\d/g, (digit) => "ghjkmnpqrs".charAt(Number(digit)))}-notes`;
}

/** Every prompt was counted as too short, and filler for the whole shortfall made up less than a quarter of it. */
function isCut(counts: readonly number[], target: number): boolean {
  const [before = 0, last = 0] = counts.slice(-2);
  const isShort = counts.length === MOST_SENDS && Math.max(...counts) < target * LEAST_SHARE;
  return isShort && last - before < (target - before) / 4;
}

function asCut(result: CaseResult, counts: readonly number[]): CaseResult {
  const cause = `The server cuts the prompt without saying so: it counted ${countOf(Math.max(...counts), "token")} at most, however long it was.`;
  return { ...result, ...judgementOf([fault(PROMPT_CUT, cause)]) };
}
