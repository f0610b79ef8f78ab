import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { jsonRecords } from "../../dist/capture/files/json-records.js";
import { TextWindow } from "../../dist/capture/files/text-window.js";
import { redacted } from "../../dist/capture/suite/redact.js";
import { answersIn } from "../../dist/capture/wire/reply.js";
import { readCell, readNumeral } from "../../dist/cases/cells.js";
import { InputError } from "../../dist/support/errors.js";
import { compareNumbers, readNumber } from "../../dist/support/exact-number.js";
import { readCsv } from "../../dist/support/files/csv.js";
import { readJson } from "../../dist/support/files/json.js";
import { parseYaml } from "../../dist/support/files/yaml.js";
import { parseExactJson, stringifyJson } from "../../dist/support/json.js";
import { asCount, asMilliseconds } from "../../dist/support/quantities.js";
import { project } from "../support/cli.js";
import { fuzzing } from "../support/fuzz.js";

const json = JSON.stringify;
const textOf = (pieces, maxLength = 8) => fc.string({ unit: fc.constantFrom(...pieces), maxLength });
const text = textOf([..."ab1 \n\t,;|:#-\\\"'[]{}é😀\u2028", "12345678901234567890"]);
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.constantFrom(1, -0.5, null, true)),
    tie("list"),
    tie("object"),
  ),
  list: fc.array(tie("value"), { maxLength: 3 }),
  object: fc.dictionary(text, tie("value"), { maxKeys: 3, noNullPrototype: true }),
}));

/** The text with a few parts cut out or replaced by characters that mean something to a parser. */
const damaged = (source) =>
  fc
    .tuple(
      source,
      fc.array(fc.tuple(fc.nat(), fc.nat(4), textOf("\"'\\\n ,:-[]{}&*!|>?#\u00a0", 3)), { maxLength: 3 }),
    )
    .map(([whole, edits]) =>
      edits.reduce(
        (rest, [at, cut, put]) =>
          Array.from(rest)
            .toSpliced(at % (rest.length + 1), cut, put)
            .join(""),
        whole,
      ),
    );

const REFUSED = Symbol("refused");

function outcome(read, kind = InputError) {
  try {
    return read();
  } catch (error) {
    if (error instanceof kind) return REFUSED;
    throw error;
  }
}

function scratch(name) {
  const folder = project();
  return (content) => {
    folder.write(name, content);
    return folder.path(name);
  };
}

const check = (...parts) => fc.assert(fc.property(...parts), fuzzing(60));

