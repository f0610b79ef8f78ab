import type http from "node:http";
import type https from "node:https";
import type { z } from "zod";
import { defined } from "../../support/collections.js";
import { codeOf } from "../../support/errors.js";
import { isObject, type JsonObject, parseJson, stringifyJson } from "../../support/json.js";
import { LIMITS, MEBIBYTE } from "../../support/limits.js";
import { type Finish, ModelError } from "../model.js";
import { parseMessage } from "../reply/calls.js";
import { reasonOf } from "../reply/ending.js";
import { type Address, basicLogin, urlOf } from "./address.js";
import {
  CHECK_THE_LOG,
  connectionError,
  describeBody,
  errorMessageIn,
  HttpError,
  reportedError,
} from "./faults.js";
import { retryAfterMs, waitingAsTold } from "./retry-after.js";
import { masker, secretsIn } from "./secrets.js";

export const DEFAULT_STALL_SECONDS = 1800;

/** Under the five seconds after which most servers close an idle connection. */
const IDLE_CONNECTION_MS = 4000;
const END_GRACE_MS = 20;
const CLOSED: unknown[] = ["ECONNRESET", "EPIPE"];

export interface ClientOptions {
  apiKey?: string;
  /** How long the server may send nothing. */
  stallSeconds?: number;
}

export interface Call {
  /** Sent as JSON in a POST; without one, the call is a GET. */
  body?: unknown;
  signal?: AbortSignal;
  stallSeconds?: number;
  /** Whether to send it again if the server had closed the kept connection. A timed request must not be. */
  mayResend?: boolean;
}

/**
 * Talks to one server. Built on node:http because `fetch` gives up after 300 silent seconds, which a
 * large model can spend loading, and because nothing here may follow a redirect to another host.
 */
export class HttpClient {
  readonly host: string;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  readonly #mask: (text: string) => string;
  readonly #stallSeconds: number;

  constructor(address: Address, { apiKey, stallSeconds }: ClientOptions = {}) {
    this.host = address.base;
    // Importing node:http reads all of its exports, one of which loads the whole of `fetch` on Node 22.
    this.#transport = this.host.startsWith("https:")
      ? process.getBuiltinModule("node:https")
      : process.getBuiltinModule("node:http");
    this.#agent = new this.#transport.Agent({ keepAlive: true, timeout: IDLE_CONNECTION_MS });
    this.#stallSeconds = stallSeconds ?? DEFAULT_STALL_SECONDS;
    const authorization = basicLogin(address) ?? (apiKey && `Bearer ${apiKey}`);
    if (authorization) this.#headers.authorization = authorization;
    this.#mask = masker(secretsIn(authorization ?? ""));
  }

