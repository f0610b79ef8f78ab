import { HUB_URL } from "@huggingface/hub";
import { InputError, messageOf, SetupError } from "../../support/errors.js";

export interface Repo {
  type: "model" | "dataset";
  /** `org/repo` */
  name: string;
  /** A branch, tag or commit; `main` by default. */
  revision?: string;
}

export function hubUrl(): string {
  const url = (process.env.HF_ENDPOINT || HUB_URL).replace(/\/+$/, "");
  const parsed = URL.parse(url);
  if (parsed?.username || parsed?.password)
    throw new InputError("HF_ENDPOINT holds a user name or a password.", "Leave them out, and set HF_TOKEN.");
  if (/^https?:\/\//.test(url) && parsed) return url;
  throw new InputError("HF_ENDPOINT is not an http or https address.", "Correct it or unset it.");
}

/** A successful response from the hub, or an error that says what to do about it. */
export async function askHub(repo: Repo, url: string, init: RequestInit): Promise<Response> {
  const hub = new URL(hubUrl());
  if (/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) {
    throw new SetupError(`${repo.name} is not cached, and HF_HUB_OFFLINE is set.`, "Unset it for one run.");
  }
  const headers = new Headers(init.headers);
  const token = process.env.HF_TOKEN?.trim();
  if (token && !/^[ -~]+$/.test(token))
    throw new InputError("HF_TOKEN holds a line break or a character outside ASCII.", "Copy it again.");
  // fetch itself drops the header when a redirect leaves the origin.
  if (token && new URL(url).origin === hub.origin) headers.set("authorization", `Bearer ${token}`);
  const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
    init.signal?.throwIfAborted();
    throw new SetupError(
      `Cannot reach ${hub.host} for ${repo.name}: ${causeOf(error)}.`,
      "Check the network and HF_ENDPOINT. Once downloaded, it works offline.",
    );
  });
  if (response.ok) return response;
  await response.body?.cancel();
  // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
  if ([401, 403, 404].includes(response.status)) {
    throw new SetupError(
      `${hub.host} has no ${repo.type} ${repo.name} that you may read (status ${response.status}).`,
      "Check the name. If it is gated or private, accept its terms on the hub and set HF_TOKEN.",
    );
  }
  throw new SetupError(`${hub.host} answered ${response.status} for ${repo.name}.`, "Try again later.");
}

/** fetch reports every failure as "fetch failed" or "terminated", and keeps the reason in `cause`. */
export function causeOf(error: unknown): string {
  return messageOf(error instanceof Error ? (error.cause ?? error) : error) || messageOf(error);
}
