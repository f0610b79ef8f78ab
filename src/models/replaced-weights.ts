import { SetupError } from "../support/errors.js";
import { type Model, orNull } from "./model.js";

/** The model's name came to mean other weights, so nobody knows which of them gave the latest answers. */
export class WeightsReplaced extends SetupError {
  constructor(name: string) {
    super(
      `The weights of ${name} were replaced during the run, so its results cannot be used.`,
      "Run it again, and leave the model as it is until the run ends.",
    );
  }
}

export async function assertSameWeights(model: Model): Promise<void> {
  // A server that is down says nothing about its weights, and the next request reports the fault.
  if (await orNull(model.isReplaced())) throw new WeightsReplaced(model.identity.name);
}

/** How long a server has to say what it serves. Short, since this is also asked after Ctrl-C. */
export const IDENTITY_CALL = { stallSeconds: 2 };
