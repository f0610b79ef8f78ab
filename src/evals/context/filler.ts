import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Case } from "../../cases/case.js";
import { shuffled } from "../../stats/random.js";
import { InputError } from "../../support/errors.js";
import { readText, unreadable } from "../../support/files/text.js";
import { sha256OfJson } from "../../support/hash.js";
import { PatternTimeout, withinPatternTime } from "../../support/time-limit.js";
import { builtInPieces } from "./built-in-filler.js";
import { giveawaysOf } from "./giveaways.js";
import type { CaseLine } from "./record.js";

/** About half a million tokens. Text beyond it is not read. */
const MOST_CHARACTERS = 2_000_000;
/** Up to 600 characters of one paragraph, ending at a sentence's or a word's end where there is one. */
const PIECE = /\S.{0,599}$|\S.{200,598}[.!?。\n](?!\S)|\S.{0,599}(?!\S)|\S.{0,599}/gsu;
const TEXT_FILE = /\.(txt|md|markdown|rst|org|adoc|log|eml)$/i;
const TRIED_ON = 200;

export interface UserFiller {
  paths: string[];
  pieces: string[];
  hash: string;
}

/** The filler that one case may be given. */
export interface Pool {
  kind: CaseLine["filler"];
  pieces: readonly string[];
}

/** Reads files, and the text files in folders. */
export function readFiller(paths: readonly string[]): UserFiller {
  let text = "";
  for (const file of paths.flatMap(filesAt))
    if (text.length < MOST_CHARACTERS) text += `${readText(file)}\n\n`;
  const paragraphs = text.slice(0, MOST_CHARACTERS).split(/\n[^\S\n]*\n/);
  const pieces = paragraphs
    .flatMap((paragraph) => paragraph.trim().match(PIECE) ?? [])
    .map((piece) => piece.trim());
  if (pieces.length === 0) {
    throw new InputError(
      `There is no text in ${paths.join(", ")}.`,
      "Give --filler a text file, or a folder with .txt or .md files.",
    );
  }
  return { paths: [...paths], pieces, hash: sha256OfJson(pieces) };
}

function filesAt(path: string): string[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: "utf8" });
    return names
      .filter((name) => TEXT_FILE.test(name) && !/(^|[/\\])\./.test(name))
      .sort()
      .map((name) => join(path, name));
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Finds for each case the filler that leaves its right answer as it is. */
export class Filler {
  readonly #builtIn = builtInPieces();
  readonly #user: readonly string[];

  constructor(user: UserFiller | undefined) {
    this.#user = user?.pieces ?? [];
  }

  poolFor(testCase: Case): Pool {
    try {
      return this.#poolWithout(giveawaysOf(testCase), testCase);
    } catch (error) {
      if (!(error instanceof PatternTimeout)) throw error;
      const withoutPatterns = { ...testCase, must_match: [], must_not_match: [], follow_ups: [] };
      return this.#poolWithout(giveawaysOf(withoutPatterns), testCase);
    }
  }

  #poolWithout(giveaways: RegExp[], { must_abstain, follow_ups = [] }: Case): Pool {
    const hits = (pattern: RegExp, pieces: readonly string[]): boolean[] =>
      withinPatternTime(() => pieces.map((piece) => pattern.test(piece)));
    // What most sentences hold, such as "the" or a full stop, gives nothing away.
    const sample = this.#builtIn.slice(0, TRIED_ON);
    const telling = giveaways.filter(
      (pattern) => hits(pattern, sample).filter(Boolean).length < TRIED_ON / 2,
    );
    const clean = (all: readonly string[]): readonly string[] =>
      telling.reduce((pieces, pattern) => {
        const found = hits(pattern, pieces);
        return pieces.filter((_, index) => !found[index]);
      }, all);

    // No value shows whether the user's text answers a question that is meant to have no answer.
    const abstains = must_abstain || follow_ups.some((turn) => turn.must_abstain);
    const own = abstains ? [] : clean(this.#user);
    if (own.length > 0) return { kind: "user", pieces: own };
    const builtIn = clean(this.#builtIn);
    return { kind: "built-in", pieces: builtIn.length > 0 ? builtIn : this.#builtIn };
  }
}

/** Pieces of `bytes` bytes in all, in an order that `seed` decides. A pool that is too small is used again. */
export function draw({ pieces }: Pool, bytes: number, seed: number): string[] {
  const drawn: string[] = [];
  for (let left = bytes, round = 0; left > 0; round += 1) {
    for (const piece of shuffled(pieces, (seed + round) | 0)) {
      const size = Buffer.byteLength(piece) + 1;
      drawn.push(
        size <= left ? piece : [...piece].slice(0, Math.ceil(([...piece].length * left) / size)).join(""),
      );
      left -= size;
      if (left <= 0) break;
    }
  }
  return drawn;
}
