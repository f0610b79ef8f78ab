import { splitReasoning } from "../../models/reply/reasoning.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { attempt, FAILED, Skip, type StoredAnswer } from "../exchange.js";
import { asText, decoded, firstText, objectAt, objectsIn } from "../values.js";
import { eventsIn, joinStream } from "./stream.js";
import { type Turn, turnsOf } from "./turns.js";

/** The answer in a response of any common API, whole or as its raw stream. Throws if the request failed. */
export function answersIn(response: unknown, model?: unknown): StoredAnswer[] {
  const value = decoded(response);
  const events = eventsIn(value);
  const body = events ? joinStream(events) : value;
  const whole = objectAt(body);
  // A model's own JSON answer may have a key "error" too.
  const isEnvelope = isObject(response) || events || isObject(whole.error) || Object.keys(whole).length === 1;
  if (whole.error && isEnvelope) throw FAILED;
  // An answer that cannot be read leaves the request as good as it was.
  const turns = attempt(() =>
    turnsOf(replyItems(body) ?? [{ role: "assistant", content: asAnswer(response, body) }]),
  );
  const last = turns instanceof Skip ? undefined : turns.findLast(({ role }) => role === "assistant");
  const answer = last && answerFrom(last);
  if (!answer) return [];
  const ending = firstText(objectsIn(whole.choices)[0]?.finish_reason, whole.done_reason, whole.stop_reason);
  const isCut = ending === "length" || ending === "max_tokens";
  return [{ ...answer, model: firstText(whole.model, model), promptTokens: promptTokensIn(whole), isCut }];
}

/** Undefined when the value is not the response of an API, but the answer itself. */
function replyItems(body: unknown): unknown[] | undefined {
  const asAssistant = (message: JsonObject): JsonObject[] => [{ ...message, role: "assistant" }];
  const isItem = (item: unknown): unknown =>
    isObject(item) && (item.role || item.type === "function_call" || item.type === "reasoning");
  if (Array.isArray(body)) return body.every(isItem) ? body : undefined;
  if (!isObject(body)) return undefined;
  const [choice] = objectsIn(body.choices ?? body.candidates);
  if (choice) return asAssistant(objectAt(choice.message ?? choice.content ?? { content: choice.text }));
  if (Array.isArray(body.output))
    return objectsIn(body.output).filter(({ type }) => type === "message" || type === "function_call");
  if (isObject(body.message)) return asAssistant(body.message);
  if (Array.isArray(body.messages)) return body.messages.slice(-1);
  if (typeof body.response === "string" && "done" in body) return asAssistant({ content: body.response });
  const isTurn = /^(assistant|ai|model)$/.test(firstText(body.role, body.type) ?? "") || body.tool_calls;
  return isTurn ? asAssistant(body) : undefined;
}

/** An answer that is JSON keeps the text that the model wrote, where the log has it. */
function asAnswer(response: unknown, body: unknown): string {
  if (body === undefined || body === null || (isObject(body) && Object.keys(body).length === 0)) return "";
  return typeof response === "string" ? response : asText(response);
}

export function answerFrom({ content, tool_calls = [] }: Turn): StoredAnswer | undefined {
  const answer = withoutReasoning(content);
  const calls = tool_calls.map(({ name, arguments: given }) => ({ name, arguments: given }));
  return answer === "" && calls.length === 0 ? undefined : { answer, calls };
}

export function withoutReasoning(text: string): string {
  return text.slice(splitReasoning(text).answerStart).trim();
}

export function promptTokensIn(body: JsonObject): number | undefined {
  const usage = objectAt(body.usage);
  const counts = [usage.prompt_tokens, usage.input_tokens, body.prompt_eval_count];
  return counts.find((count) => typeof count === "number");
}
