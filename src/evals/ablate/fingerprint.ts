import type { Settings } from "../../models/settings.js";
import { type Method, NO_USAGE } from "../../scoring/scorer.js";
import { sha256OfJson } from "../../support/hash.js";
import type { Item } from "../../tasks/dataset.js";
import { evaluateItems } from "../../tasks/evaluate.js";
import type { Prompts } from "../../tasks/prompts.js";

/** A hash of all that the model would be sent, found by a dry run. A change without effect leaves it the same. */
export async function fingerprint(
  prompts: Prompts,
  items: readonly Item[],
  method: Method,
  defaults: Settings,
): Promise<string> {
  let hash = "";
  async function addToHash(requests: readonly unknown[]): Promise<never[]> {
    hash = sha256OfJson([hash, requests]);
    return [];
  }
  await evaluateItems(
    {
      scoring: { method, source: "a dry run", reason: "" },
      loglikelihood: addToHash,
      loglikelihoodRolling: addToHash,
      generateUntil: (asked) =>
        addToHash(asked.map(({ input, settings }) => [input, { ...defaults, ...settings }])),
      applyChatTemplate: async (messages) => JSON.stringify(messages),
      usage: () => NO_USAGE,
      close: async () => {},
    },
    prompts,
    items,
    { onResult: () => {} },
  );
  return hash;
}
