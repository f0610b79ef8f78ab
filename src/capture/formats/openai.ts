import { isObject, type JsonObject } from "../../support/json.js";
import { type Exchange, FAILED, type Format, type Found, Skip } from "../exchange.js";
import { asText, firstText, listIn, objectAt, objectsIn } from "../values.js";
import { answersIn } from "../wire/reply.js";
import { NO_CHAT, requestOf } from "../wire/request.js";

/** Logs have no standard wrapper; these are the names in use. */
const REQUEST_KEYS = [
  "request",
  "request_body",
  "requestBody",
  "req",
  "body",
  "kwargs",
  "params",
  "payload",
  "input",
  "inputs",
];
const RESPONSE_KEYS = [
  "response",
  "response_body",
  "responseBody",
  "res",
  "resp",
  "completion",
  "output",
  "outputs",
  "result",
  "reply",
  "answer",
];

/** Request logs, bare request bodies as Ollama logs them, fine-tuning files and batches. */
export const openAi: Format = {
  name: "openai",
  recognises: (record) => isBatchOutput(record) || bodyIn(record) !== undefined,
  read: (record) => [foundIn(record)],
};

function isBatchOutput(record: JsonObject): boolean {
  return (
    "custom_id" in record && !record.body && !record.params && ("response" in record || "error" in record)
  );
}

function bodyIn(record: JsonObject, depth = 0): JsonObject | undefined {
  const { messages, model, prompt, input } = record;
  const hasTurns = (list: unknown): boolean => objectsIn(list).some(({ role }) => typeof role === "string");
  if (hasTurns(messages) || hasTurns(input) || (model && Array.isArray(messages))) return record;
  for (const key of depth < 2 ? REQUEST_KEYS : []) {
    const body = record[key] ? bodyIn(objectAt(record[key]), depth + 1) : undefined;
    if (body) return body;
  }
  return model && (typeof prompt === "string" || input !== undefined) ? record : undefined;
}

function foundIn(record: JsonObject): Found {
  const joinKey = record.custom_id === undefined ? undefined : asText(record.custom_id);
  const stored = RESPONSE_KEYS.map((key) => record[key]).find(
    (value) => value !== undefined && value !== null,
  );
  const envelope = objectAt(stored);
  const status = envelope.status_code ?? envelope.status ?? record.status_code ?? record.status;
  if ((typeof status === "number" && status >= 400) || (record.error && !stored)) throw FAILED;
  const response = record.choices ? record : (envelope.body ?? stored);
  const body = bodyIn(record);
  if (body) {
    const address = firstText(record.url, record.path, record.endpoint, objectAt(record.request).url);
    return { ...exchangeAt(address, body, response), joinKey };
  }
  const [answer] = answersIn(response);
  return answer && joinKey ? { joinKey, answer } : new Skip("a batch's output without an answer");
}

/** A request and its response. Without one, the conversation's last answer is taken, as in a fine-tuning file. */
export function exchangeAt(address: string | undefined, body: JsonObject, response: unknown): Exchange {
  if (/(?<!chat)\/completions|\/embed|\/rerank/.test(address ?? "")) throw NO_CHAT;
  if (objectAt(response).object === "list" || objectAt(response).object === "text_completion") throw NO_CHAT;
  const messages = listIn(body.messages);
  const isAnswer = (turn: unknown): boolean => isObject(turn) && turn.role === "assistant";
  if (response !== undefined || !isAnswer(messages.at(-1)))
    return { request: requestOf(body), answers: answersIn(response, body.model) };
  const last = messages.findLastIndex((turn) => isAnswer(turn) && objectAt(turn).weight !== 0);
  if (last < 0) throw new Skip("its answers have weight 0");
  return {
    request: requestOf({ ...body, messages: messages.slice(0, last) }),
    answers: answersIn(messages[last], body.model),
  };
}
