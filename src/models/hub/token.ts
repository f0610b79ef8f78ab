import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { InputError } from "../../support/errors.js";
import { readYesOrNo } from "../../support/quantities.js";

export interface Token {
  value: string;
  /** `HF_TOKEN`, or the path of the saved login. */
  source: string;
}

/** `HF_TOKEN`, or else what `hf auth login` saved. */
export async function findToken(): Promise<Token | undefined> {
  const given = process.env.HF_TOKEN?.trim();
  const source = given ? "HF_TOKEN" : tokenPath();
  const value = given || (await savedToken(source));
  if (!value) return undefined;
  if (/^[ -~]+$/.test(value)) return { value, source };
  throw new InputError(`${source} holds a line break or a character outside ASCII.`, "Copy it again.");
}

export function isSwitchedOn(variable: string): boolean {
  const reading = readYesOrNo(process.env[variable]?.trim() || "no");
  if ("value" in reading) return reading.value;
  throw new InputError(`${variable}: ${reading.problem}.`, "Correct it or unset it.");
}

async function savedToken(path: string): Promise<string> {
  if (isSwitchedOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return "";
  return (await readFile(path, "utf8").catch(() => "")).trim();
}

function tokenPath(): string {
  const { HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface");
  return (HF_TOKEN_PATH || join(home, "token")).replace(/^~(?=[/\\])/, homedir());
}
