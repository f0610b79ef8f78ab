import { Option } from "commander";
import type { SuiteChoices } from "../config/project.js";
import { names } from "./parsers.js";

export type SuiteFlags = Omit<SuiteChoices, "checks">;

export function requireOption(): Option {
  return new Option("--require <job...>", "exit 1 if one of these jobs is blocked").argParser(names);
}

export function untilDecidedOption(): Option {
  return new Option(
    "--until-decided",
    "ask critical and hard cases first, and stop once the verdict cannot change",
  );
}