describe("tables", () => {
  const rows = fc.array(
    fc.tuple(
      text.map((cell) => `x${cell}`),
      text,
      text,
    ),
    { maxLength: 4 },
  );

  test("any cells read back, with any separator, line end, title and blank lines", () => {
    const file = scratch("a.csv");
    const style = fc.record({
      delimiter: fc.constantFrom(...",;\t|"),
      newline: fc.constantFrom("\n", "\r\n", "\n\n\n\n"),
      quotes: fc.boolean(),
    });
    check(
      rows,
      style,
      fc.constantFrom("", "Title, 1\n\n", "\n\n\n"),
      fc.boolean(),
      (all, options, title, dropsSpaces) => {
        const source = title + Papa.unparse([["id", "p", "q"], ...all], options);
        const table = readCsv(file(source), ["id", "p", "q"], { dropsSpaces });
        expect(table.map(({ cells }) => Object.values(cells))).toEqual(all);
        for (const { line } of table) expect(source.split("\n")[line - 1]).toMatch(/^"?x/);
      },
    );
  });

  test("a damaged one is read or refused", () => {
    const file = scratch("a.csv");
    const source = damaged(rows.map((all) => Papa.unparse([["id", "p", "q"], ...all])));
    check(source, fc.boolean(), (content, flag) => {
      const table = outcome(() =>
        readCsv(file(content), ["id"], { dropsSpaces: flag, takesAnyColumns: !flag }),
      );
      if (table !== REFUSED) for (const { line } of table) expect(line).toBeGreaterThan(1);
    });
  });

  test("a cell holds the list, number or time that was written into it", () => {
    const grouped = fc.constantFrom("en-US", "fr-FR", "de-CH");
    check(fc.array(text), fc.integer({ min: 0, max: 9e7 }), grouped, (list, count, locale) => {
      expect(readCell("must_include", json(list))).toEqual({ value: list });
      expect(asCount(z.number()).parse(count.toLocaleString(locale))).toBe(count);
      expect(readNumeral(`-${count},5`)).toEqual({ value: -count - 0.5 });
      // Three decimals after up to three digits could be a group of thousands.
      const isAmbiguous = count >= 1000 && count < 1e6 && count % 10 !== 0;
      expect(asMilliseconds(z.int()).safeParse(`${count / 1000} s`).data).toBe(
        isAmbiguous ? undefined : count,
      );
    });
  });
});

describe("JSON", () => {
  test("a file is read as JSON.parse reads it, or refused on the line of the fault", () => {
    const file = scratch("a.json");
    check(damaged(value.map((one) => json(one, null, 1))), (source) => {
      const expected = outcome(() => JSON.parse(source), SyntaxError);
      try {
        expect(readJson(file(source), "").value).toEqual(expected);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toMatch(expected === REFUSED ? /:\d+: not valid JSON/ : /given twice/);
        // All before that line could still go on as JSON.
        const before = source.split("\n", Number(/:(\d+):/.exec(error.message)[1]) - 1).join("\n");
        expect(() => JSON.parse(`${before}\u0001`)).toThrow(
          new RegExp(`\u0001'|position ${before.length}\\b`),
        );
      }
    });
  });

  test("long numbers keep their digits and their order, and text that looks like one stays text", () => {
    const long = fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n });
    check(long, long, value, (a, b, beside) => {
      const source = `[${a},{"__proto__":${json(beside)},"n":${b}},"${a}"]`;
      const read = parseExactJson(source);
      expect([Object.values(read[1])[0], read[2]]).toEqual([beside, String(a)]);
      expect(Math.sign(compareNumbers(read[0], read[1].n))).toBe(Math.sign(Number(a - b)));
      expect(parseExactJson(stringifyJson(read))).toEqual(read);
      expect(compareNumbers(readNumber(`${a}.0e1`), readNumber(String(a * 10n)))).toBe(0);
    });
  });
});

