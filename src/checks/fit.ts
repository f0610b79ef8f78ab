import { parseSize } from "../support/size.js";
import type { Check } from "./check.js";
import { failure, fault, warning } from "./finding.js";

/** A limit that the user set but that could not be measured leaves the job undecided. */
export const MEMORY_UNMEASURED = "memory_unmeasured";

const milliseconds = (amount: number): string => `${Math.ceil(amount).toLocaleString("en-US")} ms`;

export const timeLimit: Check = ({ limit_ms }, _answer, { elapsed_ms, finish_reason, output, reasoning }) => {
  const abandoned = finish_reason === "abandoned";
  if (limit_ms !== undefined && elapsed_ms !== null && elapsed_ms > limit_ms) {
    const outcome = abandoned
      ? `Abandoned ${output + reasoning === "" ? "before its first token" : "unfinished"}, after`
      : "Took";
    return [
      failure("timeout", `${outcome} ${milliseconds(elapsed_ms)}; the limit is ${milliseconds(limit_ms)}.`),
    ];
  }
  return abandoned
    ? [fault("abandoned", "The answer was abandoned under an earlier time limit. Run the case again.")]
    : [];
};

export const memoryLimit: Check = ({ max_memory = "" }, _answer, { peak_memory_mb, memory_note }) => {
  const ceiling = parseSize(max_memory);
  if (ceiling === null) return [];
  if (peak_memory_mb === null) {
    return [warning(MEMORY_UNMEASURED, `The ceiling of ${max_memory} could not be checked. ${memory_note}`)];
  }
  if (peak_memory_mb <= ceiling) return [];
  return [
    failure(
      "memory",
      `Resident memory reached ${Math.ceil(peak_memory_mb)} MB; the ceiling is ${max_memory}.`,
    ),
  ];
};

export const spill: Check = (_testCase, _answer, { gpu_share, paging }) => {
  const isSplit = gpu_share !== null && gpu_share > 0 && gpu_share < 1;
  const signs = [
    isSplit && `Only ${Math.floor(gpu_share * 100)}% of the model fits on the GPU.`,
    paging,
  ].filter(Boolean);
  return signs.length > 0 ? [warning("spill", signs.join(" "))] : [];
};
