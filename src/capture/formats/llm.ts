import { sha256 } from "../../support/hash.js";
import type { JsonObject } from "../../support/json.js";
import { attempt, type Format, type Found, Skip } from "../exchange.js";
import { asText, firstText, objectAt, objectsIn } from "../values.js";
import { callOf, IMAGE_MISSING, resultOf } from "../wire/content.js";
import { exchangeOf, HISTORY_TURNS, TOO_LATE } from "../wire/conversation.js";
import { setupOf } from "../wire/request.js";
import { type Turn, toolTurn } from "../wire/turns.js";

/** How many conversations are remembered. A row that continues an older one is skipped. */
const CONVERSATIONS_KEPT = 1000;
const FORGOTTEN = new Skip("its conversation began too far back in the log");

interface Conversation {
  system?: string;
  turns: Turn[];
}

/** The rows of `llm logs --json`. Each holds one step, so its history is rebuilt from the rows before. */
export function llmLogs(): Format {
  const recent = new Map<string, Conversation>();
  /** Why the rest of a conversation cannot be rebuilt. */
  const ended = new Map<string, Skip>();
  return {
    name: "llm",
    recognises: (row) =>
      "conversation_id" in row && "prompt" in row && ("datetime_utc" in row || "options_json" in row),
    read(row): Found[] {
      const id = asText(row.conversation_id ?? row.id);
      const conversation = recent.get(id) ?? { turns: [] };
      const found = ended.get(id) ?? attempt(() => addRow(conversation, row));
      recent.delete(id);
      if (found instanceof Skip) ended.set(id, found);
      else recent.set(id, conversation);
      for (const oldest of recent.keys()) {
        if (recent.size <= CONVERSATIONS_KEPT) break;
        recent.delete(oldest);
        ended.set(oldest, FORGOTTEN);
      }
      return [found];
    },
  };
}

function addRow(conversation: Conversation, row: JsonObject): Found {
  const { turns } = conversation;
  if (turns.length > HISTORY_TURNS) throw TOO_LATE;
  if (objectsIn(row.attachments).length > 0) throw IMAGE_MISSING;
  conversation.system = withFragments(row.system, row.system_fragments, "\n\n") || conversation.system;
  for (const result of objectsIn(row.tool_results)) turns.push(toolTurn(resultOf(result)));
  const prompt = withFragments(row.prompt, row.prompt_fragments, "\n");
  if (prompt) turns.push({ role: "user", content: prompt });

  const calls = objectsIn(row.tool_calls).map(callOf);
  const turn: Turn = {
    role: "assistant",
    content: asText(row.response),
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const options = objectAt(row.options_json);
  const format = row.schema_json ?? (options.json_object ? "json" : undefined);
  const found = exchangeOf(conversation.system, turns, {
    turn,
    setup: setupOf({ ...options, tools: row.tools, format }),
    about: { model: firstText(row.model), promptTokens: Number(asText(row.input_tokens)) || undefined },
  });
  turns.push(turn);
  return found;
}

function withFragments(typed: unknown, fragments: unknown, separator: string): string {
  const text = asText(typed);
  const before = objectsIn(fragments).map(({ content, hash }) => {
    const fragment = asText(content);
    if (fragment.includes("...") && sha256(fragment) !== hash)
      throw new Skip("its fragments were shortened (export with --expand)");
    return fragment;
  });
  return [...before.filter((fragment) => !text.includes(fragment)), text].filter(Boolean).join(separator);
}
