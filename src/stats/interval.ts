/** An estimate and its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** The error rate of every interval and test. */
export const ALPHA = 0.05;

/** The normal quantile that leaves ALPHA / 2 above it. */
export const Z = 1.959963984540054;

/** The normal quantile that leaves `tail`, at most a half, above it (Abramowitz and Stegun, 26.2.23). */
export function quantileAbove(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail));
  return (
    t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))
  );
}

const BISECTIONS = 50;

/** Where `holds` stops being true, on the way from `inside` (where it is) to `outside`. */
export function edgeOf(holds: (x: number) => boolean, inside: number, outside: number): number {
  if (holds(outside)) return outside;
  let [yes, no] = [inside, outside];
  for (let step = 0; step < BISECTIONS; step += 1) {
    const middle = (yes + no) / 2;
    if (holds(middle)) yes = middle;
    else no = middle;
  }
  return yes;
}
