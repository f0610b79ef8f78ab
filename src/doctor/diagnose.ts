import { isPassing } from "../checks/status.js";
import { isLowerBound } from "../machine/memory/meter.js";
import { capabilitiesOf } from "../models/capabilities.js";
import type { Header } from "../records/header.js";
import { divergence, wholeText } from "../runner/divergence.js";
import type { CaseResult } from "../runner/result.js";
import type { Scoring } from "../scoring/scorer.js";
import { highest, lowest, median, rounded } from "../stats/percentile.js";
import { sum } from "../support/collections.js";
import { excerpt } from "../support/text.js";
import type { Examination } from "./examine.js";

const SLOW_TOKENS_PER_SECOND = 5;
const SLOW_FIRST_TOKEN_MS = 10_000;
const LITTLE_FREE_MB = 1024;

const SMALLER = "Use a smaller model or quantization, or a smaller --context.";

interface Problem {
  /** An `error` prevents measuring. A `warn` may change the results. */
  severity: "warn" | "error";
  cause: string;
  remedy: string | null;
}

type Amount = number | null;

/** Null is what could not be seen. */
export interface Diagnosis extends Pick<Header, "model" | "server" | "settings" | "hardware"> {
  ready: boolean;
  problems: Problem[];
  repeatable: boolean | null;
  follows_instructions: boolean | null;
  has_chat_template: boolean | null;
  load_ms: number;
  ttft_ms: Amount;
  tokens_per_second: Amount;
  placement: "gpu" | "cpu" | "split" | null;
  gpu_share: Amount;
  peak_memory_mb: Amount;
  memory_note: string | null;
  free_memory_mb: Amount;
  free_gpu_memory_mb: Amount;
  scoring: Scoring;
  samples: Pick<CaseResult, "id" | "output" | "elapsed_ms">[];
}

type Facts = Omit<Diagnosis, "ready" | "problems">;

export function diagnose(examination: Examination): Diagnosis {
  const facts = factsOf(examination);
  const problems = [
    ...faults(examination),
    ...answerProblems(facts, examination),
    ...machineProblems(facts, examination),
    ...examination.settingWarnings.map((cause) =>
      warn(cause, "Change it on the server, or ask for what it has."),
    ),
  ].filter((problem) => problem !== false);
  return { ready: problems.every(({ severity }) => severity !== "error"), problems, ...facts };
}

function factsOf({ header, warm, samples, gpus, scoring }: Examination): Facts {
  const [first, second, instruction] = samples;
  const { gpuShare } = warm.placement;
  const freeOnGpus = gpus.flatMap(({ free_mb }) => free_mb ?? []);
  const free_memory_mb = lowest(samples.map(({ min_free_memory_mb }) => min_free_memory_mb));
  return {
    model: header.model,
    server: header.server,
    settings: header.settings,
    hardware: header.hardware,
    repeatable: wholeText(first) && wholeText(second) ? divergence(first, second) === null : null,
    follows_instructions: instruction.status === "error" ? null : isPassing(instruction.status),
    has_chat_template: warm.loaded.hasChatTemplate,
    load_ms: rounded(warm.loadMs),
    // The second sample may come from the cache.
    ttft_ms: rounded(median([first.ttft_ms, instruction.ttft_ms])),
    tokens_per_second: rounded(median([first.tokens_per_second, second.tokens_per_second]), 2),
    placement: gpuShare === null ? null : gpuShare === 0 ? "cpu" : gpuShare < 1 ? "split" : "gpu",
    gpu_share: gpuShare,
    peak_memory_mb: highest(samples.map(({ peak_memory_mb }) => peak_memory_mb)),
    memory_note: warm.meter.unmeasurable ?? first.memory_note,
    free_memory_mb,
    // This machine's cards say nothing of a server elsewhere.
    free_gpu_memory_mb: free_memory_mb !== null && freeOnGpus.length > 0 ? sum(freeOnGpus) : null,
    scoring,
    samples: samples.map(({ id, output, elapsed_ms }) => ({ id, output, elapsed_ms })),
  };
}

/** The runner's explanation of a fault holds its remedy. */
function faults({ samples }: Examination): Problem[] {
  const causes = new Set(samples.flatMap((sample) => sample.error ?? []));
  if (causes.size === 0 && samples.every((sample) => wholeText(sample) === ""))
    return [error("Every reply was empty.", "Check the model's chat template and stop strings.")];
  return [...causes].map((cause) => error(cause, null));
}

function answerProblems(
  facts: Facts,
  { samples: [first, second, instruction] }: Examination,
): (Problem | false)[] {
  return [
    facts.has_chat_template === false &&
      warn(
        "The model has no chat template, so it may continue prompts instead of answering them.",
        capabilitiesOf(facts).howTo.addTemplate,
      ),
    facts.repeatable === false &&
      warn(
        `The same request got two replies, differing ${divergence(first, second)}.`,
        "Find the cause with swapgate guard, and gate with run --repeat 3.",
      ),
    facts.follows_instructions === false &&
      warn(
        `Asked for one word, the model said: "${excerpt(instruction.output, 80)}"`,
        "Use an instruct model, or a larger one, where a script reads the answer.",
      ),
  ];
}

function machineProblems(facts: Facts, { warm, samples }: Examination): (Problem | false)[] {
  const { placement, tokens_per_second, ttft_ms, free_memory_mb, free_gpu_memory_mb } = facts;
  const { unmeasurable } = warm.meter;
  const paging = samples.find((sample) => sample.paging)?.paging ?? null;
  const isSlow =
    (tokens_per_second ?? Infinity) < SLOW_TOKENS_PER_SECOND || (ttft_ms ?? 0) > SLOW_FIRST_TOKEN_MS;
  return [
    placement === "split" && warn("The model does not fit the GPU, so part of it runs on the CPU.", SMALLER),
    placement === "cpu" &&
      free_gpu_memory_mb !== null &&
      warn(
        "The model runs on the CPU although this machine has a GPU.",
        "Check the driver, and that the server was built for it and can see it.",
      ),
    isSlow &&
      warn(
        "Answers are slow.",
        "Stop other heavy work, keep --threads within the free cores, or use a smaller model.",
      ),
    paging !== null && warn(paging, SMALLER),
    (free_memory_mb ?? Infinity) < LITTLE_FREE_MB &&
      warn("Under 1 GB of memory is left with the model loaded.", SMALLER),
    unmeasurable !== null &&
      warn(
        `Memory cannot be measured. ${unmeasurable}`,
        "Leave memory limits out of your cases, or run swapgate where it can see the model's process.",
      ),
    isLowerBound(facts) &&
      warn(
        "Only a lower bound on memory can be read here, so a memory limit can fail a case but never clear it.",
        "Leave memory limits out of your cases.",
      ),
    facts.scoring.method !== "exact" &&
      warn(
        `Benchmark scores would be ${facts.scoring.method}, not exact.`,
        "For exact scores, name the GGUF file as --model, or serve it with llama-server.",
      ),
  ];
}

function warn(cause: string, remedy: string): Problem {
  return { severity: "warn", cause, remedy };
}

function error(cause: string, remedy: string | null): Problem {
  return { severity: "error", cause, remedy };
}
