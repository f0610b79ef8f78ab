import { judgementOf } from "../../checks/checker.js";
import { type Finding, failure, fault, warning } from "../../checks/finding.js";
import { capabilitiesOf } from "../../models/capabilities.js";
import { type Model, ModelError } from "../../models/model.js";
import type { Settings } from "../../models/settings.js";
import { UNMEASURED } from "../../runner/measurement.js";
import { countOf } from "../../support/text.js";
import type { GuardRecord, GuardResult } from "./record.js";
import { type GuardVerdict, unanswered, verdict } from "./verdict.js";

export const OVERLONG_ID = "overlong_prompt";

const SENTENCE = "The old dog sat by the door all day long. ";
const SENTENCE_WORDS = 10;
const TIMES_THE_CONTEXT = 1.5;
/** A server that ignores the token limit is not waited for. */
const CHUNKS_READ = 50;

/**
 * Sends more words than the context has tokens. It reads the stream itself, because the runner reports a
 * refusal and a silent cut that it noticed as the same fault, and here they are opposites.
 */
export async function probeOverlong(
  model: Model,
  settings: Settings,
  context: number | null,
  signal: AbortSignal | undefined,
): Promise<GuardResult> {
  const sentences = Math.ceil(((context ?? settings.context) * TIMES_THE_CONTEXT) / SENTENCE_WORDS);
  const words = sentences * SENTENCE_WORDS;
  const input = [{ role: "user" as const, content: `${SENTENCE.repeat(sentences)}Who sat by the door?` }];
  const reply = { chunks: 0, promptTokens: null as number | null };
  let findings: Finding[];
  try {
    for await (const chunk of model.stream({
      input,
      settings: { ...settings, max_tokens: 2 },
      cold: true,
      signal,
    })) {
      reply.chunks += 1;
      if (chunk.type === "finish") reply.promptTokens = chunk.promptTokens;
      if (reply.chunks > CHUNKS_READ) break;
    }
    const tookItWhole = reply.promptTokens === null ? context === null : reply.promptTokens >= words;
    findings = [tookItWhole ? fitted(words) : cut(words)];
  } catch (error) {
    if (!(error instanceof ModelError) || error.fault === "unreachable") throw error;
    findings = findingsOn(error, reply.chunks > 0, words);
  }
  const identity = { id: OVERLONG_ID, job: OVERLONG_ID };
  return {
    type: "result",
    ...identity,
    attempt: 1,
    ...judgementOf(findings),
    ...UNMEASURED,
    memory_note: "Not measured for this probe.",
    prompt_tokens: reply.promptTokens,
    case: { ...identity, critical: true, meta: { words } },
  };
}

export function judgeOverlong({ header, results }: GuardRecord): GuardVerdict {
  const result = results.find(({ id }) => id === OVERLONG_ID);
  if (!result || result.status === "error") return unanswered([result]);
  const [finding] = result.findings;
  const { refusesOnlyWith: field } = capabilitiesOf(header);
  const condition =
    field &&
    `The refusal needs "${field}" in the request, as swapgate sends. Without it, your app's long prompts are cut.`;
  if (!finding) return { ...verdict("pass", "A prompt longer than the context was refused."), condition };
  return verdict(result.status === "fail" ? "fail" : "inconclusive", finding.explanation);
}

function findingsOn(error: ModelError, replyBegan: boolean, words: number): Finding[] {
  if (error.fault === "context_overflow") return replyBegan ? [cut(words)] : [];
  if (error.fault === "rejected")
    return [warning("refused_otherwise", `It was refused, but not clearly for its length: ${error.message}`)];
  return [fault(error.fault, error.message)];
}

function cut(words: number): Finding {
  return failure(
    "prompt_cut",
    `A prompt of ${countOf(words, "word")} was cut to fit and answered, not refused.`,
  );
}

function fitted(words: number): Finding {
  return warning(
    "prompt_fitted",
    `A prompt of ${countOf(words, "word")} may have fitted. Give the real --context.`,
  );
}
