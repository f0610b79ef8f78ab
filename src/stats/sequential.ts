import { ALPHA, type Estimate, edgeOf } from "./interval.js";

/** `equivalent` means that any difference is inside the margin. */
export type Decision = "better" | "worse" | "equivalent";

interface Bet {
  /** The paired difference, mapped onto 0 to 1. */
  outcome: number;
  /** Chosen from earlier outcomes only. */
  stake: number;
}

/** Bets that the true difference lies on one side of a given one, which is ruled out once that has paid off. */
class Wager {
  won = false;
  #logWealth = 0;
  readonly #side: 1 | -1;
  readonly #mean: number;
  readonly #logTarget: number;

  constructor(side: "above" | "below", difference: number, alpha: number) {
    this.#side = side === "above" ? 1 : -1;
    this.#mean = (difference + 1) / 2;
    this.#logTarget = Math.log(2 / alpha);
  }

  /** Settles one bet, and says whether the wager has been won by now. */
  settle({ outcome, stake }: Bet): boolean {
    const cap = 0.5 / (this.#side === 1 ? this.#mean : 1 - this.#mean);
    this.#logWealth += Math.log1p(this.#side * Math.min(stake, cap) * (outcome - this.#mean));
    this.won ||= this.#logWealth >= this.#logTarget;
    return this.won;
  }
}

/**
 * An interval for a mean paired difference that holds however often one looks and whenever one stops
 * (Waudby-Smith and Ramdas, arXiv 2010.09686). Items must arrive in random order.
 */
export class ConfidenceSequence {
  readonly #alpha: number;
  readonly #bets: Bet[] = [];
  readonly #wagers: Record<"better" | "worse" | "notWorse" | "notBetter", Wager>;
  #sum = 0;
  #squaredDeviations = 0;

  /** With several `comparisons` side by side, the 5% error rate holds for all of them together. */
  constructor(margin: number, comparisons = 1) {
    this.#alpha = ALPHA / comparisons;
    this.#wagers = {
      better: new Wager("above", 0, this.#alpha),
      worse: new Wager("below", 0, this.#alpha),
      notWorse: new Wager("above", -margin, this.#alpha),
      notBetter: new Wager("below", margin, this.#alpha),
    };
  }

  /** Takes one item's difference, candidate minus baseline, from -1 to 1. */
  add(difference: number): void {
    const t = this.#bets.length + 1;
    const variance = (0.25 + this.#squaredDeviations) / t;
    const stake = Math.sqrt((2 * Math.log(2 / this.#alpha)) / (variance * t * Math.log1p(t)));
    const bet = { outcome: (difference + 1) / 2, stake };
    this.#bets.push(bet);
    for (const wager of Object.values(this.#wagers)) wager.settle(bet);
    this.#sum += bet.outcome;
    this.#squaredDeviations += (bet.outcome - (0.5 + this.#sum) / (t + 1)) ** 2;
  }

  decision(): Decision | null {
    const { better, worse, notWorse, notBetter } = this.#wagers;
    if (better.won) return "better";
    if (worse.won) return "worse";
    return notWorse.won && notBetter.won ? "equivalent" : null;
  }

  /** The mean difference so far, and the range not yet ruled out. It needs at least one item. */
  estimate(): Estimate {
    const value = (2 * this.#sum) / this.#bets.length - 1;
    const survives = (side: "above" | "below") => (difference: number) => {
      const wager = new Wager(side, difference, this.#alpha);
      return !this.#bets.some((bet) => wager.settle(bet));
    };
    return { value, low: edgeOf(survives("above"), value, -1), high: edgeOf(survives("below"), value, 1) };
  }
}
