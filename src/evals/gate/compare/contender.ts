import type { Model } from "../../../models/model.js";
import type { Invocation } from "../../../records/header.js";
import { InputError } from "../../../support/errors.js";
import { sha256OfJson } from "../../../support/hash.js";
import type { GateHeader } from "../record.js";
import type { GatePlan } from "../run.js";
import { isSameModel } from "./differences.js";

/** A model that can be measured now. */
export interface Contender {
  model: Model;
  plan: GatePlan;
  /** The name in its requests, which an alias hides. */
  requested: string | undefined;
  threads: number | undefined;
  /** Lets `run --resume` continue its record. */
  invocation: Invocation;
}

/** What a record and a model that has not yet run can both tell of themselves. */
export type Setup = Pick<GateHeader, "model" | "server" | "chosen_settings" | "tuning">;

const TWO_RECORDS = "Serve each model in turn, run swapgate run on it, and give compare the two records.";

export function setupOf({ model, plan }: Contender): Setup {
  return {
    model: model.identity,
    server: model.server,
    chosen_settings: plan.settings,
    tuning: plan.tuning ?? null,
  };
}

/** The same weights and template, asked in the same way by the same version of the same server. */
export function isSameSetup(a: Setup, b: Setup): boolean {
  const rest = ({ server, chosen_settings, tuning }: Setup): string =>
    sha256OfJson([server.kind, server.version, chosen_settings, tuning]);
  return isSameModel(a, b) && rest(a) === rest(b);
}

/** Only a backend that swapgate can ask for a model can be asked to drop it. */
export function canUnload({ server }: Model): boolean {
  return server.kind === "ollama" || server.kind === "embedded";
}

export function canSwitch(a: Contender, b: Contender): boolean {
  return canUnload(a.model) || a.model.server.host !== b.model.server.host || a.requested === b.requested;
}

export function refuseUnfairPair(baseline: Contender, candidate: Contender): void {
  const [before, after] = [setupOf(baseline), setupOf(candidate)];
  const isOneModel = isSameModel(before, after) && before.server.host === after.server.host;
  if (!canSwitch(baseline, candidate)) {
    if (isOneModel) throw oneModel(before, after, TWO_RECORDS);
    throw new InputError(
      `swapgate cannot switch models on ${after.server.host}, nor confirm that one is unloaded.`,
      TWO_RECORDS,
    );
  }
  if (isOneModel && isSameSetup(before, after) && baseline.threads === candidate.threads)
    throw oneModel(
      before,
      after,
      "Name two models. To compare one with its earlier self, give a record of it.",
    );
}

/** llama-server answers to any name, so two runs under two names may both be of the model it had loaded. */
export function refuseIgnoredName(baseline: Setup, candidate: Setup): void {
  const isRenamed = baseline.model.name !== candidate.model.name;
  const isOneServer =
    baseline.server.kind === "llama-server" && baseline.server.host === candidate.server.host;
  if (!isRenamed || !isOneServer || !isSameSetup(baseline, candidate)) return;
  throw oneModel(
    baseline,
    candidate,
    "Restart llama-server with the other model. To compare two set-ups of one model, give both the same name.",
  );
}

function oneModel(baseline: Setup, candidate: Setup, remedy: string): InputError {
  const cause =
    candidate.server.kind === "llama-server" ? " llama-server ignores the name in a request." : "";
  return new InputError(
    `"${baseline.model.name}" and "${candidate.model.name}" are one served model: ${baseline.model.served}.${cause}`,
    remedy,
  );
}
