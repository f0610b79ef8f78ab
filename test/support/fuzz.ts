/**
 * Parameters for `fc.assert`. A fixed seed keeps CI repeatable. For a long run by hand, SWAPGATE_FUZZ_RUNS
 * replaces the number of runs, and SWAPGATE_FUZZ_SEED the seed.
 */
export function fuzzing(quickRuns = 200) {
  const { SWAPGATE_FUZZ_RUNS: runs, SWAPGATE_FUZZ_SEED: seed } = process.env;
  return { numRuns: Number(runs ?? quickRuns), seed: Number(seed ?? 1) };
}
