import { InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import { serverBackendSchema } from "../config/config.js";
import type { SuiteChoices } from "../config/project.js";
import { API_KEY_VARIABLE, type Choices } from "../config/subject.js";
import { DEFAULT_STALL_SECONDS } from "../models/http/client.js";
import { DEFAULT_SETTINGS, OMITTABLE, type Settings, settingsSchema } from "../models/settings.js";
import { CACHE_MODES } from "../runner/prompt-cache.js";
import { names, numberIn, positiveInteger, seconds, size, tokens } from "./parsers.js";

export interface ConfigOption {
  config?: string;
}

export interface ServerFlags extends ConfigOption, Omit<Choices, "settings" | "stallSeconds"> {
  stallTimeout?: number;
  start?: boolean;
}

export interface SettingFlags
  extends Partial<Pick<Settings, "temperature" | "seed" | "context" | "stop" | "think" | "omit">> {
  topP?: number;
  topK?: number;
  repeatPenalty?: number;
  maxTokens?: number;
}

export type SuiteFlags = Omit<SuiteChoices, "checks">;

export interface OutputFlags {
  json?: boolean;
  export?: string;
}

const THINKING_MODES = ["on", "off", "low", "medium", "high"];

export function configOption(): Option {
  return new Option("--config <file>", "configuration (default: swapgate.yaml, if there is one)");
}

export function modelOption(): Option {
  return new Option(
    "-m, --model <name>",
    "a name on the server, ./file.gguf, hf:org/repo[:quant], or a key under models:",
  );
}

export function hostOption(): Option {
  return new Option("--host <url>", "the server (default: LLM_HOST, OLLAMA_HOST, or Ollama's own address)");
}

export function jsonOption(): Option {
  return new Option("--json", "print one JSON object and nothing else");
}

/** Where the model is. `compare` names its models as operands, so `--model` is apart. */
export function serverOptions(): Option[] {
  return [
    hostOption(),
    new Option("--backend <kind>", "skip detecting the kind of server").choices(serverBackendSchema.options),
    new Option(
      "--api-key-env <variable>",
      `the variable that holds the API key (default: ${API_KEY_VARIABLE})`,
    ),
    new Option("--threads <n>", "CPU threads, for the embedded engine and Ollama").argParser(positiveInteger),
    new Option(
      "--stall-timeout <seconds>",
      `give up on a silent server (default: ${DEFAULT_STALL_SECONDS})`,
    ).argParser(seconds(z.number().positive().max(1_000_000))),
    configOption(),
    new Option("--start", "if nothing is listening, run ollama serve until this command ends"),
  ];
}

export function processOptions(): Option[] {
  return [
    new Option("--pid <pid>", "the server's process, whose family's memory is measured")
      .argParser(positiveInteger)
      .conflicts("container"),
    new Option("--container <name>", "the container whose memory is measured"),
  ];
}

export function settingOptions(): Option[] {
  const setting = (
    flags: string,
    key: Exclude<keyof Settings, "stop" | "think" | "omit">,
    text: string,
  ): Option =>
    new Option(flags, `${text} (default: ${DEFAULT_SETTINGS[key]})`).argParser(
      numberIn(settingsSchema.shape[key]),
    );
  return [
    setting("--context <tokens>", "context", "context size").argParser(tokens),
    setting("--max-tokens <n>", "max_tokens", "most output tokens, reasoning included").argParser(tokens),
    new Option("--think <mode>", "reasoning (default: the model's own)").choices(THINKING_MODES),
    setting("--temperature <t>", "temperature", "sampling temperature"),
    setting("--seed <n>", "seed", "sampling seed"),
    setting("--top-p <p>", "top_p", "nucleus sampling"),
    setting("--top-k <k>", "top_k", "top-k sampling; 0 is off"),
    setting("--repeat-penalty <x>", "repeat_penalty", "1 is off"),
    new Option("--stop <text...>", "stop strings"),
    new Option(
      "--omit <field...>",
      "leave out fields that the server refuses, such as top_k,min_p",
    ).argParser(omittedFields),
  ];
}

function omittedFields(typed: string, earlier: Settings["omit"] = []): Settings["omit"] {
  const given = names(typed, earlier);
  const unknown = given.find((name) => !OMITTABLE.some((field) => field === name));
  if (unknown !== undefined) throw new InvalidArgumentError(`Choose from ${OMITTABLE.join(", ")}.`);
  return OMITTABLE.filter((field) => given.includes(field));
}

export function promptCacheOption(): Option {
  return new Option(
    "--prompt-cache <mode>",
    "time each case with nothing cached, or with its system prompt, tools and earlier turns cached (default: cold)",
  ).choices(CACHE_MODES);
}

export function jobOption(description = "only these jobs"): Option {
  return new Option("--job <name...>", description).argParser(names);
}

export function requireOption(): Option {
  return new Option("--require <job...>", "exit 1 if one of these jobs is blocked").argParser(names);
}

export function untilDecidedOption(): Option {
  return new Option(
    "--until-decided",
    "ask critical and hard cases first, and stop once the verdict cannot change",
  );
}

/** The options of `SuiteFlags`: which cases, and how they are judged. */
export function suiteOptions(): Option[] {
  return [
    new Option("--cases <path...>", "case files or folders (default: cases/, else the starter suite)"),
    new Option("--max-memory <size>", "fail cases above this resident memory, such as 20G").argParser(size),
    new Option(
      "--flag-tables <file>",
      "check commands against another machine's flags (see: swapgate flags)",
    ),
    new Option("--allow-documents <folder...>", "let cases read documents from outside the current folder"),
  ];
}

export function outputOptions(): Option[] {
  return [new Option("--export <dir>", "also write HTML, Markdown, CSV and SVG charts there"), jsonOption()];
}

/** What the flags say of the model, in the terms of the application layer. */
export function choicesOf<Flags extends ServerFlags & SettingFlags>(options: Flags): Flags & Choices {
  const { temperature, seed, context, think, omit } = options;
  const settings = {
    temperature,
    seed,
    context,
    think,
    omit,
    stop: options.stop?.filter(Boolean),
    top_p: options.topP,
    top_k: options.topK,
    repeat_penalty: options.repeatPenalty,
    max_tokens: options.maxTokens,
  };
  return { ...options, settings, stallSeconds: options.stallTimeout };
}
