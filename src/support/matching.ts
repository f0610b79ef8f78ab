/**
 * Pairs as many left items as possible, each with a right item of its own that fits it, and gives each left
 * item's partner. Taking the first fit would let a loose item use up the only partner of a strict one.
 * An item that has a partner keeps one, so items that must be paired go before optional ones.
 */
export function maximumMatching<L, R>(
  left: readonly L[],
  right: readonly R[],
  fits: (left: L, right: R) => boolean,
): (number | undefined)[] {
  const candidates = left.map((item) => [...right.keys()].filter((at) => fits(item, right[at] as R)));
  const partners: (number | undefined)[] = left.map(() => undefined);
  const owners = new Map<number, number>();

  /** Searches breadth first for a chain of swaps that ends at a free right item. */
  const pair = (start: number): void => {
    const reachedFrom = new Map<number, number>();
    const queue = [start];
    for (const from of queue) {
      for (const to of candidates[from] ?? []) {
        if (reachedFrom.has(to)) continue;
        reachedFrom.set(to, from);
        const owner = owners.get(to);
        if (owner === undefined) {
          swapAlong(reachedFrom, to);
          return;
        }
        queue.push(owner);
      }
    }
  };
  const swapAlong = (reachedFrom: Map<number, number>, free: number): void => {
    for (let to: number | undefined = free; to !== undefined; ) {
      const from = reachedFrom.get(to) as number;
      owners.set(to, from);
      [partners[from], to] = [to, partners[from]];
    }
  };

  for (const start of left.keys()) pair(start);
  return partners;
}
