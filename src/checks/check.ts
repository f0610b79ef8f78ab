import { z } from "zod";
import type { Case } from "../cases/case.js";
import { memoryReadingSchema } from "../machine/memory/meter.js";
import type { Finding } from "./finding.js";

/** Everything that checks may know about one attempt. It is all stored, so that they can be run again. */
export const observationSchema = z.object({
  /** The answer, without reasoning. */
  output: z.string(),
  reasoning: z.string(),
  tool_calls: z.array(z.object({ id: z.string().optional(), name: z.string(), arguments: z.unknown() })),
  finish_reason: z.enum(["stop", "length", "tool_calls", "repetition", "abandoned"]).nullable(),
  prompt_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  /** The output limit, and whether the user set it. */
  max_tokens: z.number(),
  max_tokens_chosen: z.boolean(),
  elapsed_ms: z.number().nullable(),
  ...memoryReadingSchema.shape,
  gpu_share: z.number().nullable(),
  /** The model ran on this machine, which has a graphics card, and none of it was on the card. */
  gpu_unused: z.boolean().optional(),
  /** How many cases were run at once, if more than one. Its times then include waiting for the others. */
  concurrency: z.int().optional(),
});

export type Observation = z.infer<typeof observationSchema>;

/** `answer` is the trimmed output. A check whose field the case does not set finds nothing. */
export type Check = (testCase: Case, answer: string, observation: Observation) => Finding[];

/** Checks by their name, each with the codes that it gives besides that name. */
export type CheckTable = Record<string, [check: Check, codes: string[]]>;
