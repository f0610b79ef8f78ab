import { memoize } from "../../support/memoize.js";
import { fold } from "./fold.js";
import type { Language } from "./language.js";

/** Words such as "Milliarden" and "Mio", folded, each with its power of ten. */
export const scalesOf = memoize(({ code }: Language): Map<string, number> => {
  const scales = new Map<string, number>();
  for (const compactDisplay of ["short", "long"] as const) {
    const format = new Intl.NumberFormat(code, { notation: "compact", compactDisplay });
    for (const power of [3, 6, 9, 12]) {
      for (const count of [1, 2]) {
        const word = fold(format.format(count * 10 ** power)).replace(/^[\d\s]+|\.$/g, "");
        // A single letter is as often a unit, and "bn" means 10⁹ wherever it is really written.
        if (/^[a-z ]{2,}$/.test(word) && word !== "bn") scales.set(word, power);
      }
    }
  }
  return scales;
});
