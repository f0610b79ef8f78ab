import { LIMITS } from "../../support/limits.js";
import { countOf } from "../../support/text.js";
import type { ToolCall } from "../message.js";
import { type Chunk, type Finish, ModelError, promptOf, type Request } from "../model.js";
import { checkedFinish } from "./ending.js";
import { splitReasoning, withoutAnswerTags } from "./reasoning.js";
import { StopFinder, stopIndex } from "./stops.js";
import { takeCalls } from "./written-calls.js";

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
  /** The server was sent stop strings, and went on past one. */
  ranPastStop: boolean;
}

export interface Reading {
  /** After this long it disconnects, and returns what had arrived. */
  abandonAfterMs?: number;
  /**
   * Who applies the stop strings. A server applies them to reasoning too, and some ignore them.
   * - `both`: the server, and then swapgate.
   * - `client`: swapgate alone, for a model that is known to reason.
   * - `server`: the server alone.
   *
   * By default it is `both`, and if that leaves no answer, the request is sent again as `client`.
   */
  stops?: "both" | "client" | "server";
  /** The chat template opens a thought, so a reply that is cut off before closing it has no answer. */
  isThoughtOpen?: boolean;
}

/** A reply that seems faster than this was held back and delivered in one piece. */
const PLAUSIBLE_TOKENS_PER_SECOND = 10_000;
/** A chunk holds at least a token, so this many chunks past the token limit show that the server ignores it. */
const RUNAWAY_CHUNKS = 2000;

/** Reads the chunks of any backend into answer, reasoning, tool calls, ending, counts and times. */
export class Reply {
  readonly #start = performance.now();
  readonly #request: Request;
  readonly #reading: Reading;
  /** The strings at which the answer is cut here. */
  readonly #stops: readonly string[];
  readonly #stopFinder: StopFinder;
  readonly #arrivalsMs: number[] = [];
  readonly #textEnds: { length: number; ms: number }[] = [];
  readonly #toolCalls: ToolCall[] = [];
  #text = "";
  #reasoning = "";
  #firstCallMs: number | null = null;
  #finish: (Finish & { ms: number }) | undefined;
  #hasStopped = false;

  constructor(request: Request, reading: Reading) {
    this.#request = request;
    this.#reading = reading;
    this.#stops = reading.stops === "server" ? [] : request.settings.stop;
    this.#stopFinder = new StopFinder(this.#stops);
  }

  /** The answer has come to a stop string, after reasoning that is over, so nothing more is needed. */
  get hasStopped(): boolean {
    return this.#hasStopped;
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
      const needed = this.#stopFinder.neededOf(this.#text, (text) => this.#stopAfterThought(text));
      this.#text = needed ?? this.#text;
      this.#hasStopped = needed !== undefined;
    } else {
      this.#firstCallMs ??= ms;
      if (chunk.type === "tool_call") this.#toolCalls.push(chunk.call);
    }
    const { max_tokens } = this.#request.settings;
    if (this.#arrivalsMs.length > max_tokens + RUNAWAY_CHUNKS) throw pastLimit(max_tokens, "token");
    if (this.#text.length + this.#reasoning.length > LIMITS.answerCharacters)
      throw pastLimit(LIMITS.answerCharacters, "character");
  }

  toGeneration(): Generation {
    const { reasoning, answerStart, hasReasoned, stopAt } = this.#split();
    const text = this.#text.slice(answerStart, stopAt);
    const syntax = this.#finish?.unparsed?.calls;
    const { rest: answer, calls } = syntax ? takeCalls(text, syntax) : { rest: text, calls: this.#toolCalls };
    const written = {
      text: this.#reasoning + this.#text,
      calls,
      maxTokens: this.#request.settings.max_tokens,
    };
    const finish = this.#finish && checkedFinish(this.#finish, written);
    const endMs = this.#finish?.ms ?? performance.now() - this.#start;
    const whole: Generation = {
      answer: hasReasoned ? withoutAnswerTags(answer, promptOf(this.#request)) : answer,
      reasoning: [this.#reasoning, reasoning].filter(Boolean).join("\n"),
      toolCalls: calls,
      finish: finish?.reason ?? "abandoned",
      promptTokens: finish?.promptTokens ?? null,
      outputTokens: finish?.outputTokens ?? null,
      loadMs: finish?.loadMs ?? 0,
      ttftMs: this.#arrivalsMs[0] ?? null,
      firstAnswerMs:
        this.#arrivalOf(answerStart + text.length - text.trimStart().length) ?? this.#firstCallMs,
      elapsedMs: endMs,
      tokensPerSecond: finish ? this.#tokensPerSecond(finish, endMs) : null,
      arrivalsMs: this.#arrivalsMs,
      ranPastStop: false,
    };
    if (stopAt === undefined) return whole;
    // The engine may meet the token limit while it waits for a longer stop string.
    if (finish?.unparsed) return { ...whole, finish: calls.length > 0 ? "tool_calls" : "stop" };
    // What came after the stop string is no part of the reply, and the server's count includes it.
    const elapsedMs = this.#arrivalOf(stopAt) ?? endMs;
    return {
      ...whole,
      finish: "stop",
      outputTokens: null,
      elapsedMs,
      ranPastStop: this.#reading.stops !== "client",
    };
  }

  /** Without a thought before it, a stop string may be inside one that the template has opened. */
  #stopAfterThought(text: string): number | undefined {
    const { answerStart } = splitReasoning(text, promptOf(this.#request), false);
    const hasReasoned = answerStart > 0 || this.#reasoning !== "";
    return hasReasoned ? stopIndex(text, answerStart, this.#stops, true) : undefined;
  }

  #split(): { reasoning: string; answerStart: number; hasReasoned: boolean; stopAt: number | undefined } {
    const { reasoning, answerStart } = splitReasoning(this.#text, promptOf(this.#request));
    const hasReasoned = answerStart > 0 || this.#reasoning !== "";
    if (this.#reading.isThoughtOpen && !hasReasoned && (this.#finish?.reason ?? "length") === "length")
      return { reasoning: this.#text, answerStart: this.#text.length, hasReasoned, stopAt: undefined };
    const stops = this.#finish?.unparsed ? this.#request.settings.stop : this.#stops;
    return {
      reasoning,
      answerStart,
      hasReasoned,
      stopAt: stopIndex(this.#text, answerStart, stops, hasReasoned),
    };
  }

  #arrivalOf(index: number): number | undefined {
    return this.#textEnds.find(({ length }) => length > index)?.ms;
  }

  #tokensPerSecond({ outputTokens, generatingMs }: Finish, endMs: number): number | null {
    const [firstMs, secondMs] = this.#arrivalsMs;
    if (firstMs === undefined || outputTokens === null || outputTokens < 2) return null;
    // A server holds back a call until it can parse it, so only the server knows when its first token came.
    const beganWithCall = this.#firstCallMs === firstMs && this.#toolCalls.length > 0;
    // Two tokens in one chunk are a word and the end marker; more were not streamed.
    if (!beganWithCall && secondMs === undefined && outputTokens > 2) return null;
    const spentMs = beganWithCall ? generatingMs : endMs - firstMs;
    if (spentMs === undefined || spentMs <= 0) return null;
    const rate = ((outputTokens - 1) * 1000) / spentMs;
    return rate <= PLAUSIBLE_TOKENS_PER_SECOND ? rate : null;
  }
}

function pastLimit(limit: number, unit: string): ModelError {
  return new ModelError(
    "broken_stream",
    `The reply went on past the limit of ${countOf(limit, unit)}.`,
    "Check that the server, and any proxy before it, honours the token limit.",
  );
}