describe("exports", () => {
  const records = fc.array(object, { minLength: 1, maxLength: 4 });

  function recordsIn(path) {
    const window = new TextWindow(path);
    try {
      return [...jsonRecords(window)].flatMap(({ value }) => [value].flat());
    } finally {
      window.close();
    }
  }

  test("give the same records in any layout, wherever a piece of the file ends", () => {
    const file = scratch("log");
    const layouts = fc.constantFrom(
      (all) => json(all),
      (all) => json(all, null, 2),
      (all) => all.map((one) => json(one)).join("\r\n"),
      (all) => all.map((one) => json(one)).join(""),
      (all) => all.map((one) => json({ ...one, n: undefined }, null, 1)).join("\n"),
    );
    check(records, layouts, fc.nat(60), (all, layout, beforeEnd) => {
      expect(recordsIn(file(" ".repeat(65_536 - beforeEnd) + layout(all)))).toEqual(all);
    });
  });

  test("lose only the line that was cut off", () => {
    const file = scratch("log");
    check(records, records, object, fc.nat(), (before, after, torn, at) => {
      const start = [...json(torn)].slice(0, 1 + (at % ([...json(torn)].length - 1))).join("");
      const lines = [...before.map((one) => json(one)), start, ...after.map((one) => json(one))];
      expect(recordsIn(file(lines.join("\n")))).toEqual([...before, undefined, ...after]);
    });
  });

  test("are read or refused when damaged", () => {
    const file = scratch("log");
    check(damaged(records.map((all) => json(all, null, 1))), (source) => {
      const whole = outcome(() => JSON.parse(source), SyntaxError);
      const read = outcome(() => recordsIn(file(source)));
      if (Array.isArray(whole) && whole.every((one) => one?.constructor === Object))
        expect(stringifyJson(read)).toBe(stringifyJson(parseExactJson(source)));
    });
  });

  test("a stored stream gives the same answer in any pieces, and none once it is cut off", () => {
    const events = (list) => `: ping\n\n${list.map((event) => `data: ${json(event)}\r\n\r\n`).join("")}`;
    const dialects = fc.constantFrom(
      (words, parts) =>
        events([
          ...words.map((content) => ({ choices: [{ delta: { content } }] })),
          { choices: [{ delta: { tool_calls: [{ index: 0, id: "1", function: { name: "f" } }] } }] },
          ...parts.map((part) => ({
            choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: part } }] } }],
          })),
          { choices: [{ delta: {}, finish_reason: "stop" }] },
        ]),
      (words, parts) =>
        events([
          ...words.map((text) => ({ index: 0, delta: { text } })),
          { index: 1, content_block: { type: "tool_use", name: "f" } },
          ...parts.map((partial_json) => ({ index: 1, delta: { partial_json } })),
          { delta: { stop_reason: "tool_use" } },
        ]),
      (words, parts) =>
        [
          ...words.map((content) => json({ message: { content }, done: false })),
          json({
            message: { tool_calls: [{ function: { name: "f", arguments: parts.join("") } }] },
            done: false,
          }),
          json({ done: true }),
        ].join("\n"),
    );
    const words = fc.array(text, { minLength: 1 });
    check(dialects, words, object, fc.integer({ min: 1, max: 9 }), (dialect, pieces, given, size) => {
      const stream = dialect(pieces, json(given).match(new RegExp(`.{1,${size}}`, "gs")));
      const whole = { answer: pieces.join("").trim(), calls: [{ name: "f", arguments: given }] };
      expect(answersIn(stream)).toMatchObject([whole]);
      expect(answersIn(stream.trimEnd().slice(0, -size))).toEqual([]);
    });
  });

  test("a private value is replaced among any words, and the words stay", () => {
    const secrets = fc.constantFrom(
      `${"ghp"}_${"a1B2".repeat(9)}`,
      "jo.roth@mail.example.org",
      "4111 1111 1111 1111",
      "GB82WEST12345698765432",
      "+44 20 7946 0958",
    );
    const words = textOf(["Hi", "é", " ", "\n", ", ", ". ", '"', "(", ")", "<", ">", "😀", ": "]);
    const edge = fc.constantFrom(" ", "\n", '"', "\t", "`");
    check(words, edge, secrets, words, (before, gap, secret, after) => {
      const standIn = redacted(secret, false).value;
      expect(standIn).not.toBe(secret);
      expect(redacted({ a: [before + gap + secret + gap + after] }, false).value).toEqual({
        a: [before + gap + standIn + gap + after],
      });
    });
  });
});

describe("YAML", () => {
  test("a long list, whole or damaged, is read as the library reads it, or refused", () => {
    const filler = Array.from({ length: 51 }, (_, id) => ({ id }));
    const part = damaged(fc.array(value, { minLength: 1, maxLength: 4 }).map((all) => stringify(all)));
    const property = fc.property(part, fc.nat(51), fc.constantFrom("", "cases:\n"), (middle, at, key) => {
      const lines = filler.map((item) => stringify([item]));
      const source = key + lines.toSpliced(at, 0, `${middle}\n`).join("");
      const expected = outcome(() => parse(source, { merge: true, logLevel: "error" }), Error);
      try {
        expect(parseYaml("a", source, undefined, "rounded").value).toEqual(expected);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (expected !== REFUSED) expect(error.message).toMatch(/given twice|no-break space|[tT]ag|aliases/);
      }
    });
    fc.assert(property, fuzzing(20));
  });
});
