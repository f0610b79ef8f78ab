import { unescape as percentDecode } from "node:querystring";
import { InputError } from "../../support/errors.js";

const OLLAMA_PORT = 11434;
export const DEFAULT_HOST = `http://127.0.0.1:${OLLAMA_PORT}`;

/** People paste the address of a route from their app. */
const ROUTE = /(?:\/chat)?\/completions$|(?<=\/v\d+)\/models$|\/api\/(?:chat|generate|tags)$/;

export interface Address {
  /** Safe to show and store: no credentials, no trailing slash, no `/v1`. */
  base: string;
  /** `user:password`, if the address held them. */
  credentials: string | undefined;
}

/** Reads an address as Ollama reads `OLLAMA_HOST`, where scheme, host and port are each optional. */
export function parseAddress(typed: string): Address {
  const text = typed.trim().replace(/^["']+|["']+$/g, "");
  const hasScheme = text.includes("://");
  const bare = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(text) ? `[${text}]` : text.replace(/^:/, "127.0.0.1:");
  const url = URL.parse(hasScheme ? text : `http://${bare}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(
      `"${text.replace(/(^|\/\/).*@/, "$1")}" is not a server address.`,
      `Write it like ${DEFAULT_HOST}.`,
    );
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(bare.replace(/^.*@/, ""))) url.port = String(OLLAMA_PORT);
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return {
    base: url.origin + url.pathname.replace(/\/+$/, "").replace(ROUTE, "").replace(/\/v1$/, ""),
    credentials: url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined,
  };
}

/** An address that ends in a version of its own, such as `/v3` or `/v1beta/openai`, has the OpenAI routes there. */
export function urlOf(base: string, path: string): string {
  return base + (/[^/]\/v\d+\w*(?:\/openai)?$/.test(base) ? path.replace(/^\/v1\//, "/") : path);
}
