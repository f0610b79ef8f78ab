import { HUB_URL } from "@huggingface/hub";
import { InputError, messageOf, SetupError } from "../../support/errors.js";
import type { Control } from "../../support/progress.js";
import { retryAfterMs } from "../http/retry-after.js";
import { pause } from "../wait.js";
import { findToken, isSwitchedOn, type Token } from "./token.js";

export interface Repo {
  type: "model" | "dataset";
  /** `org/repo` */
  name: string;
  /** A branch, tag or commit; `main` by default. */
  revision?: string;
}

const WORTH_A_RETRY = [408, 429, 500, 502, 503, 504];
const RETRIES = 4;
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_SECONDS = 310;

export function hubUrl(): string {
  const url = (process.env.HF_ENDPOINT || HUB_URL).replace(/\/+$/, "");
  const parsed = URL.parse(url);
  if (parsed?.username || parsed?.password)
    throw new InputError("HF_ENDPOINT holds a user name or a password.", "Leave them out, and set HF_TOKEN.");
  if (/^https?:\/\//.test(url) && parsed) return url;
  throw new InputError("HF_ENDPOINT is not an http or https address.", "Correct it or unset it.");
}

/** A successful response from the hub, or an error that says what to do about it. */
export async function askHub(
  repo: Repo,
  url: string,
  init: RequestInit,
  { signal, onProgress }: Control,
): Promise<Response> {
  const hub = new URL(hubUrl());
  if (isSwitchedOn("HF_HUB_OFFLINE"))
    throw new SetupError(`${repo.name} is not cached, and HF_HUB_OFFLINE is set.`, "Unset it for one run.");
  const headers = new Headers(init.headers);
  const token = await findToken();
  // fetch itself drops the header when a redirect leaves the origin.
  if (token && new URL(url).origin === hub.origin) headers.set("authorization", `Bearer ${token.value}`);

  for (let retries = 0; ; retries += 1) {
    const response = await fetch(url, { ...init, headers, signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw new SetupError(
        `Cannot reach ${hub.host} for ${repo.name}: ${causeOf(error)}.`,
        "Check the network and HF_ENDPOINT. Once downloaded, it works offline.",
      );
    });
    if (response.ok) return response;
    await response.body?.cancel();
    const seconds = secondsToWait(response.headers) ?? 2 ** retries;
    if (!WORTH_A_RETRY.includes(response.status) || retries === RETRIES || seconds > LONGEST_WAIT_SECONDS)
      throw refusal(hub.host, repo, response, token);
    const text = `${hub.host} answered ${response.status}. Trying again in ${Math.ceil(seconds)} s`;
    onProgress?.({ type: "status", text });
    await pause(seconds * 1000, signal);
  }
}

/** `RateLimit` comes with every reply, and calls for a wait only once no request remains. */
function secondsToWait(headers: Headers): number | undefined {
  const limit = headers.get("ratelimit") ?? "";
  const reset = /\br=[1-9]/.test(limit) ? undefined : /\bt=(\d+)/.exec(limit)?.[1];
  const ms = retryAfterMs(reset ?? headers.get("retry-after") ?? undefined);
  return ms === undefined ? undefined : ms / 1000;
}

function refusal(
  host: string,
  repo: Repo,
  { status, headers }: Response,
  token: Token | undefined,
): SetupError {
  const logIn = token
    ? `check that the token in ${token.source} is valid and may read it`
    : "set HF_TOKEN or log in with: hf auth login";
  if (headers.get("x-error-code") === "GatedRepo") {
    const page = `${hubUrl()}/${repo.type === "dataset" ? "datasets/" : ""}${repo.name}`;
    return new SetupError(
      `${repo.name} is gated, and ${token ? "your token gives no access to it" : "you are not logged in"}.`,
      `Accept its terms at ${page}, and ${logIn}.`,
    );
  }
  // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
  if ([401, 403, 404].includes(status)) {
    return new SetupError(
      `${host} has no ${repo.type} ${repo.name} that you may read (status ${status}).`,
      `Check the name. If it is private, ${logIn}.`,
    );
  }
  const higherLimit = status === 429 && !token ? ` For a higher limit, ${logIn}.` : "";
  return new SetupError(`${host} answered ${status} for ${repo.name}.`, `Try again later.${higherLimit}`);
}

/** fetch reports every failure as "fetch failed" or "terminated", and keeps the reason in `cause`. */
export function causeOf(error: unknown): string {
  return messageOf(error instanceof Error ? (error.cause ?? error) : error) || messageOf(error);
}
