import { sha256 } from "../../support/hash.js";

/** A kind of value that does not belong in a case file. */
export interface PrivateKind {
  name: "key" | "email" | "account" | "card" | "phone";
  /** Matches the value, or has it as its last part in the group `value`. Every repeat is bounded, so it is linear. */
  pattern: RegExp;
  /** The part of a match, from its start, that really is such a value. */
  confirm?(found: string): string | undefined;
  /** Of the same kind, so that the case still makes sense, and the same for the same value in every import. */
  standIn(value: string): string;
}

const AFTER_ESCAPE = String.raw`(?<=\\[nrt]|\\u[\da-f]{4})`;
/** The start of a word, also after an escape in JSON text. */
const START = String.raw`(?:${AFTER_ESCAPE}|(?<![\w\\]))`;
/** A comma between digits parts the cells of a table, unless cents follow it. */
const NUMBER_START = String.raw`${START}(?<!\d[.:/-]|\d,(?=\d\d\b))`;
const NUMBER_END = String.raw`(?!\w|[.:/-]\d)`;
/** Between a label and its value, in prose, code, JSON or an address. */
const ASSIGNED = String.raw`\\?["'*]{0,2}(?: {0,24}(?::=|=>|[:=]) {0,24}| is:? |%3D)\*{0,2} ?\\?["'\x60]?`;

/** Also as an address or JSON escapes it. */
const KEY_CHARACTER = String.raw`(?:[\w.+/=~-]|%2[BF]|%3D|\\/)`;
const KEY_LABEL = "(?:api[ _-]?key|(?:access|secret|private|account|subscription)[ _-]?key|secret|token)";
const PASSWORD_LABEL = "(?:pass(?:word|wort|wd|phrase)|[_-]pwd|_pass)";
/** The fields whose name shows that they hold a secret, and what such a value looks like. */
const SECRET_FIELDS: [name: RegExp, value: RegExp][] = [
  [
    new RegExp(`(?:${KEY_LABEL}|${PASSWORD_LABEL}|^authorization|^cookie)$`, "i"),
    /^\S{6,}$|^(Bearer|Basic) /,
  ],
  [/pass(?:word|wort|wd|phrase)$/i, /^.{4,200}$/],
  [/^(?:set-)?cookie$/i, /=/],
];

export function isSecretField(field: string, text: string): boolean {
  return SECRET_FIELDS.some(([name, value]) => name.test(field) && value.test(text));
}

