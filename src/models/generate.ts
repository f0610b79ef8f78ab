import { LIMITS } from "../support/limits.js";
import { countOf } from "../support/text.js";
import type { ToolCall } from "./message.js";
import { type Chunk, type Finish, type Model, ModelError, type Request } from "./model.js";
import { splitReasoning } from "./think-tags.js";

/** A whole reply, with times as the client saw them, from the moment of sending. */
export interface Generation {
  answer: string;
  reasoning: string;
  toolCalls: ToolCall[];
  finish: Finish["reason"] | "abandoned";
  promptTokens: number | null;
  outputTokens: number | null;
  loadMs: number;
  ttftMs: number | null;
  firstAnswerMs: number | null;
  elapsedMs: number;
  /** After the first token, so that it does not depend on the prompt's length. */
  tokensPerSecond: number | null;
  /** When each chunk of output arrived. */
  arrivalsMs: number[];
}

/** A reply that seems faster than this was held back and delivered in one piece. */
const PLAUSIBLE_TOKENS_PER_SECOND = 10_000;
/** A chunk holds at least a token, so this many past the limit is a server that would never stop. */
const RUNAWAY_CHUNKS = 2000;

/** Sends one request. After `abandonAfterMs` it disconnects and returns what had arrived. */
export async function generate(model: Model, request: Request, abandonAfterMs?: number): Promise<Generation> {
  request.signal?.throwIfAborted();
  // AbortSignal.any would keep every request's signal alive as long as the caller's.
  const abort = new AbortController();
  const interrupt = (): void => abort.abort(request.signal?.reason);
  request.signal?.addEventListener("abort", interrupt);
  const deadline = abandonAfterMs === undefined ? undefined : setTimeout(() => abort.abort(), abandonAfterMs);
  const reply = new Reply(request.settings.max_tokens);
  try {
    for await (const chunk of model.stream({ ...request, signal: abort.signal })) reply.add(chunk);
  } catch (error) {
    request.signal?.throwIfAborted();
    if (!abort.signal.aborted) throw error;
  } finally {
    clearTimeout(deadline);
    request.signal?.removeEventListener("abort", interrupt);
  }
  return reply.toGeneration();
}

function pastLimit(limit: number, unit: string): ModelError {
  return new ModelError(
    "broken_stream",
    `The reply went on past the limit of ${countOf(limit, unit)}.`,
    "Check that the server, and any proxy before it, honours the token limit.",
  );
}

class Reply {
  readonly #start = performance.now();
  readonly #arrivalsMs: number[] = [];
  readonly #textEnds: { length: number; ms: number }[] = [];
  readonly #toolCalls: ToolCall[] = [];
  readonly #maxTokens: number;
  #text = "";
  #reasoning = "";
  #firstCallMs: number | null = null;
  #finish: (Finish & { ms: number }) | undefined;

  constructor(maxTokens: number) {
    this.#maxTokens = maxTokens;
  }

  add(chunk: Chunk): void {
    const ms = performance.now() - this.#start;
    if (chunk.type === "finish") {
      this.#finish = { ...chunk, ms };
      return;
    }
    this.#arrivalsMs.push(ms);
    if (chunk.type === "reasoning") {
      this.#reasoning += chunk.text;
    } else if (chunk.type === "answer") {
      this.#text += chunk.text;
      this.#textEnds.push({ length: this.#text.length, ms });
    } else {
      this.#firstCallMs ??= ms;
      if (chunk.type === "tool_call") this.#toolCalls.push(chunk.call);
    }
    if (this.#arrivalsMs.length > this.#maxTokens + RUNAWAY_CHUNKS) throw pastLimit(this.#maxTokens, "token");
    if (this.#text.length + this.#reasoning.length > LIMITS.answerCharacters)
      throw pastLimit(LIMITS.answerCharacters, "character");
  }

  toGeneration(): Generation {
    const { reasoning, answerStart } = splitReasoning(this.#text, this.#reasoning !== "");
    const answer = this.#text.slice(answerStart);
    const firstVisible = this.#text.length - answer.trimStart().length;
    return {
      answer,
      reasoning: this.#reasoning + reasoning,
      toolCalls: this.#toolCalls,
      finish: this.#finish?.reason ?? "abandoned",
      promptTokens: this.#finish?.promptTokens ?? null,
      outputTokens: this.#finish?.outputTokens ?? null,
      loadMs: this.#finish?.loadMs ?? 0,
      ttftMs: this.#arrivalsMs[0] ?? null,
      firstAnswerMs: this.#textEnds.find(({ length }) => length > firstVisible)?.ms ?? this.#firstCallMs,
      elapsedMs: this.#finish?.ms ?? performance.now() - this.#start,
      tokensPerSecond: this.#tokensPerSecond(),
      arrivalsMs: this.#arrivalsMs,
    };
  }

  #tokensPerSecond(): number | null {
    const [firstMs, secondMs] = this.#arrivalsMs;
    const tokens = this.#finish?.outputTokens ?? 0;
    // Two tokens in one chunk are a word and the end marker; more were not streamed.
    if (!this.#finish || firstMs === undefined || tokens < 2 || (secondMs === undefined && tokens > 2))
      return null;
    const rate = ((tokens - 1) * 1000) / (this.#finish.ms - firstMs);
    return rate <= PLAUSIBLE_TOKENS_PER_SECOND ? rate : null;
  }
}
