import { parseJson } from "../../support/json.js";
import { ANSWER_TAGS, THOUGHTS, type Thought } from "./families.js";
import { around, isInSentence, literal, type Span, spansOf, unquotedSpans } from "./markers.js";

interface Markers extends Thought {
  opening: RegExp;
  closing: RegExp;
}

interface Block {
  reasoning: string;
  /** Where the text after it begins. */
  end: number;
}

const MARKERS: Markers[] = THOUGHTS.map((thought) => ({
  ...thought,
  opening: new RegExp(`^\\s*(?:${thought.forms?.open.source ?? literal(thought.open)})`),
  closing: new RegExp(thought.forms?.close.source ?? literal(thought.close), "g"),
}));

/** Most replies hold no marker, and one search shows it. */
const ANY_MARKER = new RegExp(
  MARKERS.flatMap(({ opening, closing }) => [opening.source, closing.source]).join("|"),
);

/**
 * Finds reasoning that came inside the text, in any family's markers. An answer that only talks about a marker
 * stays whole, and a `prompt` that names the marker is a sign of that. `isWhole` is false while more text may come.
 */
export function splitReasoning(
  text: string,
  prompt = "",
  isWhole = true,
): { reasoning: string; answerStart: number } {
  if (!ANY_MARKER.test(text)) return { reasoning: "", answerStart: 0 };
  const parts: string[] = [];
  let answerStart = 0;
  for (const markers of MARKERS) {
    const isNamed = prompt.includes(markers.open) || prompt.includes(markers.close);
    if (isNamed && markers.everyday) continue;
    const block = thoughtIn(text.slice(answerStart), markers, { isNamed, isWhole });
    if (!block) continue;
    parts.push(block.reasoning.trim());
    answerStart += block.end;
    while (text[answerStart] === "\n") answerStart += 1;
  }
  return { reasoning: parts.filter(Boolean).join("\n"), answerStart };
}

/** The answer after a thought, without its family's tags. Tags that the prompt asked for stay. */
export function withoutAnswerTags(answer: string, prompt: string): string {
  const text = answer.trim();
  const [open, close] = ANSWER_TAGS.find(([tag]) => text.startsWith(tag) && !prompt.includes(tag)) ?? [];
  if (open === undefined || close === undefined) return answer;
  return text.slice(open.length, text.endsWith(close) ? -close.length : undefined);
}

function thoughtIn(
  text: string,
  markers: Markers,
  { isNamed, isWhole }: { isNamed: boolean; isWhole: boolean },
): Block | undefined {
  const opening = markers.opening.exec(text)?.[0];
  const start = opening?.length ?? 0;
  const last = lastClosing(text, markers, { isOpen: opening !== undefined, isNamed });
  if (last) return { reasoning: text.slice(start, last.start), end: last.end };
  if (opening === undefined) return undefined;

  if (isNamed && /^(?: \p{Ll}|[,.]|$)/u.test(text.slice(start, start + 2))) return undefined;
  // A marker that seems only mentioned closes the thought if no other can follow. A thought that never closes leaves no answer.
  const [first = { start: text.length, end: text.length }] = isWhole ? spansOf(markers.closing, text) : [];
  return { reasoning: text.slice(start, first.start), end: first.end };
}

/** Some templates open the thought in the prompt, so a reply may only close it. A model may also close it twice. */
function lastClosing(
  text: string,
  { closing, open, everyday, forms }: Markers,
  { isOpen, isNamed }: { isOpen: boolean; isNamed: boolean },
): Span | undefined {
  let last: Span | undefined;
  for (const span of unquotedSpans(closing, text)) {
    if (isInSentence(text, span)) continue;
    if (last || !isOpen) {
      if ((isNamed || everyday) && !endsLine(text, span)) continue;
      // A whole pair of tags within the answer, or a string in its JSON, is part of it.
      const rest = text.slice(last?.end).trimStart();
      const hasPair = !forms && text.slice(last?.end, span.start).trimStart().indexOf(open) > 0;
      if (hasPair || (/^[{[]/.test(rest) && parseJson(rest) !== undefined)) break;
    }
    last = span;
  }
  return last;
}

function endsLine(text: string, span: Span): boolean {
  const [before, after] = around(text, span, 1);
  return before !== " " && after === "\n";
}
