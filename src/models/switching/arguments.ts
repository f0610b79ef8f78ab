import { sha256OfJson } from "../../support/hash.js";

/** Where the server listens, what it calls the model, its secrets, and the file that the digest stands for. */
const WITHOUT_EFFECT = /^(-m|-a|--model|--alias|--host|--port|--api-key|-hft|--hf-token)$/;
const SECRET_VARIABLE = /^\w*(KEY|TOKEN|SECRET|PASSWORD)(_\w*)?=/i;

/** The value of an option in a command line. */
export function optionIn(args: readonly string[], option: string): string | undefined {
  return args.includes(option) ? args[args.lastIndexOf(option) + 1] : undefined;
}

/** Tells apart two entries that start a server on one file with different options. */
export function hashOfArguments(args: readonly string[]): string {
  const hasEffect = (word: string, index: number): boolean =>
    !WITHOUT_EFFECT.test(word.replace(/=.*/, "")) &&
    !WITHOUT_EFFECT.test(args[index - 1] ?? "") &&
    !SECRET_VARIABLE.test(word);
  return sha256OfJson(args.filter(hasEffect));
}
