import { z } from "zod";
import { observationSchema } from "../checks/check.js";
import { highest, lowest, rounded } from "../stats/percentile.js";
import { timingSchema } from "./measurement.js";

const replySchema = z.object({ ...observationSchema.shape, ...timingSchema.shape });

/** One reply in a conversation, with what was measured of its request. */
export const stepSchema = z.object({
  /** 1 for the case's own prompt, 2 for its first follow-up. */
  turn: z.int().positive(),
  ...replySchema.shape,
  /** What was sent back for each of its calls, if the conversation went on. */
  tool_results: z.array(z.string()).optional(),
});

export type Reply = z.infer<typeof replySchema>;
export type Step = z.infer<typeof stepSchema>;

/** The time that the replies took together, and the most that they asked of the machine. */
export function resourcesOf(replies: readonly Reply[]): Partial<Reply> {
  const all = <K extends keyof Reply>(key: K): Reply[K][] => replies.map((reply) => reply[key]);
  const peak = highest(all("peak_memory_mb"));
  return {
    elapsed_ms: rounded(totalOf(all("elapsed_ms"))),
    peak_memory_mb: peak,
    memory_note: replies.find((reply) => reply.peak_memory_mb === peak)?.memory_note ?? null,
    min_free_memory_mb: lowest(all("min_free_memory_mb")),
    gpu_memory_mb: highest(all("gpu_memory_mb")),
    paging: all("paging").find(Boolean) ?? null,
    gpu_share: lowest(all("gpu_share")),
    gpu_unused: all("gpu_unused").find(Boolean),
  };
}

/** A whole conversation as one reply: its last answer, all of its calls, and what it cost in all. */
export function addUp(steps: readonly Step[]): Reply | undefined {
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last) return undefined;
  const { turn, tool_results, ...reply } = last;
  if (steps.length === 1) return reply;
  return {
    ...reply,
    ...resourcesOf(steps),
    reasoning: steps.flatMap(({ reasoning }) => reasoning || []).join("\n\n"),
    tool_calls: steps.flatMap(({ tool_calls }) => tool_calls),
    prompt_tokens: totalOf(steps.map(({ prompt_tokens }) => prompt_tokens)),
    output_tokens: totalOf(steps.map(({ output_tokens }) => output_tokens)),
    ttft_ms: first.ttft_ms,
    first_answer_ms: rounded(waitForAnswer(steps.filter((step) => step.turn === first.turn))),
    tokens_per_second: rounded(speedOf(steps), 2),
  };
}

/** A part that was not measured leaves the whole unknown. */
function totalOf(values: readonly (number | null)[]): number | null {
  return values.reduce((total, value) => (total === null || value === null ? null : total + value), 0);
}

/** The user waits through every call before the turn's last reply begins. */
function waitForAnswer(turn: readonly Step[]): number | null {
  return totalOf(turn.map((step) => (step === turn.at(-1) ? step.first_answer_ms : step.elapsed_ms)));
}

/** All tokens over all the time spent writing them, of the replies that were long enough to time. */
function speedOf(steps: readonly Step[]): number | null {
  let [tokens, seconds] = [0, 0];
  for (const { output_tokens, tokens_per_second } of steps) {
    if (!output_tokens || !tokens_per_second) continue;
    tokens += output_tokens;
    seconds += output_tokens / tokens_per_second;
  }
  return seconds > 0 ? tokens / seconds : null;
}
