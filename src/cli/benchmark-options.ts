import { Option } from "commander";
import { z } from "zod";
import type { Subject } from "../config/subject.js";
import { DEFAULT_SETTINGS } from "../models/settings.js";
import { METHODS, type Method, type ScorerOptions } from "../scoring/scorer.js";
import { DEFAULT_MARGIN } from "../stats/difference.js";
import { defined } from "../support/collections.js";
import { asCount, asShare } from "../support/quantities.js";
import { nearest } from "../support/suggest.js";
import { TASK_NAMES } from "../tasks/catalogue.js";
import { DEFAULT_SAMPLE_SEED } from "../tasks/dataset.js";
import type { Style } from "../tasks/prompts.js";
import { names, numberIn, positiveInteger } from "./parsers.js";
import { terminal } from "./terminal.js";

export interface PromptFlags {
  shots?: number;
  system?: string;
  chatTemplate?: boolean;
}

export interface ScoringFlags {
  scoring?: Method;
  cache: boolean;
  concurrency?: number;
}

const MAX_CONCURRENCY = 256;

/** The options of `Selection`. */
export function selectionOptions(): Option[] {
  const limit = z
    .number()
    .positive()
    .refine((n) => n < 1 || Number.isInteger(n), "It should be whole, or below 1");
  return [
    new Option("--limit <n>", "the first rows of each subject; below 1, that share").argParser(
      numberIn(limit),
    ),
    new Option("--sample <n>", "this many items of each task, at random")
      .argParser(positiveInteger)
      .conflicts("limit"),
    new Option("--sample-seed <n>", `the seed of --sample (default: ${DEFAULT_SAMPLE_SEED})`).argParser(
      numberIn(asCount(z.int().min(0))),
    ),
    new Option("--subjects <a,b>", "only these MMLU subjects").argParser(names),
    new Option("--data <dir>", "read data from this folder instead of the hub"),
  ];
}

export function promptOptions(): Option[] {
  return [
    new Option("--shots <n>", "solved examples before each question (default: the task's)").argParser(
      numberIn(z.int().min(0)),
    ),
    new Option("--system <text>", "text that stands before everything else"),
    new Option("--chat-template", "put prompts through the model's chat template"),
    new Option("--no-chat-template", "send plain text, even to a model that writes its answers"),
  ];
}

export function scoringOptions(): Option[] {
  return [
    new Option("--scoring <method>", "force a method (default: the best there is)").choices(METHODS),
    new Option("--no-cache", "neither read nor write cached scores"),
    new Option("--concurrency <n>", "requests in flight at once on a server (default: 1)").argParser(
      numberIn(z.int().min(1).max(MAX_CONCURRENCY)),
    ),
  ];
}

export function marginOption(condition = ""): Option {
  return new Option(
    "--margin <share>",
    `${condition}a difference this small counts as none (default: ${DEFAULT_MARGIN})`,
  ).argParser(numberIn(asShare(z.number().min(0).lt(1, "It should be a share: 0.02 is 2 points"))));
}

/** Among the operands of a benchmark, a word that is no task, task file or misspelt task. */
export function isModelName(operand: string): boolean {
  return !/\.ya?ml$/i.test(operand) && nearest(operand, TASK_NAMES) === undefined;
}

/** Generation settings that the user chose override a task's own. */
export function styleOf({ shots, system, chatTemplate }: PromptFlags, subject: Subject): Style {
  const { context: _, ...settings } = subject.settings;
  return defined({ shots, system, chat_template: chatTemplate, settings });
}

export function scorerOptionsOf(
  { scoring, cache, concurrency }: ScoringFlags,
  subject: Subject,
): ScorerOptions {
  return {
    settings: { ...DEFAULT_SETTINGS, ...subject.settings },
    method: scoring,
    cache,
    concurrency,
    ...terminal.control,
  };
}
