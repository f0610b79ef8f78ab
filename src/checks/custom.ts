import { pathToFileURL } from "node:url";
import type { Case } from "../cases/case.js";
import type { ToolCall } from "../models/message.js";
import { InputError, messageOf } from "../support/errors.js";
import { withRoundedNumbers } from "../support/json.js";
import { type Finding, failure, fault } from "./finding.js";

export interface CheckInput {
  /** Trimmed, without reasoning. */
  answer: string;
  toolCalls: ToolCall[];
  case: Case;
  /** What the case wrote under this check's name. */
  options: unknown;
}

/** `true` passes. `false`, or a sentence that says what is wrong, fails. */
export type CustomCheck = (input: CheckInput) => boolean | string | Promise<boolean | string>;

export type CustomChecks = Record<string, CustomCheck>;

/** Imports each module's default export. Only the configuration names modules; a case file never does. */
export async function importChecks(modules: Record<string, string>): Promise<CustomChecks> {
  const entries = Object.entries(modules).map(async ([name, path]) => {
    const module: { default?: unknown } = await import(pathToFileURL(path).href).catch((error: unknown) => {
      throw new InputError(
        `Cannot load the check "${name}" from ${path}: ${messageOf(error)}`,
        "Mend the module or its path.",
      );
    });
    if (typeof module.default === "function") return [name, module.default as CustomCheck] as const;
    throw new InputError(
      `${path} has no default export that is a function.`,
      "Write: export default ({ answer }) => ...",
    );
  });
  return Object.fromEntries(await Promise.all(entries));
}

export async function runCustomCheck(
  name: string,
  check: CustomCheck | undefined,
  input: CheckInput,
): Promise<Finding[]> {
  const broken = (cause: string): Finding[] => [
    fault(`check_error:${name}`, `The check "${name}" ${cause}.`),
  ];
  if (!check) return broken("is not named in swapgate.yaml");
  try {
    const outcome: unknown = await check(structuredClone(withRoundedNumbers(input)));
    if (outcome === true) return [];
    if (outcome === false) return [failure(name, `The check "${name}" did not accept the answer.`)];
    if (typeof outcome === "string" && outcome !== "") return [failure(name, outcome)];
    return broken("should return true, false or a sentence");
  } catch (error) {
    return broken(`threw: ${messageOf(error)}`);
  }
}
