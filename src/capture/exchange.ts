import type { Message, ToolCall } from "../models/message.js";
import type { Tool } from "../models/model.js";
import type { Settings } from "../models/settings.js";
import type { JsonObject } from "../support/json.js";

/** What an app sent, whatever dialect it spoke. */
export interface ChatRequest {
  messages: Message[];
  tools: Tool[];
  format?: "json" | JsonObject;
  settings: Partial<Settings>;
  /** What the app retrieved for the prompt, where a chat keeps that apart from it. */
  documents?: { name: string; text: string }[];
  /** Parts that a case cannot carry, each as a reason. */
  losses: string[];
}

export interface StoredAnswer {
  answer: string;
  calls: ToolCall[];
  model?: string;
  rating?: "good" | "bad";
  promptTokens?: number;
  /** It ended at the limit of output tokens. */
  isCut?: boolean;
}

export interface Exchange {
  request: ChatRequest;
  answers: StoredAnswer[];
  /** Pairs the request with an answer that is stored elsewhere. */
  joinKey?: string;
  /** From a file of tests, whose author chose the job and the checks. */
  authored?: { job: string; description?: string; checks: JsonObject; suggested: JsonObject };
}

/** An answer apart from its request, as in a batch's output. */
export interface LoneAnswer {
  joinKey: string;
  answer: StoredAnswer;
}

/** Why something makes no case. A large log can hold a million, so it is no `Error`, whose stack is costly. */
export class Skip {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export type Found = Exchange | LoneAnswer | Skip;

/** One kind of record in a JSON file. */
export interface Format {
  name: string;
  recognises(record: JsonObject): boolean;
  /** A thrown `Skip` ends the record. */
  read(record: JsonObject): Iterable<Found>;
  /** What the file's records have left unfinished. */
  end?(): Iterable<Found>;
}

export const FAILED = new Skip("the request failed");
export const NO_USER_TURN = new Skip("it has no user turn");

/** For a record that holds several requests, so that one which is skipped does not take the others along. */
export function attempt<T>(read: () => T): T | Skip {
  try {
    return read();
  } catch (error) {
    if (error instanceof Skip) return error;
    throw error;
  }
}
