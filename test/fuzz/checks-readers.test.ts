import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { citedNumbers } from "../../src/checks/citation-marks.js";
import { datesIn } from "../../src/checks/locale/dates.js";
import { fold } from "../../src/checks/locale/fold.js";
import { localeOfAnswer } from "../../src/checks/locale/locale.js";
import { numberWordsIn } from "../../src/checks/locale/number-words.js";
import { numbersIn } from "../../src/checks/locale/numbers.js";
import { sentencesOf } from "../../src/checks/locale/sentences.js";
import { timesIn } from "../../src/checks/locale/times.js";
import { extractCommand } from "../../src/checks/shell/extract.js";
import { fuzzing } from "../support/fuzz.js";

const require = createRequire(import.meta.url);
const holds = (name, ...property) => test(name, () => fc.assert(fc.property(...property), fuzzing(100)));
const oneOf = fc.constantFrom;

const tags = oneOf("en-US", "en-GB", "en-IN", "de-DE", "de-AT", "de-CH", "fr-FR", "fr-CA", "es-ES", "es-MX");
const localeOf = (tag) => localeOfAnswer("", tag);
const firstReadings = (mentions) => mentions.map(({ readings }) => readings[0]);
/** Whole numbers of every length, and not mostly long ones. */
const wholes = fc
  .integer({ min: 1, max: 13 })
  .chain((length) => fc.maxSafeNat().map((n) => n % 10 ** length));

holds(
  "folding keeps every character in its place",
  fc.array(fc.oneof(fc.string({ unit: "binary" }), oneOf("İ", "ß", "Ǆ", "É", "’", "CONSTRUCTOR"))),
  (parts) => fold(parts.join(" ")).length === parts.join(" ").length,
);

holds("what Intl writes for a number reads back", tags, wholes, fc.nat(4), (tag, digits, places) => {
  const value = digits / 10 ** places;
  const text = new Intl.NumberFormat(tag, { maximumFractionDigits: 4 }).format(value);
  expect(firstReadings(numbersIn(`(${text}).`, localeOf(tag))), text).toEqual([String(value)]);
});

holds("so does a number with a scale word", tags, wholes, (tag, whole) => {
  const style = { notation: "compact", compactDisplay: "long", maximumSignificantDigits: 3 };
  const text = new Intl.NumberFormat(tag, style).format(whole);
  fc.pre(/^\d/.test(text));
  expect(firstReadings(numbersIn(text, localeOf(tag))).map(Number), text).toEqual([+whole.toPrecision(3)]);
});

holds("and one in words", oneOf("en-US", "en-GB", "de-DE", "fr-FR", "es-ES"), wholes, (tag, whole) => {
  const text = require(`n2words/${tag}`).toCardinal(whole);
  expect(firstReadings(numberWordsIn(text, localeOf(tag))), text).toEqual([String(whole)]);
});

const moments = fc.date({ min: new Date("1900-01-01"), max: new Date("2099-12-31"), noInvalidDate: true });
const written = (tag, style, date) =>
  new Intl.DateTimeFormat(tag, { ...style, timeZone: "UTC" }).format(date).replace(/\s/g, " ");

holds(
  "what Intl writes for a date reads back",
  tags,
  moments,
  oneOf("long", "short", "2-digit"),
  (tag, date, month) => {
    const text = written(tag, { year: "numeric", month, day: "numeric" }, date);
    expect(firstReadings(datesIn(text, localeOf(tag))), text).toEqual([
      { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() },
    ]);
  },
);

holds("what Intl writes for a time reads back", tags, moments, fc.boolean(), (tag, date, hour12) => {
  const text = written(tag, { hour: "numeric", minute: "2-digit", hour12 }, date);
  expect(firstReadings(timesIn(text, localeOf(tag))), text).toEqual([
    date.getUTCHours() * 60 + date.getUTCMinutes(),
  ]);
});

const sentences = fc
  .tuple(
    oneOf("She met", "Dr. Roe saw", "It cost $3.50 for", "Ann K. Roe ran v2.4 on", "We use e.g. Node.js and"),
    oneOf("the boat", "room 12", "**both**", "a.md", "`ls -l`", "them (twice)"),
    oneOf(".", "!", "?"),
  )
  .map(([start, end, mark]) => `${start} ${end}${mark}`);

holds(
  "joined sentences come apart again",
  fc.array(sentences),
  oneOf(" ", "  ", "\n", "\r\n\r\n"),
  (list, gap) => {
    expect(sentencesOf(list.join(gap), localeOf("en"))).toEqual(list);
  },
);

holds(
  "citation marks give their numbers, except in code",
  fc.array(fc.nat(999), { minLength: 1, maxLength: 6 }),
  oneOf("", "^", "Source ", "Quelle "),
  oneOf(",", ", ", "; ", " and ", "][", "] ["),
  (numbers, label, gap) => {
    const marks = `[${numbers.map((number) => label + number).join(gap)}]`;
    expect([...citedNumbers(`So${marks}.`).keys()]).toEqual([...new Set(numbers)]);
    expect(citedNumbers(`So \`a${marks}\`.`).size).toBe(0);
  },
);

const commands = fc
  .array(
    fc.tuple(
      oneOf("ls", "grep", "sudo tar", "./run.sh", "X=1 make"),
      oneOf("-l", "--name 'A b. C'", '-e "$(date +%F)"', "/tmp/* 2>&1", "-r <file>"),
      oneOf(" | ", " && ", "; "),
    ),
    { minLength: 1, maxLength: 4 },
  )
  .map((parts) => parts.map(([program, rest, join], at) => `${at ? join : ""}${program} ${rest}`).join(""));

holds(
  "a command comes out of any wrapping",
  commands,
  oneOf("", "Sure! Run this:\n\n"),
  oneOf("§", "`§`", "$ §", "```\n§\n```", "```bash\r\n$ §\r\nDone\r\n```", "~~~sh\n§\n~~~", "```sh §```"),
  oneOf("", "\n\nThis lists the `-l` files."),
  (command, before, form, after) => {
    const extracted = extractCommand(before + form.replace("§", () => command) + after);
    expect([extracted.command, extracted.prose !== undefined]).toEqual([command, before + after !== ""]);
  },
);
