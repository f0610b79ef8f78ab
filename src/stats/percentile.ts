type Measurements = readonly (number | null)[];

/** Interpolates between ranks, as NumPy does by default. Unmeasured values are left out; null if all are. */
export function percentile(values: Measurements, share: number): number | null {
  const sorted = new Float64Array(values.filter((value) => value !== null)).sort();
  const rank = (sorted.length - 1) * share;
  const below = sorted[Math.floor(rank)];
  const above = sorted[Math.ceil(rank)];
  return below === undefined || above === undefined ? null : below + (above - below) * (rank % 1);
}

export const median = (values: Measurements): number | null => percentile(values, 0.5);
export const highest = (values: Measurements): number | null => percentile(values, 1);
export const lowest = (values: Measurements): number | null => percentile(values, 0);

/** Drops digits that are only noise. */
export function rounded<T extends number | null>(value: T, digits = 1): number | Extract<T, null> {
  return value === null ? (value as Extract<T, null>) : Number(value.toFixed(digits));
}
