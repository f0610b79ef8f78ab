import { isLowerBound } from "../machine/memory/meter.js";
import { parseSize } from "../support/quantities.js";
import { withCommas } from "../support/text.js";
import type { Check } from "./check.js";
import { type Finding, failure, fault, warning } from "./finding.js";

/** A limit that the user set but that could not be measured leaves the job undecided. */
export const MEMORY_UNMEASURED = "memory_unmeasured";

export const TIME_UNMEASURED = "time_unmeasured";

export function isUnmeasured({ code }: Finding): boolean {
  return code === MEMORY_UNMEASURED || code === TIME_UNMEASURED;
}

const milliseconds = (amount: number): string => `${withCommas(Math.ceil(amount))} ms`;

export const timeLimit: Check = ({ limit_ms }, _answer, observation) => {
  const { elapsed_ms, finish_reason, output, reasoning, concurrency } = observation;
  if (limit_ms !== undefined && concurrency !== undefined) {
    const cause = `The limit of ${milliseconds(limit_ms)} was not checked, since ${concurrency} cases ran at once.`;
    return [warning(TIME_UNMEASURED, `${cause} Run without --concurrency to check it.`)];
  }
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
  if (peak_memory_mb !== null && peak_memory_mb > ceiling) {
    const reached = `Resident memory reached ${Math.ceil(peak_memory_mb)} MB; the ceiling is ${max_memory}.`;
    return [failure("memory", `${reached} ${memory_note ?? ""}`.trim())];
  }
  if (peak_memory_mb !== null && !isLowerBound({ memory_note })) return [];
  return [warning(MEMORY_UNMEASURED, `The ceiling of ${max_memory} could not be checked. ${memory_note}`)];
};

export const spill: Check = (_testCase, _answer, { gpu_share, gpu_unused, paging }) => {
  const isSplit = gpu_share !== null && gpu_share > 0 && gpu_share < 1;
  const signs = [
    isSplit && `Only ${Math.floor(gpu_share * 100)}% of the model fits on the GPU.`,
    gpu_unused && "The model runs on the CPU alone, although this machine has a GPU.",
    paging,
  ].filter(Boolean);
  return signs.length > 0 ? [warning("spill", signs.join(" "))] : [];
};
