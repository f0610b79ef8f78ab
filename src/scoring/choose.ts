import type { Job, LikelihoodSource } from "../models/likelihood/source.js";
import { isFault } from "../models/model.js";
import { SetupError } from "../support/errors.js";
import type { Cache } from "./cache.js";
import { withRetries } from "./retry.js";
import type { Method, Scoring } from "./scorer.js";

const GENERATED = { method: "generated", source: "generated answers" } as const;

/** Takes the best source that passes its probe. The verdict is cached, so a rerun loads no model for it. */
export async function chooseScoring(
  sources: readonly LikelihoodSource[],
  forced: Method | undefined,
  cache: Cache,
  job: Job,
): Promise<Scoring> {
  const question = { choose: forced ?? "best", obstacles: sources.map((source) => source.obstacle?.()) };
  const known = await cache.get<Scoring>(question);
  if (known) return known;
  let failed = false;
  const scoring = await firstUsable(sources, forced, async (source) => {
    const probed = withRetries(async () => source.probe?.(job), job.signal);
    const objection = await probed.catch((error: unknown) => {
      failed = true;
      return refusalIn(error);
    });
    if (objection) await source.release?.();
    return objection;
  });
  // A probe's failure may be temporary, as a lack of memory is, and must not hold later runs to a worse method.
  if (!failed) await cache.put(question, scoring);
  return scoring;
}

async function firstUsable(
  sources: readonly LikelihoodSource[],
  forced: Method | undefined,
  objection: (source: LikelihoodSource) => Promise<string | undefined>,
): Promise<Scoring> {
  const asked = `--scoring ${forced} was given.`;
  if (forced === "generated") return { ...GENERATED, reason: asked };
  const objections = new Set<string>();
  const because = (): string => `${[...objections].join("; ")}.`;
  for (const source of sources.filter(({ method }) => method === (forced ?? method))) {
    const found = source.obstacle?.() ?? (await objection(source));
    if (found) {
      objections.add(found);
      continue;
    }
    const reason =
      source.method === "exact"
        ? "Every token's probability can be read."
        : `Not exact, because ${because()}`;
    return { method: source.method, source: source.name, reason: forced ? asked : reason };
  }
  if (!forced) return { ...GENERATED, reason: `No likelihoods, because ${because()}` };
  throw new SetupError(
    `Scoring cannot be ${forced}, because ${because()}`,
    "Leave out --scoring to take the best method there is.",
  );
}

/** A refusal rules the source out. A server that is down or busy says nothing about it, and is an error. */
function refusalIn(error: unknown): string {
  if (!isFault(error, "rejected", "broken_stream")) throw error;
  if ("status" in error && (error.status === 401 || error.status === 403)) throw error;
  return `a probe failed (${error.message.replace(/\.$/, "")})`;
}
