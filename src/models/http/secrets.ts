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

/** Hides the secrets in a text, also where a server has escaped them for an address, a page or JSON. */
export function masker(secrets: readonly string[]): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const pattern = new RegExp(secrets.map((secret) => [...secret].map(spellings).join("")).join("|"), "giu");
  return (text) => text.replace(pattern, "***");
}

function spellings(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  const entities = [`#x0*${hex}`, `#0*${code}`, NAMED_ENTITIES[character] ?? []].flat();
  const forms = [
    [...Buffer.from(character)].map((byte) => `%(?:25)?${byte.toString(16).padStart(2, "0")}`).join(""),
    `&(?:amp;)?(?:${entities.join("|")});`,
    String.raw`\\{1,2}(?:u0*|x)${hex}`,
    String.raw`\\{0,3}\u{${hex}}`,
    ...(character === " " ? [String.raw`\+`] : []),
  ];
  return `(?:${forms.join("|")})`;
}
