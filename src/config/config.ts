import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { z } from "zod";
import { count, filledText, textList } from "../cases/fields.js";
import { rulesSchema } from "../cases/job-rules.js";
import { holdsPromptText } from "../cases/tuning.js";
import { writtenSettings } from "../cases/written-settings.js";
import { BACKENDS } from "../models/model.js";
import { readYaml } from "../support/files/yaml.js";
import { isObject } from "../support/json.js";
import { asDecimal, asMilliseconds } from "../support/quantities.js";
import { validateYaml } from "../support/schema-problems.js";

export const CONFIG_FILE = "swapgate.yaml";

/** Fields in which an unquoted `3.10` or `12e34` is a name, and no number. */
const NAMES = /^(model|container)$/;

export const serverBackendSchema = z.enum(BACKENDS).exclude(["embedded"]);

const modelEntrySchema = z
  .strictObject({
    model: filledText.describe("The name on the server, a GGUF file, or hf:org/repo"),
    host: filledText,
    backend: serverBackendSchema.describe("Skips detecting the kind of server"),
    api_key_env: filledText.describe("The environment variable that holds the API key"),
    settings: writtenSettings,
    threads: count,
    container: filledText.describe("The container whose memory is measured"),
  })
  .partial();

/** When `compare` keeps the baseline although the candidate is not blocked. */
export const thresholdsSchema = z.strictObject({
  loss_cases: count.describe("Keep when at least this many non-critical cases are lost, net"),
  loss_points: asDecimal(z.number().min(0).max(100)).describe(
    "and that is more than this many percentage points",
  ),
  latency_ratio: asDecimal(z.number().min(1)).describe(
    "Keep when the median or mean latency is over this many times as long",
  ),
  latency_ms: asMilliseconds(z.number().min(0)).describe("and at least this many milliseconds longer"),
});

export const configSchema = z
  .strictObject({
    ...modelEntrySchema.shape,
    ...rulesSchema.shape,
    cases: textList.describe("Files or folders"),
    jobs: z.record(z.string(), rulesSchema),
    models: z.record(z.string(), modelEntrySchema).describe("Short names for --model"),
    checks: z
      .record(z.string().regex(/^[\w-]+$/), filledText)
      .describe("Your own checks: a module for each name"),
    flag_tables: filledText.describe("A file from `swapgate flags`, in place of this machine's flags"),
    allow_documents: textList.describe("Folders outside the project that documents may come from"),
    compare: thresholdsSchema.partial(),
  })
  .partial();

export type Config = z.output<typeof configSchema>;
export type Thresholds = z.output<typeof thresholdsSchema>;
export type ModelEntry = z.output<typeof modelEntrySchema>;

/** Empty when there is no swapgate.yaml. The paths in it start from its own folder. */
export function readConfig(path?: string): Config {
  const file = path ?? [CONFIG_FILE, "swapgate.yml"].find((name) => existsSync(name));
  if (file === undefined) return {};
  const yaml = readYaml(file, (keys) => (NAMES.test(String(keys.at(-1))) ? "word" : holdsPromptText(keys)));
  const config = validateYaml(configSchema, file, { ...yaml, value: withoutEmptyKeys(yaml.value) });
  const located = (inner: string): string => (isAbsolute(inner) ? inner : join(dirname(file), inner));
  return {
    ...config,
    cases: config.cases?.map(located),
    checks: Object.fromEntries(
      Object.entries(config.checks ?? {}).map(([name, module]) => [name, located(module)]),
    ),
    flag_tables: config.flag_tables && located(config.flag_tables),
    allow_documents: config.allow_documents?.map(located),
  };
}

/** Commenting out every line under a key leaves it null. */
function withoutEmptyKeys(value: unknown): unknown {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutEmptyKeys(item)]));
}
