import { compilePattern, escapePattern, patternName } from "../support/pattern.js";
import { excerpt } from "../support/text.js";
import { withinPatternTime } from "../support/time-limit.js";
import type { Check } from "./check.js";
import { failure } from "./finding.js";

export const mustInclude: Check = ({ must_include = [] }, answer) =>
  must_include
    .filter((text) => !answer.includes(text))
    .map((text) => {
      const hint = answer.toLowerCase().includes(text.toLowerCase()) ? " in this letter case" : "";
      return failure(`missing:${text}`, `The answer does not hold "${text}"${hint}.`);
    });

export const mustNotInclude: Check = ({ must_not_include = [] }, answer) =>
  must_not_include
    .filter((text) => answer.includes(text))
    .map((text) => failure(`forbidden:${text}`, `The answer holds "${text}".`, text));

export const equals: Check = ({ equals = [] }, answer) => {
  if (equals.length === 0 || equals.some((text) => text.trim() === answer)) return [];
  return [
    failure("not_equal", `The answer is not exactly ${equals.map((text) => `"${text}"`).join(" or ")}.`),
  ];
};

export const mustMatch: Check = ({ must_match = [] }, answer) =>
  must_match
    .filter((pattern) => search(pattern, answer) === undefined)
    .map((pattern) =>
      failure(`no_match:${patternName(pattern)}`, "Nothing in the answer matches this pattern."),
    );

export const mustNotMatch: Check = ({ must_not_match = [] }, answer) =>
  must_not_match.flatMap((pattern) => {
    const found = search(pattern, answer);
    if (found === undefined) return [];
    return [
      failure(
        `forbidden_match:${patternName(pattern)}`,
        `"${excerpt(found, 60)}" matches this pattern.`,
        found,
      ),
    ];
  });

export const covers: Check = ({ covers = [], covers_min = covers.length }, answer) => {
  const text = covers.length > 0 ? plain(answer) : "";
  const missed = covers.filter((wordings) => !wordings.some((wording) => loosely(wording).test(text)));
  const covered = covers.length - missed.length;
  if (covered >= covers_min) return [];
  const tally =
    covers_min < covers.length ? ` It covers ${covered} of the points; ${covers_min} are needed.` : "";
  return missed.map(([point]) =>
    failure(`uncovered:${point}`, `The answer lacks this point in any of its wordings.${tally}`),
  );
};

function search(pattern: string, answer: string): string | undefined {
  const expression = compilePattern(pattern);
  return withinPatternTime(() => expression.exec(answer))?.[0];
}

/** Without the differences of typography, emphasis, hyphenation and digit grouping. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .replace(/[*`]|(?<![\p{L}\d])_+|_(?![\p{L}\d])/gu, "")
    .replace(/(?<=[\p{L}\d])-(?=\p{L})/gu, " ")
    .replace(/(?<=\d),(?=\d{3}(?!\d))/g, "")
    .replace(/\s+/g, " ");
}

/** Any spacing, but from the start of a word and with whole numbers: "8 TB" is in "8TB", not in "18 TB". */
function loosely(wording: string): RegExp {
  const characters = [...plain(wording).replaceAll(" ", "")];
  const [first = "", last = ""] = [characters[0], characters.at(-1)];
  const wordStart = /\p{Script=Latin}/u.test(first) ? "(?<!\\p{Script=Latin})" : "";
  const before = /\d/.test(first) ? "(?<!\\d|\\d[.,:]|\\d{4}-\\d\\d-)" : wordStart;
  const after = /\d/.test(last) ? "(?!\\d|[.,]\\d*[1-9]|:[0-5]\\d(?!\\d))" : "";
  return new RegExp(before + characters.map(escapePattern).join(" ?") + after, "u");
}
