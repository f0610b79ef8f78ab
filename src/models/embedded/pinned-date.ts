/** Noon on 26 July 2024, by the codes of `strftime`. Llama 3's templates use this day when they have no clock. */
const FIELDS: Record<string, string> = {
  Y: "2024",
  y: "24",
  m: "07",
  B: "July",
  b: "Jul",
  d: "26",
  e: "26",
  A: "Friday",
  a: "Fri",
  F: "2024-07-26",
  H: "12",
  I: "12",
  M: "00",
  S: "00",
  p: "PM",
  T: "12:00:00",
  "%": "%",
};

/** Takes the place of a template's `strftime_now`, so that a case sends the same prompt on any day. */
export function pinnedDate(format: string): string {
  return format.replace(/%(-?)(.)/g, (code, unpadded: string, field: string) => {
    const text = FIELDS[field] ?? code;
    return unpadded ? text.replace(/^0/, "") : text;
  });
}
