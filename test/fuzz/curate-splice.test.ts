import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { spliceCase } from "../../src/curate/splice.js";
import { fuzzing } from "../support/fuzz.js";

const FILE = `# imported: a1 b2
cases:
  # about a
  - id:   a      # the first
    prompt: >
      folded
      text

    must_include: 007 # a code
    covers: [ one,   # first point
              two ]
    suggested:
      # doubtful
      equals: "yes"

  # about b
  - {id: b, prompt: 'x'}
# the end
`;

function edited(index, change) {
  const before = parse(FILE).cases[index];
  const after = change && JSON.parse(JSON.stringify({ ...before, ...change }));
  return spliceCase(FILE, "yaml", index, before, after);
}

test.each([
  [0, { job: "a: b" }, "two ]\n", 'two ]\n    job: "a: b"\n'],
  [0, { must_include: ["007", "x"] }, "007 #", '["007", x] #'],
  [0, { must_include: ["two\nlines"] }, " 007 # a code", " # a code\n      - |-\n        two\n        lines"],
  [0, { must_include: "\x1b\u2028\n" }, "007 #", '"\\u001b\u2028\\n" #'],
  [0, { covers: ["one", "two", "3"] }, "two ]", 'two,\n              "3" ]'],
  [0, { suggested: { equals: "no" } }, '"yes"', "no"],
  [0, { must_include: undefined }, "    must_include: 007 # a code\n", ""],
  [1, { critical: false }, "'x'}", "'x', critical: false}"],
  [1, undefined, "  - {id: b, prompt: 'x'}\n", ""],
])("case %i with %j changes nothing else", (index, change, from, to) => {
  expect(edited(index, change)).toBe(FILE.replace(from, to));
});

test("dropping cases keeps the comments around them", () => {
  const one = edited(0, undefined);
  expect(one).toBe(
    "# imported: a1 b2\ncases:\n  # about a\n\n  # about b\n  - {id: b, prompt: 'x'}\n# the end\n",
  );
  const none = spliceCase(one, "yaml", 0, {}, undefined);
  expect(parse(none)).toEqual({ cases: [] });
  expect(none.match(/#.*/g)).toEqual(one.match(/#.*/g));
});

test("any change of any value reads back, in every style", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab1 \n#:-'\",[{\t\u2028\x1b"), maxLength: 6 });
  const { value, map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.oneof(text, fc.constantFrom(1, null, true)), tie("list"), tie("map")),
    list: fc.array(tie("value"), { maxLength: 3 }),
    map: fc.dictionary(fc.constantFrom("a", "b", "meta", "d e"), tie("value"), { noNullPrototype: true }),
  }));
  const styles = fc.constantFrom(
    ["yaml", (all) => stringify(all)],
    ["yaml", (all) => stringify(all, { indentSeq: false })],
    [
      "yaml",
      (all) => stringify(all, { collectionStyle: "flow", lineWidth: 30, defaultStringType: "QUOTE_DOUBLE" }),
    ],
    ["json", (all) => JSON.stringify(all, null, 2)],
    ["json", (all) => JSON.stringify(all)],
    [
      "yaml",
      (all) =>
        stringify(all, { blockQuote: false }).replace(/^( *(- )*(\w+: )?(1|true))$/gm, "$1 # a\n\n# b"),
    ],
  );
  const property = fc.property(
    styles,
    map,
    fc.option(map, { nil: undefined }),
    value,
    (style, before, after, next) => {
      const [dialect, write] = style;
      const source = write({ cases: [before, next], z: 1 });
      fc.pre(JSON.stringify(parse(source).cases) === JSON.stringify([before, next]));
      const result = spliceCase(source, dialect, 0, before, after);
      expect((dialect === "json" ? JSON.parse : parse)(result)).toEqual({
        cases: after ? [after, next] : [next],
        z: 1,
      });
    },
  );
  fc.assert(property, fuzzing(500));
});
