import { parseAddress } from "../models/http/address.js";
import { shellWord } from "../support/text.js";

/** The flags without which a later command would not meet the same server, cases or settings. */
export const CARRIED = {
  server: ["host", "backend", "apiKeyEnv", "config", "threads", "stallTimeout", "pid", "container", "start"],
  suite: ["cases", "maxMemory", "flagTables", "allowDocuments", "config"],
  settings: "context maxTokens think temperature seed topP topK repeatPenalty stop omit".split(" "),
};

/** Stands in a printed command for a model that the user has yet to choose. */
export const SOME_MODEL = "NAME";

/** A command to paste into a shell. `flags` are keyed as Commander keys them, and an address loses its password. */
export function commandLine(name: string, operands: readonly string[] = [], flags: object = {}): string {
  const words = Object.entries(flags).flatMap(([key, value]: [string, unknown]) => {
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (value === undefined || typeof value === "boolean") return value ? [flag] : [];
    const values = key === "host" ? [parseAddress(String(value)).base] : [value].flat().map(String);
    return values.length > 0 ? [flag, ...values] : [];
  });
  return ["swapgate", name, ...operands, ...words].map(shellWord).join(" ");
}

/** Those of `flags` that one of the lists names, in the order of the lists. */
export function carried(flags: object, ...lists: (readonly string[])[]): Record<string, unknown> {
  const given = new Map(Object.entries(flags));
  return Object.fromEntries(lists.flat().map((name) => [name, given.get(name)]));
}