  /** Nothing times these calls, so a busy server is waited for, and a closed connection is replaced. */
  json<T>(path: string, schema: z.ZodType<T>, call: Call = {}): Promise<T> {
    const ask = async (): Promise<T> => {
      let text = "";
      for await (const piece of this.stream(path, { ...call, mayResend: true })) text += piece;
      return this.parse(text, schema);
    };
    return waitingAsTold(ask, { signal: call.signal }, call.stallSeconds ?? this.#stallSeconds);
  }

  /** The reply as it arrives. Leaving the loop early disconnects, which frees the server's slot. */
  async *stream(path: string, call: Call): AsyncGenerator<string> {
    const response = await this.#send(path, call);
    const status = response.statusCode ?? 0;
    if (status < 300) return yield* this.#read(response, call.signal);
    let body = "";
    for await (const piece of this.#read(response, call.signal)) body += piece;
    throw new HttpError({
      host: this.host,
      url: urlOf(this.host, path),
      sent: isObject(call.body) ? Object.keys(defined(call.body)) : [],
      hasKey: this.#headers.authorization !== undefined,
      status,
      retryAfterMs: retryAfterMs(response.headers["retry-after"]),
      body,
      detail: this.describe(body),
    });
  }

  /** One JSON message from the server. An error object is thrown, whatever the status was. */
  parse<T>(text: string, schema: z.ZodType<T>): T {
    const parsed = schema.safeParse(this.#unlessError(text, parseJson(text)));
    if (parsed.success) return parsed.data;
    throw this.unexpected(text);
  }

  /** One message of a streamed reply. There is one for each token, so its reader takes only the fields it needs. */
  message(text: string): JsonObject {
    const value = this.#unlessError(text, parseMessage(text));
    if (isObject(value)) return value;
    throw this.unexpected(text);
  }

  /** An error that the server sent in place of a message. */
  reported(text: string): ModelError {
    return reportedError(this.host, errorMessageIn(parseJson(text)) ?? text, this.describe(text));
  }

  /** Throws unless the server's word for how a reply ended is one after which it can be graded. */
  endingOf(word: string): Finish["reason"] {
    const reason = reasonOf(word);
    if (reason) return reason;
    const how = word === "" ? "without saying why" : `with "${this.describe(word)}"`;
    throw new ModelError(
      "broken_stream",
      `${this.host} ended the reply ${how}, so it may be unfinished.`,
      CHECK_THE_LOG,
    );
  }

  /** What may be shown of a text from the server, some of which quote a rejected key. */
  describe(text: string): string {
    return describeBody(text, this.#mask);
  }

  unexpected(text: string): ModelError {
    return new ModelError(
      "broken_stream",
      `${this.host} sent something that is not a model's reply: ${this.describe(text)}`,
      "Check the address, and any proxy in between.",
    );
  }

  endedEarly(): ModelError {
    return new ModelError("broken_stream", `The reply from ${this.host} ended unfinished.`, CHECK_THE_LOG);
  }

  close(): void {
    this.#agent.destroy();
  }

  #unlessError(text: string, value: unknown): unknown {
    if (/"(error|detail)"/.test(text) && errorMessageIn(value) !== undefined) throw this.reported(text);
    return value;
  }

  #send(path: string, call: Call): Promise<http.IncomingMessage> {
    const { body, signal, stallSeconds = this.#stallSeconds } = call;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      let response: http.IncomingMessage | undefined;
      const method = body === undefined ? "GET" : "POST";
      const options = { method, headers: this.#headers, agent: this.#agent, timeout: stallSeconds * 1000 };
      const request = this.#transport.request(urlOf(this.host, path), options, (incoming) => {
        response = incoming;
        // llama-server drops the connection after a stream, unannounced, and the next request would race that.
        if (incoming.headers.server === "llama.cpp") request.shouldKeepAlive = false;
        resolve(incoming);
      });
      // The `signal` option would do the same, at a noticeable share of a request's cost.
      const abort = (): unknown => request.destroy(new Error("Aborted"));
      signal?.addEventListener("abort", abort);
      request.on("close", () => signal?.removeEventListener("abort", abort));
      request.on("timeout", () => (response ?? request).destroy(this.#stalled(stallSeconds)));
      request.on("error", (error) => {
        const wasClosed = !response && request.reusedSocket && CLOSED.includes(codeOf(error));
        if (wasClosed && call.mayResend) resolve(this.#send(path, call));
        else if (signal?.aborted) reject(signal.reason);
        else reject(error instanceof ModelError ? error : connectionError(this.host, error));
      });
      request.end(body === undefined ? undefined : stringifyJson(body));
    });
  }

  async *#read(response: http.IncomingMessage, signal: AbortSignal | undefined): AsyncGenerator<string> {
    let size = 0;
    try {
      for await (const piece of response
        .setEncoding("utf8")
        .iterator({ destroyOnReturn: false }) as AsyncIterable<string>) {
        size += piece.length;
        if (size > LIMITS.streamBytes) {
          const limit = `${LIMITS.streamBytes / MEBIBYTE} MB`;
          throw new ModelError(
            "broken_stream",
            `${this.host} sent over ${limit} in one reply.`,
            CHECK_THE_LOG,
          );
        }
        yield piece;
      }
    } catch (error) {
      signal?.throwIfAborted();
      throw error instanceof ModelError ? error : this.endedEarly();
    } finally {
      // A reader leaves at the final message. If the end follows at once, the connection can serve again.
      if (!response.resume().complete)
        setTimeout(() => response.complete || response.destroy(), END_GRACE_MS).unref();
    }
  }

  #stalled(seconds: number): ModelError {
    return new ModelError(
      "unreachable",
      `${this.host} sent nothing for ${seconds} seconds.`,
      "Check the server. If it is only slow, raise --stall-timeout.",
    );
  }
}
