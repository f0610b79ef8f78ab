import { InputError } from "../support/errors.js";

export class UnknownModel extends InputError {
  readonly installed: readonly string[];

  constructor(host: string, name: string | undefined, installed: readonly string[], howToAdd = "") {
    const remedy =
      installed.length > 0
        ? `It has: ${installed.join(", ")}. Name one with --model`
        : "It has no models. Add one to it";
    super(
      name === undefined ? `No model was named for ${host}.` : `${host} has no model "${name}".`,
      `${remedy}${howToAdd}.`,
    );
    this.installed = installed;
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
