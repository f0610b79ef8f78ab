import { z } from "zod";
import type { Observation } from "../checks/check.js";
import { type Finding, failure, fault } from "../checks/finding.js";
import type { MemoryReading } from "../machine/memory/meter.js";
import { roomRemedy } from "../models/capabilities.js";
import type { Generation } from "../models/generate.js";
import { isFault, MODEL_FAILURES, type Model, type ModelError } from "../models/model.js";
import { rounded } from "../stats/percentile.js";
import type { WarmModel } from "./warm.js";

/** What is measured of a request, and read by no check. */
export const timingSchema = z.object({
  ttft_ms: z.number().nullable(),
  first_answer_ms: z.number().nullable(),
  tokens_per_second: z.number().nullable(),
});

/** What one request showed, before any check. */
export type Measurement = Omit<Observation, "max_tokens" | "max_tokens_chosen"> &
  z.infer<typeof timingSchema>;

export const UNMEASURED: Measurement = {
  output: "",
  reasoning: "",
  tool_calls: [],
  finish_reason: null,
  prompt_tokens: null,
  output_tokens: null,
  ttft_ms: null,
  first_answer_ms: null,
  elapsed_ms: null,
  tokens_per_second: null,
  peak_memory_mb: null,
  memory_note: "The request failed.",
  min_free_memory_mb: null,
  gpu_memory_mb: null,
  paging: null,
  gpu_share: null,
};

export function measurementOf(
  generation: Generation,
  memory: MemoryReading,
  { placement, isGpuUnused }: WarmModel,
): Measurement {
  return {
    output: generation.answer.trim(),
    reasoning: generation.reasoning,
    tool_calls: generation.toolCalls,
    finish_reason: generation.finish,
    prompt_tokens: generation.promptTokens,
    output_tokens: generation.outputTokens,
    ttft_ms: rounded(generation.ttftMs),
    first_answer_ms: rounded(generation.firstAnswerMs),
    elapsed_ms: rounded(generation.elapsedMs),
    tokens_per_second: rounded(generation.tokensPerSecond, 2),
    ...memory,
    gpu_share: placement.gpuShare,
    gpu_unused: isGpuUnused || undefined,
  };
}

export function faultFinding(
  error: ModelError,
  model: Model,
  context: number | null,
  asked: number,
): Finding {
  const explanation = `${error.message} ${error.remedy ?? ""}`.trim();
  if (isFault(error, ...MODEL_FAILURES)) return failure(error.fault, explanation);
  if (error.fault !== "context_overflow") return fault(error.fault, explanation);
  const size = context === null ? "the server's context" : `the context of ${context} tokens`;
  return fault(
    error.fault,
    `The prompt does not fit ${size}. ${roomRemedy(model, context, asked)} ${error.message}`,
  );
}
