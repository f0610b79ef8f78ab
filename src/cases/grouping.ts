import { localeOfAnswer } from "../checks/locale/locale.js";
import type { KeyPath } from "../support/files/yaml.js";
import { isObject, objectOf } from "../support/json.js";
import { mayGroupThousands } from "../support/quantities.js";
import type { FieldProblem } from "../support/schema-problems.js";
import type { Case } from "./case.js";
import type { Entry } from "./entry.js";

export interface GroupingProblem extends FieldProblem {
  /** Whether it deserves only a warning, since import or curate may have written it. */
  isDoubt: boolean;
}

/**
 * Each `number` that is typed as 1.200 for a turn whose locale has a decimal comma. The schema takes the point for a
 * decimal point, and cannot judge this: it sees neither the locale that a turn inherits nor YAML's own characters.
 */
export function groupingProblems(testCase: Case, entry: Entry): GroupingProblem[] {
  const written = objectOf(entry.value);
  const { locale, suggested, follow_ups = [] } = testCase;
  const ofFollowUps = follow_ups.flatMap((followUp, index) => {
    const keys = Array.isArray(written.follow_ups) ? ["follow_ups", index] : ["follow_ups"];
    return problemsAt(keys, [written.follow_ups].flat()[index], followUp.locale ?? locale, entry);
  });
  return [
    ...problemsAt([], written, locale, entry),
    ...problemsAt(["suggested"], written.suggested, suggested?.locale ?? locale, entry),
    ...ofFollowUps,
  ];
}

function problemsAt(
  place: KeyPath,
  checks: unknown,
  locale: string | undefined,
  entry: Entry,
): GroupingProblem[] {
  const { number } = objectOf(checks);
  if (number == null || locale === undefined || localeOfAnswer("", locale).decimalMark !== ",") return [];
  const parts = isObject(number)
    ? Object.entries(number).map(([part, value]) => ({ keys: [...place, "number", part], value }))
    : [{ keys: [...place, "number"], value: number }];
  return parts.flatMap(({ keys, value }) => {
    const typed = typeof value === "string" ? value.trim() : (entry.wordAt?.(keys) ?? "");
    if (!mayGroupThousands(typed, ".")) return [];
    const remedy = `Write ${typed.replace(".", "")}, or for the fraction ${typed}0`;
    // YAML's writers spell a fraction as 1.125, but never as 1.200.
    const isDoubt = place[0] === "suggested" || (typeof value !== "string" && !typed.endsWith("0"));
    return { keys, message: `"${typed}" can mean two things in ${locale}. ${remedy}`, isDoubt };
  });
}
