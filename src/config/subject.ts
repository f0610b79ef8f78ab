import type { ProcessChoice } from "../machine/memory/locate.js";
import type { Target } from "../models/connect.js";
import { parseAddress } from "../models/http/address.js";
import type { Settings } from "../models/settings.js";
import { defined } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { Config, ModelEntry } from "./config.js";

export const API_KEY_VARIABLE = "LLM_API_KEY";

/** The model to measure: where it is, and what the user chose for it. */
export interface Subject {
  target: Target;
  /** Only what the user set. */
  settings: Partial<Settings>;
  process: ProcessChoice;
  /** The variable that holds the key, if one was named. */
  apiKeyEnv?: string;
}

/** What the command line, or a caller of the library, says. */
export interface Choices extends ProcessChoice, Omit<Target, "apiKey" | "alias"> {
  apiKeyEnv?: string;
  settings?: Partial<Settings>;
}

/** Choices override the environment, which overrides the configuration. An entry under `models:` keeps its own host. */
export function resolveSubject(choices: Choices, config: Config): Subject {
  const name = choices.model ?? config.model;
  const alias = name !== undefined && Object.hasOwn(config.models ?? {}, name) ? name : undefined;
  const entry: ModelEntry = (alias !== undefined && config.models?.[alias]) || {};
  const environmentHost = hostInEnvironment();
  // What the configuration says of its own server, its key above all, never goes to one from the environment.
  const isElsewhere = entry.host !== undefined || areDifferent(config.host, environmentHost);
  const shared: ModelEntry = isElsewhere ? {} : config;
  const model = entry.model ?? name;
  const namedHost = choices.host ?? entry.host;
  const pairedHost = model === config.model ? config.host : undefined;
  const apiKeyEnv = choices.apiKeyEnv ?? entry.api_key_env ?? shared.api_key_env;
  return {
    apiKeyEnv,
    target: {
      alias,
      model,
      // With no host named for it, `model.gguf` is a file here, whatever the environment says.
      host: /\.gguf$/i.test(model ?? "")
        ? (namedHost ?? pairedHost)
        : (namedHost ?? environmentHost ?? config.host),
      backend: choices.backend ?? entry.backend ?? shared.backend,
      apiKey: apiKey(apiKeyEnv),
      threads: choices.threads ?? entry.threads ?? config.threads,
      stallSeconds: choices.stallSeconds,
    },
    settings: { ...config.settings, ...entry.settings, ...defined(choices.settings ?? {}) },
    process: {
      pid: choices.pid,
      container:
        choices.pid === undefined ? (choices.container ?? entry.container ?? shared.container) : undefined,
    },
  };
}

export function hostInEnvironment(): string | undefined {
  return process.env.LLM_HOST || process.env.OLLAMA_HOST || undefined;
}

function areDifferent(host: string | undefined, other: string | undefined): boolean {
  return host !== undefined && other !== undefined && parseAddress(host).base !== parseAddress(other).base;
}

function apiKey(variable: string | undefined): string | undefined {
  const key = process.env[variable ?? API_KEY_VARIABLE]?.trim() || undefined;
  // The name is not repeated: people paste the key itself here.
  if (variable !== undefined && !key) {
    throw new InputError(
      "The variable named for the API key is not set.",
      "Give a variable's name, not the key, and export it.",
    );
  }
  if (key && !/^[ -~]+$/.test(key)) {
    throw new InputError("The API key holds a line break or a character outside ASCII.", "Copy it again.");
  }
  return key;
}
