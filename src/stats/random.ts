import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

/** A seeded source of whole numbers from 0 up to, but not including, `bound`. */
export function seededIndices(seed: number): (bound: number) => number {
  const generator = mersenne(seed);
  return (bound) => uniformInt(generator, 0, bound - 1);
}

/** A copy in random order, the same for the same seed and length. */
export function shuffled<T>(items: readonly T[], seed: number): T[] {
  const below = seededIndices(seed);
  const result: T[] = [];
  for (const item of items) {
    const place = below(result.length + 1);
    result.push(...result.splice(place, 1, item));
  }
  return result;
}

const UNIFORM_STEPS = 2 ** 30;

/** A seeded source of standard normal values, by the Box-Muller transform. */
export function seededNormals(seed: number): () => number {
  const below = seededIndices(seed);
  const uniform = (): number => (below(UNIFORM_STEPS) + 1) / UNIFORM_STEPS;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}
