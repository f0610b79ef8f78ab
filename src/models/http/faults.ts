import { z } from "zod";
import { parseJson } from "../../support/json.js";
import { excerpt } from "../../support/text.js";
import { type Fault, ModelError } from "../model.js";

export const CHECK_THE_LOG = "Look at the server's log.";

export class HttpError extends ModelError {
  readonly status: number;

  constructor(status: number, fault: Fault, message: string, remedy: string) {
    super(fault, message, remedy);
    this.status = status;
  }
}

const errorSchema = z.union([
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ object: z.literal("error"), message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

/** The message of an error object, in the shapes that servers use. */
export function errorMessageIn(value: unknown): string | undefined {
  return errorSchema.safeParse(value).data;
}

export function isContextOverflow(message: string): boolean {
  return /context (length|size|window)|max_model_len|maximum model length/i.test(message);
}

/** `detail` is what may be shown of the body. */
export function statusError(host: string, status: number, body: string, detail: string): HttpError {
  const message = `${host} answered ${status}${detail && `: ${detail.replace(/\.$/, "")}`}.`;
  const [fault, remedy] = classify(status, describeBody(body));
  return new HttpError(status, fault, message, remedy);
}

export function describeBody(body: string): string {
  if (!/^\s*<(!doctype|html|head|body|h1)/i.test(body))
    return excerpt(errorMessageIn(parseJson(body)) ?? body, 300);
  const title = /<title>([^<]*)/i.exec(body)?.[1];
  return `an HTML page${title ? ` titled "${excerpt(title, 80)}"` : ""}, probably from a proxy`;
}

function classify(status: number, detail: string): [Fault, string] {
  if (status < 400) return ["rejected", "swapgate follows no redirects. Give the final address as --host."];
  if (status === 401 || status === 403) {
    return ["rejected", "Put the server's API key in LLM_API_KEY, or name its variable with --api-key-env."];
  }
  if (status === 429 || status === 503) return ["busy", "The server is busy. Try again when it is idle."];
  if (status === 502 || status === 504) return ["unreachable", "Check the model server behind the proxy."];
  if (isContextOverflow(detail)) return ["context_overflow", "Raise the context size."];
  return [status >= 500 ? "broken_stream" : "rejected", CHECK_THE_LOG];
}
