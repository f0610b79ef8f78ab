import { LlamaGrammarEvaluationState, type SequenceEvaluateOptions, type Token } from "node-llama-cpp";
import type { Chunk, Finish } from "../../model.js";
import { StopFinder } from "../../reply/stops.js";
import type { GenerateTask } from "../protocol.js";
import { grammarFor } from "./grammar.js";
import type { Session } from "./session.js";
import { tokenBytes } from "./token-bytes.js";

/** The tokens that the repeat penalty looks back over, as in llama-server and Ollama. */
const PENALTY_WINDOW = 64;

export async function* generate(
  session: Session,
  task: GenerateTask,
  signal: AbortSignal,
): AsyncIterable<Chunk> {
  const { model, sequence, window } = session;
  const prompt = session.promptTokens(task.prompt);
  const budget = Math.min(task.settings.max_tokens, window - prompt.length);
  const history = [...prompt];
  const options = await samplerOptions(session, task, history);

  const cached = await session.rewind(task.cold ? [] : prompt.slice(0, -1));
  let last: Token[] = [];
  for (const batch of session.batches(prompt.slice(cached), signal)) {
    await sequence.evaluateWithoutGeneratingNewTokens(last);
    last = batch;
  }
  signal.throwIfAborted();

  const stopFinder = new StopFinder(task.settings.stop);
  let written = "";
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let reason: Finish["reason"] = "stop";
  for await (const token of sequence.evaluate(last, options)) {
    signal.throwIfAborted();
    history.push(token);
    if (model.isEogToken(token)) break;
    const text = decoder.decode(tokenBytes(model, token), { stream: true });
    const isShown =
      !model.getTokenAttributes(token).control || task.markers.some((each) => each.includes(text));
    // The line break keeps the marker from being read as the subject of a sentence.
    const opening = written === "" && task.openedWith ? `${task.openedWith}\n` : "";
    const piece = opening + (isShown ? text : "");
    written += piece;
    yield piece === "" ? { type: "activity" } : { type: "answer", text: piece };
    if (stopFinder.hasStopped(written, task.asked)) break;
    if (history.length - prompt.length === budget) {
      reason = "length";
      break;
    }
  }
  yield {
    type: "finish",
    reason,
    unparsed: { calls: task.calls },
    promptTokens: prompt.length,
    outputTokens: history.length - prompt.length,
  };
}

async function samplerOptions(
  { model }: Session,
  { settings, format }: GenerateTask,
  history: readonly Token[],
): Promise<SequenceEvaluateOptions> {
  const grammar = format && (await grammarFor(model.llama, format));
  const penalty = settings.repeat_penalty;
  return {
    temperature: settings.temperature,
    topK: settings.top_k,
    topP: settings.top_p,
    seed: settings.seed,
    repeatPenalty:
      penalty === 1 ? undefined : { penalty, punishTokens: () => history.slice(-PENALTY_WINDOW) },
    grammarEvaluationState: grammar && new LlamaGrammarEvaluationState({ model, grammar }),
    yieldEogToken: true,
  };
}
