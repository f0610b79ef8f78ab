import type { Case } from "../../cases/case.js";
import type { Hardware } from "../../machine/hardware.js";
import type { MemoryEstimate } from "../../models/memory-estimate.js";
import { memory } from "../../report/units.js";
import { groupBy } from "../../support/collections.js";
import { parseSize } from "../../support/quantities.js";

/** The jobs that a model on this machine clearly cannot fit, each with the reason. */
export function unfitJobs(
  { likelyMb, leastMb }: MemoryEstimate,
  cases: readonly Case[],
  { memory_mb, gpus }: Hardware,
): Map<string, string> {
  // A ceiling is on resident memory, and what a card holds is no part of that.
  const resident = leastMb - gpus.reduce((sum, gpu) => sum + (gpu.memory_mb ?? Number.POSITIVE_INFINITY), 0);
  const needs = (limit: string): string =>
    `it needs about ${memory(likelyMb)}, and ${limit}; --ignore-estimate tries it anyway`;
  const isOver = ({ max_memory = "", severity }: Case): boolean =>
    (severity?.memory ?? severity?.max_memory ?? "fail") === "fail" &&
    resident > (parseSize(max_memory) ?? Number.POSITIVE_INFINITY);
  const unfit = new Map<string, string>();
  for (const [job, members] of groupBy(cases, (each) => each.job)) {
    const over = members.filter(isOver);
    const blocking = over.length === members.length ? over[0] : over.find(({ critical }) => critical);
    if (blocking) unfit.set(job, needs(`the ceiling is ${blocking.max_memory}`));
    else if (resident > memory_mb) unfit.set(job, needs(`this machine has ${memory(memory_mb)}`));
  }
  return unfit;
}
