import type { Tool } from "../../models/model.js";
import { isThinkingLevel, type Settings, settingsSchema } from "../../models/settings.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { type ChatRequest, NO_USER_TURN, Skip } from "../exchange.js";
import { asText, decoded, firstText, listIn, objectAt, objectsIn } from "../values.js";
import { contentOf } from "./content.js";
import { type Turn, turnsOf, withPairedCalls } from "./turns.js";

/** All of a request but its conversation. */
export type Setup = Omit<ChatRequest, "messages">;

/** Each numeric setting, by the names that APIs give it. */
const SETTING_NAMES = {
  temperature: ["temperature"],
  seed: ["seed"],
  top_p: ["top_p", "topP"],
  top_k: ["top_k", "topK"],
  repeat_penalty: ["repeat_penalty", "repetition_penalty"],
  context: ["num_ctx"],
  max_tokens: ["max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict", "maxTokens"],
} as const;

/** Settings that change an answer and that a case cannot send, each with the value that changes nothing. */
const UNSENT_SETTINGS = {
  frequency_penalty: 0,
  presence_penalty: 0,
  min_p: 0,
  typical_p: 1,
  dry_multiplier: 0,
  mirostat: 0,
  logit_bias: undefined,
  grammar: undefined,
  guided_choice: undefined,
  guided_regex: undefined,
  guided_grammar: undefined,
  repeat_last_n: 64,
  tool_choice: "auto",
  parallel_tool_calls: true,
};

/** The body of a request to a chat API of OpenAI, Ollama or Anthropic. */
export function requestOf(body: JsonObject): ChatRequest {
  if (body.previous_response_id) throw new Skip("its history was kept by the server");
  return requestWith(systemIn(body), turnsOf(conversationIn(body)), setupOf(body));
}

/** A system prompt that stands beside the conversation. */
export function systemIn(body: JsonObject): string {
  const given = body.system ?? body.instructions ?? body.systemInstruction ?? body.system_instruction;
  return contentOf((isObject(given) && given.parts) || given).texts.join("\n");
}

function conversationIn(body: JsonObject): unknown[] {
  const given = decoded(body.messages ?? body.contents) ?? body.input;
  if (Array.isArray(given)) return given;
  if (typeof given === "string") return [given];
  if (body.raw || body.suffix) throw NO_CHAT;
  if (listIn(body.context).length > 0) throw new Skip("its history was sent as tokens");
  return body.prompt ? [{ role: "user", content: body.prompt, images: body.images }] : [];
}

export const NO_CHAT = new Skip("it is no chat, but a completion, an embedding or the like");

export function requestWith(system: string | undefined, turns: readonly Turn[], setup: Setup): ChatRequest {
  const isBlank = ({ content, images }: Turn): boolean => !images && content.trim() === "";
  const messages = withPairedCalls(turns.filter((turn) => turn.role !== "system" || !isBlank(turn)));
  const last = messages.at(-1);
  if (!last || !messages.some(({ role }) => role === "user")) throw NO_USER_TURN;
  if (last.role !== "user" && last.role !== "tool")
    throw new Skip("it does not end with a user's or tool's turn");
  if (last.role === "user" && isBlank(last)) throw new Skip("its prompt is empty");
  // Some logs repeat the system prompt among the turns, but an app may also send two different ones.
  const held = messages.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n");
  if (system && !held.includes(system.trim())) messages.unshift({ role: "system", content: system });
  return { ...setup, messages };
}

export function setupOf(body: JsonObject): Setup {
  const given: JsonObject = { ...body, ...objectAt(body.extra_body), ...objectAt(body.options) };
  const declared = objectsIn(body.tools ?? body.functions);
  const tools = declared.flatMap(toolsOf);
  const format = formatOf(given);
  const losses = Object.entries(UNSENT_SETTINGS)
    .filter(([name, neutral]) => !["", "{}", asText(neutral)].includes(asText(given[name])))
    .map(([name]) => `the setting ${name}, which a case cannot send`);
  if (tools.length < declared.length) losses.push("a tool that only the provider has");
  if (format && tools.length > 0) losses.push("a response format beside tools");
  return { tools, format: tools.length > 0 ? undefined : format, settings: settingsOf(given), losses };
}

function toolsOf(declared: JsonObject): Tool[] {
  const several = declared.function_declarations ?? declared.functionDeclarations;
  if (several) return objectsIn(several).flatMap(toolsOf);
  const tool = isObject(declared.function) ? declared.function : declared;
  const name = firstText(tool.name);
  const parameters = decoded(tool.parameters ?? tool.input_schema ?? tool.inputSchema);
  const description = firstText(tool.description);
  return name ? [{ name, description, parameters: isObject(parameters) ? parameters : undefined }] : [];
}

function formatOf(body: JsonObject): ChatRequest["format"] {
  const native = decoded(body.format);
  if (native === "json" || isObject(native)) return native;
  const format = objectAt(body.response_format ?? objectAt(body.text).format);
  // llama-server and vLLM also take a schema in fields of their own.
  const own = body.json_schema ?? body.guided_json ?? objectAt(body.structured_outputs).json;
  const schema = objectAt(format.json_schema).schema ?? format.schema ?? decoded(own);
  if (isObject(schema)) return schema;
  return asText(format.type).startsWith("json") ? "json" : undefined;
}

/** A value that means "no limit" or "at random", such as -1, is out of range and so left unset. */
function settingsOf(given: JsonObject): Partial<Settings> {
  const settings: Partial<Settings> = {};
  for (const key of Object.keys(SETTING_NAMES) as (keyof typeof SETTING_NAMES)[]) {
    const value = SETTING_NAMES[key].map((name) => given[name]).find((one) => one || one === 0);
    if (typeof value !== "number" && typeof value !== "string") continue;
    if (settingsSchema.shape[key].safeParse(Number(value)).success) settings[key] = Number(value);
  }
  const stop = [decoded(given.stop ?? given.stop_sequences)].flat().flatMap((one) => firstText(one) ?? []);
  if (stop.length > 0) settings.stop = stop;
  const think = thinkOf(given);
  if (think) settings.think = think;
  return settings;
}

function thinkOf(given: JsonObject): Settings["think"] | undefined {
  const template = objectAt(given.chat_template_kwargs);
  const think = given.think ?? template.enable_thinking ?? template.thinking;
  const effort = firstText(
    think,
    given.reasoning_effort,
    objectAt(given.reasoning).effort,
    template.reasoning_effort,
  );
  if (think === false || effort === "none") return "off";
  if (isThinkingLevel(effort)) return effort;
  return think || effort ? "on" : undefined;
}
