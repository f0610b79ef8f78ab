import { extname } from "node:path";
import { readsJson } from "../cases/case.js";
import { sourceOf } from "../cases/request.js";
import { escapePattern } from "../support/pattern.js";
import type { Check } from "./check.js";
import { CITATION_MARK, citedNumbers, sourcesInParentheses } from "./citation-marks.js";
import { type Finding, failure, MOST_FINDINGS } from "./finding.js";

const DOCUMENT_ENDING =
  /^\.(md|markdown|txt|pdf|docx?|odt|rtf|org|rst|adoc|html?|csv|tsv|xlsx?|pptx?|json|ya?ml|toml|xml|ini|conf|cfg|log|eml)$/;
/** A letter of a script that puts spaces between words, or a digit. Elsewhere a name can touch the text around it. */
const WORD = "\\p{Script=Latin}\\p{Script=Cyrillic}\\p{Script=Greek}\\p{N}";
const FILE_NAME = new RegExp(
  `(?<![${WORD}_./\\\\~@-])[${WORD}_./\\\\~-]{1,200}\\.[a-z][a-z\\d]{0,7}(?![${WORD}@]|\\.[a-z])`,
  "giu",
);
const ENDS_IN_WORD = new RegExp(`[${WORD}_-]$`, "u");
const STARTS_WITH_WORD = new RegExp(`^[${WORD}]`, "u");
const URL = /\bhttps?:\/\/[^\s<>()[\]"']+/gi;
const FENCED_CODE = /```[^`]*```/g;
/** Stands where a supplied name was. */
const TAKEN = "\0";

const BRACKETS = /\[([^[\]\n]{1,200})\](?:\(([^()\n]{1,300})\))?|【([^【】\n]{1,200})】/g;
const LONE_IN_PARENTHESES = /\((?:see |source: ?|from )?([^\s()]{1,200})\)/gi;
const SOURCE_LINE = /\b(?:sources?|citations?|references?|quellen?|fuentes?) ?: *([^\n()[\]]{1,200})/gi;

export const citesDocuments: Check = (testCase, answer) => {
  const { documents = [], must_cite = [], must_abstain, kind, cite_by } = testCase;
  // JSON has no place for a citation, unless the case is about citing.
  const isExempt = must_abstain || (readsJson(testCase) && kind !== "retrieval" && must_cite.length === 0);
  if (documents.length === 0 || isExempt || cite_by === "none") return [];
  const names = documents.map(({ name }) => name);
  const numbers = citedNumbers(answer);
  const numbered = names.filter((_, index) => numbers.has(index + 1));
  const cited = cite_by === "number" ? numbered : namedIn(answer, names);
  if (cited.length === 0) {
    const hint = numbered.length > 0 ? " If it is meant to cite as [1], set cite_by: number." : "";
    const problem =
      cite_by === "number"
        ? "cites none of its documents by a number such as [1]."
        : `names none of its documents.${hint}`;
    return [failure("missing_citation", `The answer ${problem}`)];
  }
  return must_cite
    .filter((name) => !cited.includes(name))
    .map((name) =>
      failure(`missing_citation:${name}`, `The answer cites ${cited.join(", ")}, but not this document.`),
    );
};

export const citesNothingElse: Check = (testCase, answer) => {
  const names = testCase.documents?.map(({ name }) => name) ?? [];
  if (names.length === 0 || testCase.cite_by === "none") return [];
  const byNumber = testCase.cite_by === "number";
  const given = byNumber ? names.map((_, index) => String(index + 1)) : names;
  const marks = byNumber || names.some(isNumeral) ? [...citedNumbers(answer)] : [];
  const supplied = [sourceOf(testCase), ...names].join("\n").toLowerCase();
  for (const { label, number } of sourcesInParentheses(answer)) {
    const isKnown = number <= names.length || supplied.includes(label.toLowerCase());
    if (!isKnown && !marks.some(([marked]) => marked === number)) marks.push([number, label]);
  }
  const text = answer.replace(FENCED_CODE, " ");
  const { rest } = takeSupplied(byNumber ? text.replace(CITATION_MARK, " ") : text, names);
  const unknown = (name: string, quote = name): Finding =>
    failure(
      `unknown_citation:${name}`,
      `The answer cites a source that it was not given; it had ${given.join(", ")}.`,
      quote,
    );
  return [
    ...marks
      .filter(([number]) => !given.includes(String(number)))
      .map(([number, mark]) => unknown(String(number), mark)),
    ...unknownSources(rest, names, sourceOf(testCase), byNumber).map((name) => unknown(name)),
  ];
};

/** A name such as "2" is cited by a mark alone, and not in "There are 2 of them". */
function namedIn(answer: string, names: string[]): string[] {
  const marks = citedNumbers(answer);
  const worded = names.filter((name) => !isNumeral(name));
  const { cited } = takeSupplied(answer, worded);
  return [...cited, ...names.filter((name) => isNumeral(name) && marks.has(Number(name)))];
}

function isNumeral(name: string): boolean {
  return /^[1-9]\d{0,2}$/.test(name);
}

/** Finds the supplied names, longest first, and returns the answer without them. */
function takeSupplied(answer: string, names: string[]): { cited: string[]; rest: string } {
  const cited: string[] = [];
  let rest = answer.replace(/\\(?=[_[\]])/g, "").replaceAll("%20", " ");
  for (const name of names.toSorted((a, b) => b.length - a.length)) {
    const without = rest.replace(spellingsOf(name), TAKEN);
    if (without !== rest) cited.push(name);
    rest = without;
  }
  return { cited, rest };
}

/** A name counts anywhere. A stem, or a name that is an everyday word such as "backup", counts only when set as a citation. */
function spellingsOf(name: string): RegExp {
  const file = name.replace(/^.*\//, "");
  const stem = escapePattern(file.slice(0, file.length - extname(file).length));
  const whole = `(?:\\./)?(?:${escapePattern(name)}|${escapePattern(file)})`;
  const anywhere = `(?<![${WORD}./-]|[${WORD}]_)${whole}(?![${WORD}]|[._-][${WORD}])`;
  const opening = `[[(【"“*]|\\[[^\\]\\n]{0,200}[,;] ?|(?:source|document|according to|see|quelle|laut|siehe|selon|fuente|según) ?:? (?:the )?`;
  const asCitation = `(?=${stem})(?<=${opening})${stem}(?=[\\])】"”*,;\\n]|\\.(?!\\S)|$)`;
  return new RegExp(/^\p{L}\p{Ll}+$/u.test(name) ? asCitation : `${anywhere}|${asCitation}`, "giu");
}

function unknownSources(rest: string, names: string[], source: string, byNumber: boolean): string[] {
  const endings = new Set(names.map((name) => extname(name).toLowerCase()));
  const isDocument = (name: string): boolean => {
    const ending = extname(name).toLowerCase();
    return DOCUMENT_ENDING.test(ending) || endings.has(ending);
  };
  const lowerSource = source.toLowerCase();
  const newAmong = (texts: string[]): string[] => firstUnmentioned(texts, lowerSource);
  const urlsIn = (text: string): string[] => text.match(URL) ?? [];
  const filesIn = (text: string): string[] => text.replace(URL, " ").match(FILE_NAME) ?? [];
  const placesOf = (place: RegExp): string[] => [
    ...new Set([...rest.matchAll(place)].map(([, ...parts]) => parts.filter(Boolean).join("; "))),
  ];
  const brackets = placesOf(BRACKETS);
  const parentheses = placesOf(LONE_IN_PARENTHESES);
  const sourceLines = placesOf(SOURCE_LINE);
  // Without an ending, a name is told from an aside such as [sic] by its hyphens, or by the documents having titles.
  const isBareName = (label: string): boolean =>
    /^\p{L}+([-_][\p{L}\p{N}]+)+$/u.test(label) ||
    (endings.has("") && /^[\p{L}\p{N} '-]*\p{L}{2}[\p{L}\p{N} '-]*$/u.test(label));

  const found = [
    // A document that the documents merely mention was still never supplied.
    ...[...brackets, ...sourceLines].flatMap(filesIn).filter(isDocument),
    ...newAmong([...brackets, ...parentheses].flatMap(filesIn).filter((file) => file.length > 3)),
    ...newAmong([...brackets, ...parentheses, ...sourceLines].flatMap(urlsIn)),
    ...newAmong(byNumber ? [] : brackets.filter(isBareName)),
    // In running text, a file is content if the documents mention it, as in "edit compose.yaml", or if names are not how one cites.
    ...newAmong(byNumber ? [] : filesIn(rest).filter(isDocument)),
  ];
  return [...new Set(found)];
}

/** Each text takes a search of the whole source, so this stops at as many as are reported. */
function firstUnmentioned(texts: string[], lowerSource: string): string[] {
  const found: string[] = [];
  for (const text of new Set(texts)) {
    const [head = "", ...rest] = lowerSource.split(text.toLowerCase());
    const isMentioned = rest.some(
      (after, index) =>
        !ENDS_IN_WORD.test((rest[index - 1] ?? head).slice(-1)) && !STARTS_WITH_WORD.test(after),
    );
    if (!isMentioned) found.push(text);
    if (found.length === MOST_FINDINGS) break;
  }
  return found;
}
