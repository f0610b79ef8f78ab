import { capabilitiesOf } from "../models/capabilities.js";
import { generate } from "../models/generate.js";
import { cutToFit } from "../models/likelihood/cut-to-fit.js";
import type { Job } from "../models/likelihood/source.js";
import { type Model, ModelError } from "../models/model.js";
import { stopIndex } from "../models/reply/stops.js";
import type { Generation, Prompt } from "./scorer.js";

/** Like lm-evaluation-harness, it cuts a raw prompt on the left until the whole output budget fits. */
export async function generateUntil(model: Model, input: Prompt["input"], job: Job): Promise<Generation> {
  if (typeof input !== "string") return { ...(await attempt(model, input, job)), truncated: false };
  const { result, truncated } = await cutToFit(input, (kept) => attempt(model, kept, job));
  return { ...result, truncated };
}

async function attempt(
  model: Model,
  input: Prompt["input"],
  job: Job,
): Promise<Omit<Generation, "truncated">> {
  const { settings, signal } = job;
  const { answer, finish, promptTokens, outputTokens } = await generate(model, { input, settings, signal });
  job.spend(promptTokens ?? 0);
  const shortOfBudget = finish === "length" && outputTokens !== null && outputTokens < settings.max_tokens;
  if (shortOfBudget && settings.max_tokens < (promptTokens ?? 0) + outputTokens) {
    throw new ModelError(
      "context_overflow",
      "The prompt leaves too little of the context for the answer.",
      capabilitiesOf(model).howTo.raiseContext,
    );
  }
  // Some servers send the stop string, or run past it.
  const stopAt = stopIndex(answer, 0, settings.stop, false);
  const ranOut = stopAt === undefined && (finish === "length" || finish === "repetition");
  return {
    text: answer.slice(0, stopAt),
    finish: ranOut ? "length" : "stop",
    promptTokens,
    outputTokens,
  };
}
