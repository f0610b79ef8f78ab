import { isObject, parseExactJson } from "../../support/json.js";
import type { ToolCall } from "../message.js";
import { argumentsOf } from "./calls.js";
import { CALLS, type JsonCall } from "./families.js";
import { literal } from "./markers.js";

const NAME_KEY = String.raw`["'](?:name|tool|tool_name|function|action)["']\s*:\s*`;
const ARGUMENTS_KEY = String.raw`["'](?:arguments|parameters|args|input|tool_input|action_input)["']\s*:`;
/** The `id` or `type` of a call, which may stand between its name and its arguments. */
const LABEL = String.raw`["'](?:id|type)["']\s*:\s*["']?[\w-]*["']?`;

/** The tools that an answer calls in its text, where the server should have set the calls apart. */
export function toolsCalledInText(answer: string, offered: readonly string[]): string[] {
  const marked = CALLS.flatMap((pattern) => pattern.exec(answer)?.[1] ?? []);
  return [...new Set([...marked, ...offered.filter((name) => isBareCall(answer, name))])];
}

/** With no family's marker around it, only JSON or Python that names one of the tools is a call. */
function isBareCall(answer: string, name: string): boolean {
  if (!answer.includes(name)) return false;
  const tool = `(?:functions\\.)?${literal(name)}`;
  const named = `${NAME_KEY}["']${tool}["']`;
  const forms = [
    String.raw`${named}\s*,\s*(?:${LABEL}\s*,\s*){0,2}${ARGUMENTS_KEY}`,
    String.raw`${ARGUMENTS_KEY}[\s\S]{0,2000}?[}"]\s*,\s*${named}`,
    String.raw`^(?:\x60{3}\w*)?\s*(?:\[\s*)?\{\s*(?:["']type["']\s*:\s*["']function["']\s*,\s*)?${named}\s*\}`,
    String.raw`^(?:\x60{3}\w*\s*)?(?:\[(?:[\w.]+\(.{0,2000}\),\s*)?)?${tool}\(.*\)\]?(?:\s*\x60{3})?$`,
    // Mistral's form, once the server has dropped some or all of its special tokens.
    String.raw`^${tool}(?:\[ARGS\])?\{`,
  ];
  return new RegExp(forms.join("|")).test(answer);
}

/** Takes the calls out of a text that no server has parsed. A malformed one keeps its text as its arguments. */
export function takeCalls(text: string, { pattern }: JsonCall): { rest: string; calls: ToolCall[] } {
  const calls: ToolCall[] = [];
  const rest = text.replace(pattern, (whole, json: string) => {
    const call = readCall(json.trim());
    if (call) calls.push(call);
    return call ? "" : whole;
  });
  return { rest, calls };
}

function readCall(json: string): ToolCall | undefined {
  const call = parseExactJson(json);
  if (isObject(call) && typeof call.name === "string")
    return { name: call.name, arguments: argumentsOf(call.arguments ?? call.parameters) };
  const name = /"name"\s*:\s*"([^"]+)"/.exec(json)?.[1];
  return name === undefined ? undefined : { name, arguments: json };
}
