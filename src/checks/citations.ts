import { extname } from "node:path";
import { sourceOf } from "../cases/request.js";
import { escapePattern } from "../support/pattern.js";
import type { Check } from "./check.js";
import { type Finding, failure } from "./finding.js";

const DOCUMENT_ENDING =
  /^\.(md|markdown|txt|pdf|docx?|odt|rtf|org|rst|adoc|html?|csv|tsv|xlsx?|pptx?|json|ya?ml|toml|xml|ini|conf|cfg|log|eml)$/;
const FILE_NAME =
  /(?<![\p{L}\p{N}_./\\~@-])[\p{L}\p{N}_./\\~-]{1,200}\.[a-z][a-z\d]{0,7}(?![\p{L}\p{N}@]|\.\p{L})/giu;
const URL = /\bhttps?:\/\/[^\s<>()[\]"']+/gi;

/** Where an answer plainly names its source: in square brackets, as a link's target, or after "Source:". */
const CITATION =
  /\[([^[\]\n]{1,200})\](?:\(([^()\n]{1,300})\))?|【([^【】\n]{1,200})】|\b(?:sources?|citations?|references?): *([^\n()[\]]{1,200})/gi;

const REFUSAL = /\b(?:not|cannot|unable|none|neither|nothing|no|never|without|lacks?)\b|n['’]t\b/.source;
const TELLING =
  /say|said|mention|contain|specif|stat(?:e[ds]?|ing)\b|includ|provid|answer|find|found|determin|know|cover|list|give|information|record|detail|tell|indicat|address|documented|hold|reference|appear|in (?:the|these|your) (?:\w+ )?(?:documents?|notes?|files?)/
    .source;
const ABSTENTION = new RegExp(
  `(?:${REFUSAL})[^.!?\\n]{0,60}?\\b(?:${TELLING})|\\b(?:unknown|unspecified|insufficient|silent on)\\b`,
  "i",
);

export const citations: Check = (testCase, answer) => {
  const { documents = [], must_cite = [], must_abstain } = testCase;
  if (documents.length === 0) return [];
  const names = documents.map(({ name }) => name);
  const { cited, rest } = takeSupplied(answer, names);
  const unknown = unknownSources(rest, names, sourceOf(testCase).toLowerCase()).map((name) =>
    failure(
      `unknown_citation:${name}`,
      `The answer cites a source that it was not given; it had ${names.join(", ")}.`,
      name,
    ),
  );
  return [...(must_abstain ? [] : missingCitations(cited, must_cite)), ...unknown];
};

export const mustAbstain: Check = ({ must_abstain }, answer) => {
  if (!must_abstain || ABSTENTION.test(answer)) return [];
  return [
    failure("not_abstained", "The documents do not answer this question, and the answer does not say so."),
  ];
};

function missingCitations(cited: string[], required: string[]): Finding[] {
  if (cited.length === 0) return [failure("missing_citation", "The answer names none of its documents.")];
  return required
    .filter((name) => !cited.includes(name))
    .map((name) =>
      failure(`missing_citation:${name}`, `The answer cites ${cited.join(", ")}, but not this document.`),
    );
}

/** Finds the supplied names, longest first, and returns the answer without them. */
function takeSupplied(answer: string, names: string[]): { cited: string[]; rest: string } {
  const cited: string[] = [];
  let rest = answer.replace(/\\(?=[_[\]])/g, "").replaceAll("%20", " ");
  for (const name of names.toSorted((a, b) => b.length - a.length)) {
    const without = rest.replace(spellingsOf(name), "\0");
    if (without !== rest) cited.push(name);
    rest = without;
  }
  return { cited, rest };
}

/** A file's name counts anywhere. A plain word such as "backup" counts only where it is set as a citation. */
function spellingsOf(name: string): RegExp {
  const file = name.replace(/^.*\//, "");
  const stem = escapePattern(file.slice(0, file.length - extname(file).length));
  const whole = `(?:\\./)?(?:${escapePattern(name)}|${escapePattern(file)})`;
  const anywhere = `(?<![\\p{L}\\p{N}./-]|[\\p{L}\\p{N}]_)${whole}(?![\\p{L}\\p{N}]|[._-][\\p{L}\\p{N}])`;
  const asCitation = `(?<=[[(【"“*]|\\[[^\\]\\n]{0,200}[,;] ?|(?:source|document|according to|see):? )(?:${stem})(?=[\\])】"”*,;\\n]|\\.(?!\\S)|$)`;
  return new RegExp(/^\p{L}+$/u.test(name) ? asCitation : `${anywhere}|${asCitation}`, "giu");
}

function unknownSources(rest: string, names: string[], source: string): string[] {
  const found = new Set<string>();
  const isNew = (text: string): boolean => !source.includes(text.toLowerCase());
  const endings = new Set(names.map((name) => extname(name).toLowerCase()));
  const isDocument = (name: string): boolean => {
    const ending = extname(name).toLowerCase();
    return DOCUMENT_ENDING.test(ending) || endings.has(ending);
  };

  for (const [, label, target, ...others] of rest.matchAll(CITATION)) {
    const text = [label, target, ...others].filter(Boolean).join("; ");
    for (const url of text.match(URL) ?? []) if (isNew(url)) found.add(url);
    // A document that the notes merely mention was still never supplied.
    const files = text.replace(URL, " ").match(FILE_NAME) ?? [];
    for (const file of files) if (isDocument(file) || (isNew(file) && file.length > 3)) found.add(file);
    // Where documents have titles instead of file names, a title in brackets is a citation too.
    const isTitle = endings.has("") && label && !target && files.length === 0 && !label.includes("\0");
    if (isTitle && /\p{L}{2}/u.test(label) && isNew(label)) found.add(label.trim());
  }
  // In running text, a file that the notes mention is content, as in "edit compose.yaml".
  for (const file of rest.replace(URL, " ").match(FILE_NAME) ?? [])
    if (isDocument(file) && isNew(file)) found.add(file);
  return [...found];
}
