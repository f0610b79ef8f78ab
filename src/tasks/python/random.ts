import { mersenneFromState } from "pure-rand/generator/mersenne";
import { skipN } from "pure-rand/utils/skipN";

const WORDS = 624;

/** Python's `random.Random(seed).sample(range(size), count)`, call after call, which picks the harness's shots. */
export function pythonSampler(seed: number): (size: number, count: number) => number[] {
  const generator = mersenneFromState([0, ...seedState(seed)]);
  // The generator takes its state as already twisted, which it is after one pass.
  skipN(generator, WORDS);

  function below(bound: number): number {
    for (;;) {
      const drawn = generator.next() >>> Math.clz32(bound);
      if (drawn < bound) return drawn;
    }
  }

  function takeFromPool(size: number, count: number): number[] {
    const moved = new Map<number, number>();
    return Array.from({ length: count }, (_, taken) => {
      const [place, last] = [below(size - taken), size - taken - 1];
      const picked = moved.get(place) ?? place;
      moved.set(place, moved.get(last) ?? last);
      return picked;
    });
  }

  function redrawRepeats(size: number, count: number): number[] {
    const picked = new Set<number>();
    while (picked.size < count) picked.add(below(size));
    return [...picked];
  }

  return (size, count) => {
    const smallPool = 21 + (count > 5 ? 4 ** Math.ceil(Math.log(count * 3) / Math.log(4)) : 0);
    return size <= smallPool ? takeFromPool(size, count) : redrawRepeats(size, count);
  };
}

/** The Mersenne Twister's `init_by_array` with a key of one word, which is how Python seeds it. */
function seedState(seed: number): Int32Array {
  const state = new Int32Array(WORDS);
  const spread = (index: number, factor: number): number => {
    const previous = state[index - 1] ?? 0;
    return Math.imul(previous ^ (previous >>> 30), factor);
  };
  state[0] = 19650218;
  for (let index = 1; index < WORDS; index += 1) state[index] = spread(index, 1812433253) + index;
  for (let step = 0; step < 2 * WORDS - 1; step += 1) {
    const index = (step % (WORDS - 1)) + 1;
    const [factor, addend] = step < WORDS ? [1664525, seed] : [1566083941, -index];
    const mixed = ((state[index] ?? 0) ^ spread(index, factor)) + addend;
    state[index] = mixed;
    if (index === WORDS - 1) state[0] = mixed;
  }
  state[0] = 1 << 31;
  return state;
}
