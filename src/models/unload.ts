import { SetupError } from "../support/errors.js";
import { capabilitiesOf } from "./capabilities.js";
import type { Model } from "./model.js";

/** Makes room for another model, where the server can unload one. */
export async function unloadFully(model: Model): Promise<void> {
  if (!capabilitiesOf(model).canUnload || (await model.unload())) return;
  throw new SetupError(
    `${model.identity.name} is still loaded, and would take memory and time from the other model.`,
    "Stop whatever else is using it, and run the same command again.",
  );
}
