import { InputError } from "../support/errors.js";

export class UnknownModel extends InputError {
  readonly installed: readonly string[];

  constructor(host: string, name: string | undefined, installed: readonly string[], howToAdd = "") {
    const choices = installed.length > 0 ? `It has: ${installed.join(", ")}.` : "It has no models.";
    super(
      name === undefined ? `No model was named for ${host}.` : `${host} has no model "${name}".`,
      `${choices} Name one with --model${howToAdd}.`,
    );
    this.installed = installed;
  }
}
