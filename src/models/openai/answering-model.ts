import { SetupError } from "../../support/errors.js";
import type { HttpClient } from "../http/client.js";
import { orNull } from "../model.js";
import { IDENTITY_CALL } from "../replaced-weights.js";
import { listModels } from "./list.js";

/** The pairs of names, asked and answering, that have been found to be one model. */
const cleared = new WeakMap<HttpClient, Set<string>>();

/** Some servers answer with whichever model is loaded. That is certain only if the reply names another listed model. */
export async function assertAnsweredBy(client: HttpClient, asked: string, answering: string): Promise<void> {
  const known = cleared.get(client) ?? new Set();
  const pair = `${asked}\n${answering}`;
  if (isSpelling(answering, asked) || known.has(pair)) return;
  const data = (await orNull(listModels(client, IDENTITY_CALL))) ?? [];
  const own = data.find(({ id }) => id === asked);
  const other = data.find(({ id }) => isSpelling(answering, id));
  // llama-swap lists names that stand for others, and vLLM gives each name of a model the same root.
  const isAlias =
    (own?.meta?.llamaswap?.type ?? "model") !== "model" || (own?.root && own.root === other?.root);
  if (own && other && !isAlias) {
    throw new SetupError(
      `${client.host} was asked for "${asked}", but answered with "${client.describe(other.id)}".`,
      `Load "${asked}" on the server, and unload the other.`,
    );
  }
  cleared.set(client, known.add(pair));
}

/** A name may come back as a path, or with its default tag, or as a second instance. */
function isSpelling(a: string, b: string): boolean {
  const asPath = (name: string): string =>
    `/${name}`
      .toLowerCase()
      .replaceAll("\\", "/")
      .replace(/\.gguf$|:latest$|:\d$/, "");
  return asPath(a).endsWith(asPath(b)) || asPath(b).endsWith(asPath(a));
}
