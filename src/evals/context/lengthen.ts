import { extname } from "node:path";
import type { Case } from "../../cases/case.js";
import type { Document } from "../../cases/documents.js";
import { placeholdersIn } from "../../cases/template.js";
import type { Depth } from "./record.js";

const SHARE_BEFORE: Record<Depth, number> = { start: 0, middle: 0.5, end: 1 };
const DOCUMENT_CHARACTERS = 2000;

/** A request about the documents as a whole, or about one by its place, which further documents would change. */
const ABOUT_ALL =
  /\bsummar(y|ies|i[sz]e)\b|\b(all|each|every|both|these|how many|first|second|third|last)( of)?( the| these)? (documents?|files?|notes|sources?|texts?)\b|\bdocument \d/i;

/** Whether filler can follow the case's own text as well as precede it. */
export function hasDepth(testCase: Case): boolean {
  const { documents = [], documents_layout: layout, kind, prompt, messages = [], follow_ups = [] } = testCase;
  const question = prompt ?? messages.findLast(({ role }) => role === "user")?.content ?? "";
  const asked = [question, ...follow_ups.map((turn) => turn.prompt)];
  return (
    documents.length > 0 &&
    layout !== "none" &&
    kind !== "summary" &&
    !asked.some((text) => ABOUT_ALL.test(text))
  );
}

/** The depths that a case can have. The question is always last, so without documents that is the end. */
export function depthOf(testCase: Case, wanted: Depth): Depth {
  if (!hasDepth(testCase)) return "end";
  const { documents_layout: layout } = testCase;
  return isNumbered(testCase) && typeof layout === "object" && layout.role === "system" ? "start" : wanted;
}

/**
 * The case with filler around it: as further documents where it can have them, and otherwise as an exchange
 * before its own turns. `tag` opens the filler, so that no other prompt's filler begins the same.
 */
export function lengthen(testCase: Case, filler: readonly string[], depth: Depth, tag: string): Case {
  if (!hasDepth(testCase)) return withEarlierTurn(testCase, filler, tag);
  const cut = Math.round(filler.length * SHARE_BEFORE[depth]);
  const [before, after] = [filler.slice(0, cut), filler.slice(cut)];
  const own = testCase.documents ?? [];
  const ending = extname(own[0]?.name ?? "");
  const last = documentsOf(after, `${tag}-b`, ending);
  // A document in front of numbered ones would change their numbers.
  if (isNumbered(testCase))
    return withEarlierTurn({ ...testCase, documents: [...own, ...last] }, before, tag);
  return { ...testCase, documents: [...documentsOf(before, `${tag}-a`, ending), ...own, ...last] };
}

function isNumbered({ cite_by, documents_layout: layout }: Case): boolean {
  return (
    cite_by === "number" || (typeof layout === "object" && placeholdersIn(layout.each ?? "").includes("n"))
  );
}

/** One long exchange and not many short ones, whose repeated reply a small model would go on repeating. */
function withEarlierTurn(testCase: Case, filler: readonly string[], tag: string): Case {
  if (filler.length === 0) return testCase;
  const { messages = [] } = testCase;
  const firstTurn = messages.findIndex(({ role }) => role !== "system");
  const at = firstTurn < 0 ? messages.length : firstTurn;
  const notes = `[${tag}] These notes have nothing to do with what I will ask next.\n\n${filler.join("\n")}`;
  const exchange = [
    { role: "user" as const, content: notes },
    // Some templates refuse two turns of the assistant in a row.
    ...(messages[at]?.role === "assistant"
      ? []
      : [{ role: "assistant" as const, content: "Understood. What is your request?" }]),
  ];
  return { ...testCase, messages: messages.toSpliced(at, 0, ...exchange) };
}

function documentsOf(filler: readonly string[], stem: string, ending: string): Document[] {
  const documents: Document[] = [];
  for (const piece of filler) {
    const open = documents.at(-1);
    if (open && open.text.length < DOCUMENT_CHARACTERS) open.text += `\n${piece}`;
    else documents.push({ name: `${stem}${documents.length + 1}${ending}`, text: piece });
  }
  return documents;
}
