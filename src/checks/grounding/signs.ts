import { fold } from "../locale/fold.js";
import type { NumberMention } from "../locale/numbers.js";

export type Sign = "+" | "-" | "open";

const WRITTEN = /(?<![\w)%°+/-]|\d )([-−+])[$€£]?$/;
const STATE = /\b(?:is|was|are|be|at|ist|sind|war|betragt|bei|fait|est de|hace|es de) $/;
const DEGREES =
  /^ ?°(?! ?[cf]? ?(?:below|under|colder|cooler|lower|less|unter|minus|kalter|sous|en dessous|de moins|bajo|menos))[ ]?[cf]\b/;

/** "A loss of 5" may be -5, so a bare number leaves its sign open. A temperature, as in "it is 5 °C", does not. */
export function signOf({ text, index }: NumberMention, whole: string): Sign {
  const before = whole.slice(Math.max(0, index - 12), index);
  const written = WRITTEN.exec(before)?.[1];
  if (written) return written === "+" ? "+" : "-";
  const after = whole.slice(index + text.length, index + text.length + 20);
  return DEGREES.test(fold(after)) && STATE.test(fold(before)) ? "+" : "open";
}
