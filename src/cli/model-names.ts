import type { Command } from "commander";
import { readConfig } from "../config/config.js";
import { resolveSubject } from "../config/subject.js";
import { takeInventory } from "../models/inventory.js";
import { InputError } from "../support/errors.js";
import { choicesOf, type ServerFlags } from "./options.js";
import { terminal } from "./terminal.js";

/** The list is only a help, so a server that does not answer is not waited for. */
const LISTING_MS = 5000;
const CASES_OR_RECORD = /\.(ya?ml|jsonl?|[ct]sv)$|^cases[/\\]?$/i;

/** Takes the operand that `isModel` accepts as `--model`, so that `swapgate run NAME` works. */
export function takeModelOperand(
  command: Command,
  isModel: (operand: string, index: number) => boolean = () => true,
): void {
  const models = command.args.filter(isModel);
  const [model, ...more] = models;
  if (model === undefined) return;
  const file = models.find((operand) => CASES_OR_RECORD.test(operand));
  if (file !== undefined) {
    throw new InputError(
      `${file} is not a model.`,
      "Name case files after --cases, and a record to continue after --resume.",
    );
  }
  if (more.length > 0 || command.getOptionValueSource("model") === "cli") {
    throw new InputError(
      `${command.name()} takes one model.`,
      "For several, use swapgate compare or swapgate pick.",
    );
  }
  command.args = command.args.toSpliced(command.args.indexOf(model), 1);
  command.setOptionValueWithSource("model", model, "cli");
}

/** `text`, and after it the server's models unless the flags name one. */
export async function withInstalledModels(text: string, flags: ServerFlags): Promise<string> {
  if (flags.model !== undefined) return text;
  const { target } = resolveSubject(choicesOf(flags), { ...readConfig(flags.config), model: undefined });
  const signal = AbortSignal.any([terminal.signal, AbortSignal.timeout(LISTING_MS)]);
  const inventory = await takeInventory(target, { signal }).catch(() => undefined);
  const names = inventory?.models.map(({ name }) => name).join(", ");
  return names ? `${text} ${inventory?.server.host} has ${names}.` : text;
}