const KEY_SHAPES = [
  String.raw`(?:sk|pk|rk)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{16,400}`,
  String.raw`(?:gh[pousr]|github_pat|hf|gsk|npm|r8|whsec|shpat|dop_v1|lsv2)_(?=\w{0,200}[\dA-Z]|[a-z]{30})\w{20,400}`,
  String.raw`(?:glpat|xox[abeprs]|xapp|xai|pplx|nvapi|pypi|tvly)-(?=[\w-]{0,200}[\dA-Z])[\w-]{10,400}`,
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}`,
  String.raw`AIza[\w-]{30,60}`,
  String.raw`ya29\.[\w.-]{20,2000}`,
  String.raw`SG\.[\w-]{16,40}\.[\w-]{16,80}`,
  String.raw`\d{8,10}:AA[\w-]{30,40}`,
  String.raw`(?<!-)eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{0,2000}`,
];

const digitsIn = (text: string): string => text.replace(/\D/g, "");
const hashedDigits = (value: string, count: number): string =>
  BigInt(`0x${sha256(value)}`)
    .toString()
    .slice(-count);
const ifTrue =
  (test: (found: string) => boolean) =>
  (found: string): string | undefined =>
    test(found) ? found : undefined;

export const keyStandIn = (value: string): string => `REDACTED_${sha256(value).slice(0, 6)}`;

function key(source: string, flags = "", confirm?: PrivateKind["confirm"]): PrivateKind {
  return { name: "key", pattern: new RegExp(source, `g${flags}`), confirm, standIn: keyStandIn };
}

/** A name in code, such as `os.environ`, is no secret. */
const looksRandom = ifTrue(
  (found) =>
    /\d/.test(found) || (/^(?:[a-z]{0,4}[A-Z]){6}|^[A-Za-z]{32,}$/.test(found) && /[a-z]/.test(found)),
);

/** What code and forms put after the label in place of a value. */
const NO_PASSWORD =
  /^(pass(word|wd|phrase)?|string|secretstr|bytes|text|varchar|none|null|undefined|true|false|required|optional|empty|hidden|redacted|missing|invalid|incorrect|wrong|expired|changed|reset|unchanged|unknown)$/i;

export const SECRETS: PrivateKind[] = [
  key(
    String.raw`-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:(?!-----)[\w\s+/=\\:,-]){0,20000}(?:-----END [A-Z ]{0,40}-----)?`,
  ),
  key(`(?:${START}|(?<=%20|%3[ADad]))(?:${KEY_SHAPES.join("|")})`),
  key(
    `(?:Bearer|Authorization${ASSIGNED}(?:Basic|Token))(?: |%20)(?<value>${KEY_CHARACTER}{8,4000})`,
    "i",
    ifTrue((found) => /[\d=_]|.[A-Z]/.test(found)),
  ),
  key(String.raw`:\\?/\\?/[^\s/:@]{0,100}:(?<value>[^\s/"]{1,200})(?=@)`),
  key(String.raw`:\\?/\\?/(?<value>[\w-]{24,200})(?=@)`),
  key(String.raw`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?<value>[\w/-]{20,200})`),
  key(
    String.raw`\bcurl .{0,300}?(?<= )(?:-u|--user) (?!\d+:\d+\b)["']?[^\s:]{1,100}:(?<value>[^\s"'\x60\\$<]{3,200})`,
  ),
  key(
    String.raw`\bCookie: (?<value>[\w.-]{1,100}=[^\s"'\x60\\;]{1,4000}(?:; [\w.-]{1,100}=[^\s"'\x60\\;]{1,4000}){0,50})`,
    "i",
  ),
  key(String.raw`(?:${KEY_LABEL}|${PASSWORD_LABEL})>(?<value>[^\s<>]{6,4000})(?=</)`, "i", looksRandom),
  // These labels also stand before what is no secret, so the value must be a long random run.
  key(
    String.raw`(?:_KEY(?:_BASE)?|[Aa]uthorization)${ASSIGNED}(?:base64:)?(?<value>[A-Za-z\d+/]{20}[\w+/=-]{0,4000})`,
    "",
    looksRandom,
  ),
  key(
    String.raw`(?:${KEY_LABEL}${ASSIGNED}|[?&](?:key|sig)=|--(?:token|api-key) )(?<value>[\w+/~-]${KEY_CHARACTER}{6,4000}(?:[\w=]|%3D))(?![\w(])`,
    "i",
    looksRandom,
  ),
  key(String.raw`${PASSWORD_LABEL}\\?["']? {0,3}[:=] {0,3}\\?["'](?<value>[^"'\\\n]{4,200})(?=\\?["'])`, "i"),
  key(
    String.raw`(?:${PASSWORD_LABEL}${ASSIGNED}|--password )(?<value>[^\s"'\x60\\,;()[\]{}<>]{3,200}[^\s"'\x60\\,;()[\]{}<>.*])(?![\w([])`,
    "i",
    ifTrue((found) => /[\d!@#%^&]|.\$/.test(found)),
  ),
  // A plain word is the password where it ends its clause, or is too long for the start of a sentence.
  key(
    String.raw`${PASSWORD_LABEL}\*{0,2}(?::\*{0,2} {0,24}|=)\x60?(?<value>[a-z]{4,200}(?= {0,9}(?:$|[\r\n,;&)\x60]|\\n|[.!](?!\w)))|[a-z]{14,200}(?= ))`,
    "i",
    ifTrue((found) => !NO_PASSWORD.test(found) && !/[a-z](Password|Pass|Pwd)|^password[A-Z]/.test(found)),
  ),
  // In an environment variable or a connection string, a plain word is the password itself.
  key(
    String.raw`(?:(?:PASSWORD|PASSWD|_PWD)(?:=|: )|; ?(?:Password|Pwd)=)(?<value>(?=[\w-]{0,200}[a-z])[\w-]{4,200})(?![\w.([-])`,
  ),
];

function passesLuhn(digits: string): boolean {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const values = [...digits]
    .reverse()
    .map((digit, index) => (index % 2 ? (doubled[Number(digit)] ?? 0) : Number(digit)));
  return values.reduce((sum, value) => sum + value, 0) % 10 === 0;
}

function ibanRemainder(iban: string): bigint {
  const moved = iban.slice(4) + iban.slice(0, 4);
  return BigInt(moved.replace(/[A-Z]/g, (letter) => String(Number.parseInt(letter, 36)))) % 97n;
}

/** In lower case, hashes and words pass the checksum by chance, so there the country's length must fit too. */
const IBAN_COUNTRIES: Record<number, string> = {
  15: "no",
  16: "be",
  18: "dk fi fo gl nl",
  19: "mk si",
  20: "at ba ee kz lt lu",
  21: "ch hr li lv",
  22: "bg de gb ge ie me rs",
  23: "ae gi il",
  24: "ad cz es md pk ro sa se sk tn",
  25: "pt",
  26: "is tr",
  27: "fr gr it mc sm",
  28: "al cy hu pl",
  29: "br eg qa ua",
  31: "mt",
};

function isLowerCaseIban(iban: string): boolean {
  const countries = IBAN_COUNTRIES[iban.length] ?? "";
  return (
    countries.includes(iban.slice(0, 2).toLowerCase()) &&
    digitsIn(iban).length >= 10 &&
    ibanRemainder(iban.toUpperCase()) === 1n
  );
}

function iban(source: string, passes: (compact: string) => boolean): PrivateKind {
  return {
    name: "account",
    pattern: new RegExp(String.raw`${START}${source}(?!\w)`, "g"),
    confirm: longestPassing(passes),
    standIn(value): string {
      const account = hashedDigits(value.replaceAll(" ", "").toUpperCase(), 6).padStart(18, "0");
      return `DE${String(98n - ibanRemainder(`DE00${account}`)).padStart(2, "0")}${account}`;
    },
  };
}

/** The longest run of whole groups that passes, since a match may take in the word or number after it. */
function longestPassing(passes: (compact: string) => boolean): PrivateKind["confirm"] {
  return (found) => {
    for (let part = found; ; part = part.replace(/[ -][^ -]*$/, "")) {
      if (passes(part.replace(/[ -]/g, ""))) return part;
      if (!/[ -]/.test(part)) return undefined;
    }
  };
}

function phone(source: string, fewestDigits: number): PrivateKind {
  return {
    name: "phone",
    pattern: new RegExp(source, "gi"),
    confirm: ifTrue(
      (found) =>
        digitsIn(found).length >= fewestDigits &&
        digitsIn(found).length <= 15 &&
        !/^\d{1,4}([./-])\d\d?\1(\d\d?|(19|20)\d\d)(\s|$)/.test(found),
    ),
    // 555-01xx is set aside for fiction. The last nine digits are the same with and without a country's code.
    standIn(value): string {
      const digits = hashedDigits(digitsIn(value).slice(-9), 5);
      const local = `${200 + (Number(digits.slice(0, 3)) % 800)}-555-01${digits.slice(3)}`;
      // Bare digits may be a number in JSON text, which has to stay valid.
      return /^\d+$/.test(value) ? digitsIn(local) : `+1-${local}`;
    },
  };
}

const PHONE_DIGITS = String.raw`(?:[ ./-]{0,3}\(?\d\)?){6,14}(?<!\))`;

const LETTER = String.raw`a-z\d\u00c0-\u024f`;

export const PERSONAL: PrivateKind[] = [
  {
    name: "email",
    pattern: new RegExp(
      String.raw`(?:${AFTER_ESCAPE}|(?<![${LETTER}\\]))[${LETTER}][${LETTER}_.%+'-]{0,63}(?:@|%40)(?:[${LETTER}-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z\d])`,
      "gi",
    ),
    confirm: ifTrue((found) => !/^git@|\.(png|jpe?g|svg|webp|service)$/i.test(found)),
    standIn: (value) => `person-${sha256(value.toLowerCase().replace("%40", "@")).slice(0, 6)}@example.com`,
  },
  iban(
    String.raw`[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}`,
    (found) => found.length >= 15 && ibanRemainder(found) === 1n,
  ),
  iban(String.raw`[A-Za-z][a-z]\d\d(?: ?[A-Za-z\d]){11,30}`, isLowerCaseIban),
  {
    name: "card",
    pattern: new RegExp(
      String.raw`${NUMBER_START}[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{3,6}){2,4})(?!\w|\.\d)`,
      "g",
    ),
    confirm: longestPassing((digits) => digits.length >= 13 && digits.length <= 19 && passesLuhn(digits)),
    standIn(value): string {
      const start = `400000000${hashedDigits(digitsIn(value), 6)}`;
      return start + [..."0123456789"].find((last) => passesLuhn(start + last));
    },
  },
  {
    name: "account",
    pattern: new RegExp(
      String.raw`(?:\b(?:account|acct|routing|konto|kontonummer|compte|cuenta)(?:[ _.]{0,2}(?:number|num|no|nr)\.?)? ?#?(?:${ASSIGNED}| ?)|${NUMBER_START}(?=\d{3}-\d\d-\d{4}${NUMBER_END}))(?!\d{4}-\d\d-\d\d\b)(?<value>\d(?:[ -]?\d){5,19})${NUMBER_END}`,
      "gi",
    ),
    standIn: (value) => `9000${hashedDigits(digitsIn(value), 6)}`,
  },
  phone(String.raw`${NUMBER_START}\+[1-9](?!\d*\.\d+(?![\d.]))${PHONE_DIGITS}(?!\w)`, 9),
  phone(String.raw`${NUMBER_START}(?:1[ .-])?(?:\(\d{3}\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}${NUMBER_END}`, 10),
  phone(
    String.raw`${NUMBER_START}(?:\(0[1-9]\d{0,3}\)|0[1-9]\d{0,3})(?:(?: ?[/-] ?|[ .])\d{2,8}){1,4}${NUMBER_END}`,
    10,
  ),
  phone(
    String.raw`(?:phone|\btel|telefon|mobile|\bcell|\bfax|whatsapp|\b(?:call|text|reach) (?:me|us|him|her|them) (?:at|on))(?:[ _]?(?:number|no))?\.?(?:${ASSIGNED}| )(?<value>\(?\d${PHONE_DIGITS})(?!\w)`,
    7,
  ),
];
