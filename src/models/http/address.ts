import { unescape as percentDecode } from "node:querystring";
import { InputError } from "../../support/errors.js";

const OLLAMA_PORT = 11434;
export const DEFAULT_HOST = `http://127.0.0.1:${OLLAMA_PORT}`;

/** People paste the address of a route from their app. */
const ROUTE = /(?:\/chat)?\/completions$|(?<=\/v\d+)\/models$|\/api\/(?:chat|generate|tags)$/;

/** A `/`, `?` or `#` in a password ends the host, which leaves the `@` and the true host in the query or the path. */
const HOST_AFTER_HOST = /[?#].*@|[^/]@[^/@]*$/;

export interface Address {
  /** Safe to show and store: no credentials, no trailing slash, no `/v1`. */
  base: string;
  /** `user:password`, if the address held them. */
  credentials: string | undefined;
}

/** Reads an address as Ollama reads `OLLAMA_HOST`, where scheme, host and port are each optional. */
export function parseAddress(typed: string): Address {
  const text = typed.trim().replace(/^["']+|["']+$/g, "");
  const url = URL.parse(text.includes("://") ? text : completed(text));
  if (!url || !/^https?:$/.test(url.protocol)) throw notAnAddress(text);
  const path = url.pathname.replace(/\/+$/, "").replace(ROUTE, "").replace(/\/v1$/, "");
  if (HOST_AFTER_HOST.test(path + url.search + url.hash)) throw notAnAddress(text);
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  if (url.hostname === "[::]") url.hostname = "[::1]";
  return {
    base: url.origin + path,
    credentials: url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined,
  };
}

/** Adds the scheme, and whichever of host and port is missing. */
function completed(text: string): string {
  const [, credentials = "", place = "", path = ""] = /^([^/]*@)?([^/?#]*)(.*)/s.exec(text) ?? [];
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(place);
  const host = isBareIpv6 ? `[${place}]` : place.replace(/^:?(\d+)$/, "127.0.0.1:$1");
  return `http://${credentials}${/:\d+$/.test(host) ? host : `${host.replace(/:$/, "")}:${OLLAMA_PORT}`}${path}`;
}

/** A text with an `@` is not repeated, since nobody can tell where its password ends. */
function notAnAddress(text: string): InputError {
  return text.includes("@")
    ? new InputError(
        "The server's address cannot be read.",
        "Write it like http://USER:PASSWORD@HOST:PORT. In the password, write / as %2F, ? as %3F and # as %23. In a path, write @ as %40.",
      )
    : new InputError(`"${text}" is not a server address.`, `Write it like ${DEFAULT_HOST}.`);
}

/** The value of the `Authorization` header for an address that held credentials. */
export function basicLogin({ credentials }: Address): string | undefined {
  return credentials && `Basic ${Buffer.from(credentials).toString("base64")}`;
}

/** An address that ends in a version of its own, such as `/v3` or `/v1beta/openai`, has the OpenAI routes there. */
export function urlOf(base: string, path: string): string {
  return base + (/[^/]\/v\d+\w*(?:\/openai)?$/.test(base) ? path.replace(/^\/v1\//, "/") : path);
}
