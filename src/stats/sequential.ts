import { ALPHA, type Estimate, edgeOf } from "./interval.js";

/** `equivalent` means that any difference is inside the margin. */
export type Decision = "better" | "worse" | "equivalent";

/**
 * An interval for a mean paired difference that holds however often one looks and whenever one stops
 * (Waudby-Smith and Ramdas, arXiv 2010.09686). Items must come in random order.
 */
export class ConfidenceSequence {
  readonly #logTarget: number;
  /** Each outcome is a difference mapped onto 0 to 1, and its stake is chosen from earlier ones only. */
  readonly #bets: { outcome: number; stake: number }[] = [];
  #sum = 0;
  #squaredDeviations = 0;

  /** With several `comparisons` side by side, the 5% error rate holds for all of them together. */
  constructor(comparisons: number) {
    this.#logTarget = Math.log((2 * comparisons) / ALPHA);
  }

  /** Takes one item's difference, candidate minus baseline, from -1 to 1. */
  add(difference: number): void {
    const t = this.#bets.length + 1;
    const variance = (0.25 + this.#squaredDeviations) / t;
    const outcome = (difference + 1) / 2;
    this.#bets.push({ outcome, stake: Math.sqrt((2 * this.#logTarget) / (variance * t * Math.log1p(t))) });
    this.#sum += outcome;
    this.#squaredDeviations += (outcome - (0.5 + this.#sum) / (t + 1)) ** 2;
  }

  /** Whether betting that the truth lies on that side of `difference` has paid off at any point so far. */
  hasShown(side: "above" | "below", difference: number): boolean {
    const mean = (difference + 1) / 2;
    const [sign, cap] = side === "above" ? [1, 0.5 / mean] : [-1, 0.5 / (1 - mean)];
    let logWealth = 0;
    return this.#bets.some(({ outcome, stake }) => {
      logWealth += Math.log1p(sign * Math.min(stake, cap) * (outcome - mean));
      return logWealth >= this.#logTarget;
    });
  }

  /** The mean difference so far, and the range not yet ruled out. It needs at least one item. */
  estimate(): Estimate {
    const value = (2 * this.#sum) / this.#bets.length - 1;
    return {
      value,
      low: edgeOf((difference) => !this.hasShown("above", difference), value, -1),
      high: edgeOf((difference) => !this.hasShown("below", difference), value, 1),
    };
  }
}
