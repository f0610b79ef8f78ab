import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loopsIn } from "../../src/checks/loop.js";
import { differences, matches } from "../../src/checks/matchers.js";
import { judge } from "../support/checks.js";
import { fuzzing } from "../support/fuzz.js";

const holds = (name, ...property) => test(name, () => fc.assert(fc.asyncProperty(...property), fuzzing(50)));
const oneOf = fc.constantFrom;
const passes = async (fields, answer) => (await judge(fields, answer)).failures.length === 0;

const tags = oneOf("en-US", "de-DE", "de-CH", "fr-FR", "es-MX");
const amounts = fc.tuple(fc.integer({ min: 1, max: 1e8 }), fc.nat(2)).map(([n, places]) => n / 10 ** places);
const twoAmounts = fc.uniqueArray(amounts, { minLength: 2, maxLength: 2 });
const filled = (form, tag, ...values) =>
  form.replace(/[§¶]/g, (mark) => new Intl.NumberFormat(tag).format(values[mark === "§" ? 0 : 1]));

holds(
  "an answer passes for its result, and not for its other number",
  tags,
  twoAmounts,
  oneOf(
    "It is § rather than ¶.",
    "Not ¶, but **§**.",
    "I first got ¶.\nAnswer: §",
    "The answer is ¶. Wait, it is §.",
    "Take ¶ first. \\boxed{§}",
    "It weighs § kg (¶ with the box).",
    "It is §.\n\nCheck: 2 × § = ¶",
  ),
  async (locale, [result, other], form) => {
    const answer = filled(form, locale, result, other);
    const verdicts = [
      await passes({ number: result, locale }, answer),
      await passes({ number: other, locale }, answer),
    ];
    expect(verdicts, answer).toEqual([true, false]);
  },
);

holds(
  "a figure is grounded and covered in any spelling, and no other is",
  tags,
  amounts,
  async (locale, value) => {
    const [same, other] = [value, value * 2 + 7].map((each) => filled("Total: § kg.", locale, each));
    for (const fields of [{ grounded: true, prompt: `{"kg": ${value}}` }, { covers: [[`${value} kg`]] }]) {
      const verdicts = [
        await passes({ ...fields, locale }, same),
        await passes({ ...fields, locale }, other),
      ];
      expect(verdicts, same).toEqual([true, false]);
    }
  },
);

holds(
  "a refusal passes alone, and never beside a new figure",
  oneOf("I don't know", "The documents do not say", "Ich weiß es nicht", "Je ne sais pas", "No lo sé"),
  oneOf(". ", ", ", "; ", " - ", " (", ", but ", " and ", "\n\n"),
  oneOf("§", "about $§", "it weighs § kg", "could it really be §?", "please ask if it is §"),
  amounts,
  async (refusal, gap, claim, value) => {
    const fields = { must_abstain: true, prompt: "What does it weigh?" };
    const answer = refusal + gap + filled(claim, "en", value);
    expect([await passes(fields, refusal), await passes(fields, answer)], answer).toEqual([true, false]);
  },
);

const words = fc.uniqueArray(fc.stringMatching(/^[a-z]{2,8}$/), { minLength: 6, maxLength: 30 });

holds("a passage is a loop when it is repeated, and not before", words, fc.nat(20), async (list, more) => {
  const passage = `${list.join(" ")}. `;
  expect([...loopsIn(passage.repeat(2), false)]).toEqual([]);
  expect([...loopsIn(passage.repeat(5 + more), false)][0]?.times).toBe(5 + more);
});

const values = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));

holds("two values hold each other only if they are equal", values, values, async (a, b) => {
  expect(differences(a, structuredClone(a))).toEqual([]);
  expect(differences(a, b).length + differences(b, a).length === 0).toBe(isDeepStrictEqual(a, b));
});

const lists = fc.array(fc.nat(2), { maxLength: 4 });

holds("$unordered agrees with sorting", lists, lists, async (a, b) => {
  expect(matches({ $unordered: a }, a.toReversed())).toBe(true);
  expect(matches({ $unordered: a }, b)).toBe(isDeepStrictEqual(a.toSorted(), b.toSorted()));
});

const EVERY_CHECK = {
  documents: [{ name: "a.md", text: "The pier opened on 3 May." }],
  must_abstain: true,
  grounded: true,
  number: { value: 1, tolerance: 0.5 },
  covers: [["zz"]],
  max_sentences: 1,
  json_schema: {},
  kind: "command",
};
const PIECES =
  `0 1 12 1,200 1e999 . , : - / ½ ² √ $ % ( ) [ ] { } " \\ * \` \`\`\` one half dozen million point k May pm
  not or Answer: \\boxed{ www. a@b.c a.md CONSTRUCTOR __proto__ ß \u0301 \0 \ud800`.split(/\s+/);
const jumbles = fc
  .array(oneOf(...PIECES, " ", " ", " ", "\n"), { size: "medium" })
  .map((all) => all.join(""));

holds("any text gets a verdict, and is grounded in and covered by itself", jumbles, async (text) => {
  expect((await judge(EVERY_CHECK, text)).error).toBeNull();
  fc.pre(/\p{L}/u.test(text) && text.trim() !== "");
  const { failures } = await judge({ prompt: text.trim(), grounded: true, covers: [[text.trim()]] }, text);
  expect(failures.filter((code) => code !== "repetition")).toEqual([]);
});

test.each(["1", "[", "a.", "a@", "(", "`", " "])("%j 100,000 times gets a verdict", async (unit) => {
  expect((await judge(EVERY_CHECK, `x${unit.repeat(100_000)}x`)).failures).toContain("invalid_json");
});
