import type { JsonObject } from "../../support/json.js";
import { type Exchange, FAILED, type Format, Skip } from "../exchange.js";
import { asText, decoded, listIn, objectAt } from "../values.js";
import { answersIn } from "../wire/reply.js";
import { NO_CHAT, requestOf } from "../wire/request.js";

const ALTERED = /litellm_truncated|redacted-by-litellm|truncated by litellm/;

/** Callback logs and spend logs. Their `metadata` names users and keys, and only its status is read. */
export const liteLlm: Format = {
  name: "litellm",
  recognises: (record) => "call_type" in record || ("request_id" in record && "spend" in record),
  read: (record) => [exchangeOf(record)],
};

function exchangeOf(record: JsonObject): Exchange {
  if ((record.status ?? objectAt(record.metadata).status) === "failure") throw FAILED;
  if (/^true$/i.test(asText(record.cache_hit))) throw new Skip("it was answered from a cache");
  if (/text_completion|embed|image|speech|transcri|rerank|moderation/.test(asText(record.call_type)))
    throw NO_CHAT;

  const proxied = objectAt(record.proxy_server_request);
  const body = { ...objectAt(record.model_parameters), ...objectAt(proxied.body ?? proxied) };
  const logged = decoded(record.messages);
  const messages =
    listIn(logged).length > 0 || (logged && typeof logged === "string")
      ? logged
      : (body.messages ?? body.input);
  if (!messages) throw new Skip("LiteLLM did not store the prompt (see store_prompts_in_spend_logs)");
  if (ALTERED.test(asText([messages, body.tools, body.system])))
    throw new Skip("LiteLLM cut or hid the prompt");
  const answers = answersIn(record.response, record.model);
  return { request: requestOf({ ...body, messages }), answers: ALTERED.test(asText(answers)) ? [] : answers };
}
