import { InputError } from "../support/errors.js";

export class UnknownModel extends InputError {
  constructor(host: string, name: string | undefined, installed: readonly string[], howToAdd = "") {
    // A name that was given may have been an operand, of a command that has no --model.
    const choose = name === undefined ? "Name one with --model" : "Name one of these";
    const remedy =
      installed.length > 0 ? `It has: ${installed.join(", ")}. ${choose}` : "It has no models. Add one to it";
    super(
      name === undefined ? `No model was named for ${host}.` : `${host} has no model "${name}".`,
      `${remedy}${howToAdd}.`,
    );
  }
}

/** The entry that goes by this name, or without a name the only one. */
export function pickModel<T>(
  host: string,
  name: string | undefined,
  entries: readonly T[],
  namesOf: (entry: T) => [string, ...string[]],
): T {
  const [only] = entries.length === 1 ? entries : [];
  const found = name === undefined ? only : entries.find((entry) => namesOf(entry).includes(name));
  if (found) return found;
  const installed = entries.map((entry) => namesOf(entry)[0]);
  throw new UnknownModel(host, name, installed);
}
