export const UNMEASURED = "not measured";

/** A table's cell that has no figure. */
export const NONE = "–";

type Amount = number | null;

export function orNone(amount: Amount, show: (amount: number) => string): string {
  return amount === null ? NONE : show(amount);
}

export function duration(ms: Amount): string {
  if (ms === null) return UNMEASURED;
  if (ms < 999.5) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  if (ms < 119_950) return `${(ms / 1000).toFixed(1)} s`;
  return `${(ms / 60_000).toFixed(ms < 600_000 ? 1 : 0)} min`;
}

export function memory(megabytes: Amount): string {
  if (megabytes === null) return UNMEASURED;
  return Math.abs(megabytes) < 1024 ? `${megabytes.toFixed(0)} MB` : `${(megabytes / 1024).toFixed(1)} GB`;
}

export function speed(tokensPerSecond: Amount): string {
  return tokensPerSecond === null ? UNMEASURED : `${tokensPerSecond.toFixed(1)} tokens/s`;
}

export function percent(rate: Amount, digits = 1): string {
  return rate === null ? UNMEASURED : `${(rate * 100).toFixed(digits)}%`;
}

/** A difference between two rates, with its sign. */
export function points(difference: number): string {
  const text = Math.abs(difference * 100).toFixed(1);
  return Number(text) === 0 ? text : `${difference < 0 ? "−" : "+"}${text}`;
}

/** For a chart's data. */
export function inSeconds(ms: Amount): Amount {
  return ms === null ? null : ms / 1000;
}
