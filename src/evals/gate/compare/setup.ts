import { capabilitiesOf } from "../../../models/capabilities.js";
import { changedParts, type Served, servingOf } from "../../../records/identity.js";
import { InputError } from "../../../support/errors.js";
import type { JsonObject } from "../../../support/json.js";
import type { GateHeader } from "../record.js";
import { isSameModel } from "./differences.js";

/** A model, its server, and the way in which it is asked. */
export type Setup = Served & Pick<GateHeader, "chosen_settings" | "tuning">;

export function isSameSetup(a: Setup, b: Setup): boolean {
  const partsOf = (setup: Setup): JsonObject => ({
    ...servingOf(setup),
    settings: setup.chosen_settings,
    tuning: setup.tuning,
  });
  return isSameModel(a, b) && changedParts(partsOf(a), partsOf(b)).length === 0;
}

/** Where a server answers to any name, two runs under two names may both be of the model it had loaded. */
export function assertTwoModels(baseline: Setup, candidate: Setup): void {
  const isRenamed = baseline.model.name !== candidate.model.name;
  const isOneServer = capabilitiesOf(baseline).ignoresName && baseline.server.host === candidate.server.host;
  if (!isRenamed || !isOneServer || !isSameSetup(baseline, candidate)) return;
  throw oneModelError(
    baseline,
    candidate,
    `Restart ${baseline.server.kind} with the other model. To compare two set-ups of one model, give both the same name.`,
  );
}

export function oneModelError(baseline: Setup, candidate: Setup, remedy: string): InputError {
  const { ignoresName } = capabilitiesOf(candidate);
  const cause = ignoresName ? ` ${candidate.server.kind} ignores the name in a request.` : "";
  return new InputError(
    `"${baseline.model.name}" and "${candidate.model.name}" are one served model: ${baseline.model.served}.${cause}`,
    remedy,
  );
}
