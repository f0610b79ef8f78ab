const LABEL =
  "(?:\\^|#|(?:(?:doc(?:umento?)?|source|fuente|context[eo]?|passage|ref)s?|dok(?:umente?)?|quellen?|kontext)\\.?:? ?)?";
const ITEM = `${LABEL}\\d{1,3}`;
const CODE = /```[^`]*```|`[^`\n]+`/g;

/** `[1]`, `[1, 3]`, `[1-3]`, `[^1]`, `[Source 1]` or `【1】`. */
export const CITATION_MARK = new RegExp(
  `\\\\?[[【] ?${ITEM}(?: ?(?:[,;&–-]|(?:, )?(?:and|und|et|y)) ?${ITEM}){0,30}(?:†[^\\]】\\n]{0,40}|, (?:p|pp|S)\\. ?[\\d–-]{1,9})? ?\\\\?[\\]】]`,
  "gi",
);

const IN_PARENTHESES =
  /\((?:see |siehe |voir |ver )?((?:source|doc(?:umento?)?|dokument|quelle|fuente|passage) #?(\d{1,3}))\)/gi;

/** Each `(Source 7)` outside code. */
export function sourcesInParentheses(answer: string): { label: string; number: number }[] {
  return [...answer.replace(CODE, " ").matchAll(IN_PARENTHESES)].map(([, label = "", number]) => ({
    label,
    number: Number(number),
  }));
}

/** Each number that the answer cites, with its mark. In code, `list[0]` cites nothing. */
export function citedNumbers(answer: string): Map<number, string> {
  const cited = new Map<number, string>();
  for (const mark of new Set(answer.replace(CODE, " ").match(CITATION_MARK))) {
    for (const [, from, to = from] of mark
      .replace(/†.*|, (?:p|pp|S)\..*/i, "")
      .matchAll(/(\d+)(?: ?[–-] ?(\d+))?/g)) {
      for (let number = Number(from); number < Number(to); number += 1) cited.set(number, mark);
      cited.set(Number(from), mark).set(Number(to), mark);
    }
  }
  return cited;
}
