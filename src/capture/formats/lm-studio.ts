import { isObject, type JsonObject } from "../../support/json.js";
import { type Format, type Found, Skip } from "../exchange.js";
import { asText, firstText, objectAt, objectsIn } from "../values.js";
import { callOf, resultOf } from "../wire/content.js";
import { type ChatTurn, exchangesOfChat, UNFINISHED } from "../wire/conversation.js";
import { withoutReasoning } from "../wire/reply.js";
import { type Setup, setupOf } from "../wire/request.js";
import { toolTurn } from "../wire/turns.js";

/** A `.conversation.json` file. */
export const lmStudio: Format = {
  name: "lm-studio",
  recognises: ({ messages, tokenCount }) =>
    Array.isArray(messages) &&
    (messages.length > 0 ? "versions" in objectAt(messages[0]) : tokenCount !== undefined),
  read,
};

function read(file: JsonObject): Iterable<Found> {
  const own = fieldsOf(file.perChatPredictionConfig);
  const system = firstText(own["llm.prediction.systemPrompt"], file.systemPrompt);
  return exchangesOfChat(system, chatTurns(file, own), setupFrom(own));
}

function* chatTurns(file: JsonObject, own: JsonObject): Generator<ChatTurn> {
  for (const { versions, currentlySelected } of objectsIn(file.messages)) {
    const all = objectsIn(versions);
    yield* turnsOfVersion(all[Number(asText(currentlySelected))] ?? all[0] ?? {}, own);
  }
}

function turnsOfVersion(version: JsonObject, own: JsonObject): ChatTurn[] {
  if (!version.steps) {
    // `preprocessed` is what the model got, with any attached document written out.
    const parts = objectsIn(objectAt(version.preprocessed).content ?? version.content);
    if (parts.some(({ type }) => type === "file"))
      throw new Skip("it has an attachment that the file does not hold");
    const role = version.role === "assistant" || version.role === "system" ? version.role : "user";
    return [{ turn: { role, content: textOf(parts) } }];
  }
  const chat: ChatTurn[] = [];
  for (const step of objectsIn(version.steps)) {
    if (step.type !== "contentBlock" || objectAt(step.style).type === "thinking") continue;
    const parts = objectsIn(step.content);
    const results = parts.filter(({ type }) => type === "toolCallResult");
    for (const part of results)
      chat.push({ turn: toolTurn(resultOf({ ...part, id: part.toolCallRequestId })) });
    if (results.length > 0) continue;
    const calls = parts
      .filter(({ type }) => type === "toolCallRequest")
      .map((part) =>
        callOf(part.toolCallRequest ?? { ...part, id: part.toolCallRequestId, arguments: part.parameters }),
      );
    // One reply can be spread over several steps.
    const before = chat.at(-1)?.turn.role === "assistant" ? chat.pop() : undefined;
    const allCalls = [...(before?.turn.tool_calls ?? []), ...calls];
    const content = (before?.turn.content ?? "") + textOf(parts);
    chat.push({
      ...before,
      ...(isObject(step.genInfo) && generationOf(step.genInfo, own)),
      turn: { role: "assistant", content, tool_calls: allCalls.length > 0 ? allCalls : undefined },
    });
  }
  for (const { turn } of chat) if (turn.role === "assistant") turn.content = withoutReasoning(turn.content);
  return chat;
}

function textOf(parts: JsonObject[]): string {
  return parts
    .map(({ type, text, isStructural }) => (type === "text" && !isStructural ? asText(text) : ""))
    .join("");
}

function generationOf(info: JsonObject, own: JsonObject): Omit<ChatTurn, "turn"> {
  const { stopReason, promptTokensCount } = objectAt(info.stats);
  return {
    setup: setupFrom({ ...own, ...fieldsOf(info.loadModelConfig), ...fieldsOf(info.predictionConfig) }),
    about: {
      model: firstText(info.identifier),
      promptTokens: Number(asText(promptTokensCount)) || undefined,
    },
    skip: /^(userStopped|modelUnloaded|failed)$/.test(asText(stopReason)) ? UNFINISHED : undefined,
  };
}

/** A setting with a tick box counts only while that is ticked. */
function fieldsOf(config: unknown): JsonObject {
  return Object.fromEntries(
    objectsIn(objectAt(config).fields).map(({ key, value }) => [
      asText(key),
      isObject(value) && "checked" in value ? (value.checked ? value.value : undefined) : value,
    ]),
  );
}

function setupFrom(fields: JsonObject): Setup {
  const field = (name: string): unknown => fields[`llm.prediction.${name}`];
  const structured = objectAt(field("structured"));
  return setupOf({
    temperature: field("temperature"),
    top_p: field("topPSampling"),
    top_k: field("topKSampling"),
    min_p: field("minPSampling"),
    repeat_penalty: field("repeatPenalty"),
    max_tokens: field("maxPredictedTokens"),
    stop: field("stopStrings"),
    tools: objectAt(field("tools")).tools,
    format: structured.type === "json" ? (structured.jsonSchema ?? "json") : undefined,
    num_ctx: fields["llm.load.contextLength"],
  });
}
