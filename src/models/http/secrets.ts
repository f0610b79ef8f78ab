const NAMED_ENTITIES: Record<string, string> = {
  "&": "amp",
  '"': "quot",
  "'": "apos",
  "<": "lt",
  ">": "gt",
  "/": "sol",
  "+": "plus",
  "=": "equals",
};

/** The text without the user name and password of any address in it. */
export function withoutCredentials(text: string): string {
  return text.replace(/(?<=\/\/)\S*@/g, "");
}

/** What a header such as `Authorization` or `X-Api-Key` must keep secret, in each form that a server may quote. */
export function secretsIn(header: string): string[] {
  const [, scheme = "", token = ""] = /^(?:(Basic|Bearer) +)?(.*)/is.exec(header) ?? [];
  if (scheme.toLowerCase() !== "basic") return [token];
  // A token may stand alone, as the user's name.
  const credentials = Buffer.from(token, "base64").toString().replace(/:$/, "");
  return [token, credentials.replace(/^[^:]*:/, "")];
}

/** Hides the secrets in a text, also where a server has escaped them for an address, a page or JSON. */
export function masker(secrets: readonly string[]): (text: string) => string {
  // The longest goes first, since another may be a part of it.
  const patterns = secrets
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map(patternOf);
  return (text) => (patterns.length > 0 ? text.replace(new RegExp(patterns.join("|"), "giu"), "***") : text);
}

function patternOf(secret: string): string {
  // A placeholder such as "x" is also a part of ordinary words.
  if (/^[a-z]{1,3}$/i.test(secret)) return String.raw`\b${secret}\b`;
  // No escaping touches letters and digits, and V8 refuses a pattern with thousands of alternatives.
  return secret.replace(/[^A-Za-z\d]/gu, spellings);
}

function spellings(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16));
  const entities = [`#x0*${hex}`, `#0*${code}`, NAMED_ENTITIES[character] ?? []].flat();
  const forms = [
    [...Buffer.from(character)].map((byte) => `%(?:25)?${byte.toString(16).padStart(2, "0")}`).join(""),
    `&(?:amp;)?(?:${entities.join("|")});`,
    units.map((unit) => String.raw`\\{1,2}(?:u0*|x)${unit}`).join(""),
    String.raw`\\{0,3}\u{${hex}}`,
    ...(character === " " ? [String.raw`\+`] : []),
  ];
  return `(?:${forms.join("|")})`;
}
