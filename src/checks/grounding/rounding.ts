import { fold } from "../locale/fold.js";
import type { NumberMention } from "../locale/numbers.js";
import type { Facts } from "./facts.js";

const ABOUT =
  /(?:\b(?:about|around|roughly|approximately|approx\.|some|close to|etwa|rund|ungefahr|circa|ca\.|environ|pres de|unos|unas|aproximadamente|alrededor de|cerca de) |[~≈] ?)[$€£]?$/;
const ABOVE = /\b(?:over|above|more than|at least|uber|mehr als|gut|plus de|mas de) [$€£]?$/;
const BELOW =
  /\b(?:under|below|less than|fewer than|nearly|almost|unter|weniger als|fast|knapp|moins de|presque|menos de|casi) [$€£]?$/;
const LABEL = /(?:\bv|\b(?:version|release|section|no\.|nr\.|id) |[#§] ?)$/;
/** What follows these is a version, and 3.1 is not 3.11 rounded. Other names cannot be told from a quantity's label. */
const SOFTWARE =
  /\b(?:python|node(?:\.?js)?|java|php|ruby|perl|rust|golang|typescript|django|rails|react|angular|pytorch|cuda|gcc|linux|kernel|ubuntu|debian|alpine|macos|ios|android|windows|postgres(?:ql)?|mysql|mariadb|redis|nginx|docker|kubernetes|openssl|tls) $/;
/** A double holds this many digits with room to spare. A longer number is an id, and is never rounded. */
const MOST_DIGITS = 12;

/** In a long series, any round number has figures near it. One with few digits must point to few of them. */
const MOST_ORIGINALS = 2;

export function isRounded(number: NumberMention, before: string, facts: Facts): boolean {
  const range = roundedFrom(number, before);
  const originals = range ? facts.countBetween(...range) : 0;
  const digits = number.plain.replace(".", "").replace(/^0+/, "");
  return originals > 0 && (originals <= MOST_ORIGINALS || /[1-9]/.test(digits.slice(2)));
}

/**
 * The values that a number may have been rounded from. It must keep two digits, or say that it is rough;
 * only then do the zeros of "16,000" count as rounding.
 */
function roundedFrom(
  { readings, plain, lastPlace }: NumberMention,
  before: string,
): [low: number, high: number] | undefined {
  const [value, lead] = [Number(readings[0]), fold(before)];
  const digits = plain.replace(".", "").replace(/^0+/, "");
  if (!value || digits.length > MOST_DIGITS || LABEL.test(lead) || SOFTWARE.test(lead)) return undefined;
  const [isAbove, isBelow] = [ABOVE.test(lead), BELOW.test(lead)];
  const isRough = isAbove || isBelow || ABOUT.test(lead);
  if (!isRough && digits.length < 2) return undefined;

  const isYear = /^(?:1[5-9]|20)\d\d$/.test(plain) && lastPlace === 0 && !plain.endsWith("00");
  const zeros =
    isRough && !isYear && !plain.includes(".") ? digits.length - digits.replace(/0+$/, "").length : 0;
  const lastDigit = 10 ** lastPlace;
  // "About 100" is not 60: zeros stretch a number by a tenth at most.
  const half = Math.max(lastDigit, Math.min(lastDigit * 10 ** zeros, value / 5)) / 2;
  if (isAbove) return [value, value + half * 2 * (1 - 1e-3)];
  if (isBelow) return [value - half * 2 * (1 - 1e-3), value];
  // 42.5 may become 42.50 or "about 43", but a bare 43 is another figure.
  const reach = half * (isRough || lastPlace < 0 ? 1 + 1e-3 : 1 - 1e-3);
  return [value - reach, value + reach];
}
