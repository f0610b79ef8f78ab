import type { Format } from "../exchange.js";
import { har } from "./har.js";
import { langfuse } from "./langfuse.js";
import { liteLlm } from "./litellm.js";
import { llmLogs } from "./llm.js";
import { lmStudio } from "./lm-studio.js";
import { openWebUi } from "./open-webui.js";
import { openAi } from "./openai.js";
import { openTelemetry } from "./opentelemetry.js";
import { openTelemetryLogs } from "./opentelemetry-logs.js";
import { recording } from "./recording.js";
import { shareGpt } from "./sharegpt.js";

/**
 * The first format that recognises a record reads it, so the loosest comes last. Each file gets a list of its own,
 * since some formats build on the records before.
 */
export function formatsForFile(): Format[] {
  return [
    recording,
    openWebUi,
    lmStudio,
    shareGpt,
    liteLlm,
    llmLogs(),
    langfuse,
    openTelemetryLogs(),
    openTelemetry,
    har,
    openAi,
  ];
}

export const FORMAT_NAMES = [...new Set(formatsForFile().map(({ name }) => name)), "promptfoo"].join(", ");
