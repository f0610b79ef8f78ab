import type { Message } from "../models/message.js";
import { type Model, promptOf, type Request } from "../models/model.js";

export const CACHE_MODES = ["cold", "warm"] as const;
export type CacheMode = (typeof CACHE_MODES)[number];

/** How the prompt cache was emptied, that it could not be, or that it was filled on purpose. */
export const CACHE_CLEARINGS = ["reloaded", "switched_off", "not_cleared", "warm"] as const;
export type CacheClearing = (typeof CACHE_CLEARINGS)[number];

/** A shared opening shorter than this saves no more time than the chat template's own opening, which all prompts share. */
const OPENING_CHARACTERS = 64;

/** Loading the model again, or sending these turns and a greeting, which take the place of the latest prompt. */
export type Preparation = "reload" | { turns: Message[]; tools?: Request["tools"] };

/** Knows which prompts a server may still hold, so that a case's time does not depend on the cases before it. */
export class PromptCache {
  readonly #clearing: Model["coldCache"];
  readonly #mode: CacheMode;
  readonly #held = new Set<string>();

  constructor(clearing: Model["coldCache"], mode: CacheMode) {
    this.#clearing = clearing;
    this.#mode = mode;
  }

  /** The model has been loaded afresh. */
  forget(): void {
    this.#held.clear();
  }

  /** What must come before the first request of a case, if anything. */
  prepareFor(request: Request): Preparation | undefined {
    if (this.#mode === "cold" && this.#clearing === "switch") return undefined;
    const openings = openingsOf(request);
    const isHeld = openings.some((opening) => this.#held.has(opening));
    const reloads = this.#mode === "cold" && this.#clearing === "reload";
    if (isHeld || !reloads) this.forget();
    for (const opening of openings) this.#held.add(opening);

    const steady = this.#mode === "warm" ? steadyPartOf(request) : undefined;
    if (steady || !isHeld) return steady;
    return reloads ? "reload" : { turns: [] };
  }
}

/** Templates put the tools before the messages, or after the system prompt. */
function openingsOf(request: Request): string[] {
  const text = promptOf(request).slice(0, OPENING_CHARACTERS);
  const [tool] = request.tools ?? [];
  return [...(text.length === OPENING_CHARACTERS ? [text] : []), ...(tool ? [tool.name] : [])];
}

/** What an app's server has seen before: the system prompt, the tools and the earlier turns. */
function steadyPartOf({ input, tools }: Request): Preparation | undefined {
  if (typeof input === "string") return undefined;
  const latest = input.findLastIndex(({ role }) => role === "user");
  const turns = input.slice(0, Math.max(0, latest));
  return turns.length > 0 || tools ? { turns, tools } : undefined;
}
