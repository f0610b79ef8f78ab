import { parseJson } from "../../support/json.js";
import { memoize } from "../../support/memoize.js";
import { countOf, excerpt } from "../../support/text.js";
import { promptOf, type Request } from "../model.js";
import { TURN_TOKENS } from "./families.js";
import { around, isInSentence, literal, type Span, unquotedSpans } from "./markers.js";
import type { Generation } from "./reply.js";

/** A sign in a reply that the set-up is at fault, so that the reply says nothing about the model. */
export interface Defect {
  code: string;
  /** The cause, and a remedy. */
  explanation: string;
}

type Detector = (reply: Generation, request: Request) => string | undefined;

const DETECTORS: Record<string, Detector> = {
  broken_template: leakedTurnToken,
  broken_tokenizer: undecodedTokens,
  nothing_generated: nothingGenerated,
  dropped_call: droppedCall,
  answer_in_reasoning: answerInReasoning,
  format_ignored: ignoredFormat,
};

const TURN_TOKEN = new RegExp(TURN_TOKENS.map(literal).join("|"), "g");

export function defectIn(reply: Generation, request: Request): Defect | undefined {
  for (const [code, detect] of Object.entries(DETECTORS)) {
    const explanation = detect(reply, request);
    if (explanation !== undefined) return { code, explanation };
  }
  return undefined;
}

function leakedTurnToken({ answer }: Generation, request: Request): string | undefined {
  const prompt = promptOf(request);
  // `</s>` also ends struck-out text in HTML.
  const isExpected = memoize(
    (token: string) => prompt.includes(token) || (token === "</s>" && answer.includes("<s>")),
  );
  let isAboutTokens: boolean | undefined;
  for (const span of unquotedSpans(TURN_TOKEN, answer)) {
    const token = answer.slice(span.start, span.end);
    isAboutTokens ??= /\b(?:tokens?|templates?|markers?|ChatML)\b/i.test(prompt);
    if (isExpected(token) || isShown(answer, span, isAboutTokens)) continue;
    return `The reply holds ${token}, which marks a turn, so the chat template or its end token is wrong for this model. Serve it with its own template, or make that token a stop string.`;
  }
  return undefined;
}

/** A leaked token is glued to the text before it. One that the answer is about has a place in a sentence. */
function isShown(answer: string, span: Span, isAboutTokens: boolean): boolean {
  if (isInSentence(answer, span)) return true;
  const [before, after] = around(answer, span);
  const standsApart = /(?:^|\s)$/.test(before) && /^(?:$|\s|[.,;:])/.test(after);
  if (standsApart && isAboutTokens) return true;
  return /^ \p{Ll}/u.test(after) ? standsApart : /\S+ \S+ \S*[^\s.!?] $/.test(before);
}

/** Byte-level vocabularies spell a space Ġ and a line break Ċ, which are letters in Maltese; others spell a space ▁. */
function undecodedTokens({ answer }: Generation, request: Request): string | undefined {
  if (!/[ĠĊ▁]/.test(answer) || answer.trim().includes(" ")) return undefined;
  const sign = /[\p{Ll}\d.,:!?][ĠĊ]|[^\s▁]▁\p{L}|^▁\p{L}+▁/u.exec(answer.replace(TURN_TOKEN, ""))?.[0];
  if (sign === undefined || /[Ġ▁]\S*[Ġ▁]|[\p{Ll}.][ĠĊ▁]/u.test(promptOf(request))) return undefined;
  return `The reply came as raw vocabulary pieces ("${excerpt(answer, 40)}"), so the server's tokenizer does not decode this model. Update the server, or serve the model with its own tokenizer files.`;
}

function nothingGenerated({ finish, outputTokens, promptTokens }: Generation): string | undefined {
  if (finish !== "stop" || outputTokens !== 0) return undefined;
  const prompt = promptTokens === null ? "The prompt" : `The prompt of ${countOf(promptTokens, "token")}`;
  return `The server generated nothing. ${prompt} may not fit its context: raise that, or look at the server's log.`;
}

function droppedCall({ finish, toolCalls, answer }: Generation): string | undefined {
  if (finish !== "tool_calls" || toolCalls.length > 0 || answer.trim() !== "") return undefined;
  return "The server says that the model called a tool, but sent no call. Check that its tool parser suits this model.";
}

function answerInReasoning(
  { finish, answer, reasoning }: Generation,
  { format }: Request,
): string | undefined {
  if (!format || finish !== "stop" || answer.trim() !== "" || parseJson(reasoning) === undefined)
    return undefined;
  return "The server put the constrained answer in the reasoning field, where an app would not find it. Use --think off, or update the server.";
}

/** Under a grammar, a model cannot end on anything but JSON. */
function ignoredFormat({ finish, answer }: Generation, { format, settings }: Request): string | undefined {
  if (!format || finish !== "stop" || answer.trim() === "" || parseJson(answer) !== undefined)
    return undefined;
  if (settings.stop.length > 0 && /^\s*[{[]/.test(answer)) return undefined;
  return `The answer is not JSON, so ${FORMAT_IGNORED}`;
}

export const FORMAT_IGNORED =
  "the server did not apply response_format. Use a server that constrains output, or take response_format out of the case.";
