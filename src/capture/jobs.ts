import { getOrInsert, groupBy, sum } from "../support/collections.js";
import { sha256 } from "../support/hash.js";
import type { Exchange } from "./exchange.js";
import { HashSet } from "./fingerprint.js";
import { firstPromptOf, type Signature, signatureOf } from "./signature.js";

/** A variant is rare with fewer conversations than this, or with less than this share of its family's. */
const COMMON = { conversations: 3, share: 0.02 };
/** This many rare variants in a family are one prompt with something filled in. */
const RARE_VARIANTS_TO_MERGE = 3;
const MOST_JOBS = 50;
const VARIANTS_KEPT = 100_000;

/** The group of whatever is beyond the largest jobs. */
export const OTHER_GROUP = "other";

interface Variant extends Signature {
  conversations: number;
}

/** Counts the conversations of each signature, and then says which group a request is in. */
export class JobCensus {
  readonly #conversations = new HashSet();
  readonly #variants = new Map<string, Variant>();

  add(exchange: Exchange): void {
    const signature = signatureOf(exchange);
    if (!this.#conversations.add(sha256(signature.variant + firstPromptOf(exchange.request)))) return;
    const variant = getOrInsert(this.#variants, signature.variant, () => ({
      ...signature,
      conversations: 0,
    }));
    variant.conversations += 1;
    if (this.#variants.size > VARIANTS_KEPT) this.#forgetRarest();
  }

  grouping(): (signature: Signature) => string {
    const sizes = new Map<string, number>();
    for (const [family, variants] of groupBy(this.#variants.values(), (variant) => variant.family)) {
      const total = sum(variants.map(({ conversations }) => conversations));
      const isRare = ({ conversations }: Variant): boolean =>
        conversations < Math.max(COMMON.conversations, total * COMMON.share);
      const merges = variants.filter(isRare).length >= RARE_VARIANTS_TO_MERGE;
      for (const variant of variants) {
        const group = isRare(variant) && (merges || variant.isGuess) ? family : variant.variant;
        sizes.set(group, (sizes.get(group) ?? 0) + variant.conversations);
      }
    }
    const largest = [...sizes].sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1)).slice(0, MOST_JOBS);
    const groups = new Set(largest.map(([group]) => group));
    return ({ variant, family }) => [variant, family].find((group) => groups.has(group)) ?? OTHER_GROUP;
  }

  /** Bounds the memory for a log in which nearly every request differs. Those forgotten count for their family. */
  #forgetRarest(): void {
    const rarestFirst = [...this.#variants.values()].sort((a, b) => a.conversations - b.conversations);
    for (const { variant } of rarestFirst.slice(0, VARIANTS_KEPT / 2)) this.#variants.delete(variant);
  }
}
