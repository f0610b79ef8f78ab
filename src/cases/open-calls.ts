import { groupBy } from "../support/collections.js";

type Taker<Call> = (key?: string | null) => Call | undefined;

/** The calls of one turn that still lack a result. Each taker removes the first that fits, in constant time. */
export interface OpenCalls<Call> {
  left: ReadonlySet<Call>;
  takeById: Taker<Call>;
  takeByName: Taker<Call>;
  takeNext(): Call | undefined;
}

export function openCalls<Call extends { id?: string; name: string }>(
  calls: readonly Call[],
): OpenCalls<Call> {
  const left = new Set(calls);
  const takerBy = (keyOf: (call: Call) => string | undefined): Taker<Call> => {
    const stacks = groupBy(calls.toReversed(), keyOf);
    return (key) => {
      const stack = (key && stacks.get(key)) || [];
      for (let call = stack.pop(); call; call = stack.pop()) if (left.delete(call)) return call;
      return undefined;
    };
  };
  const takeAny = takerBy(() => "any");
  return {
    left,
    takeById: takerBy(({ id }) => id),
    takeByName: takerBy(({ name }) => name),
    takeNext: () => takeAny("any"),
  };
}
