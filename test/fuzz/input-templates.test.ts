import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Skip } from "../../dist/capture/exchange.js";
import { render } from "../../dist/capture/formats/promptfoo/template.js";
import { parseList, repr } from "../../dist/tasks/python/literal.js";
import { pythonRegex } from "../../dist/tasks/python/regex.js";
import { compileTemplate } from "../../dist/tasks/python/template.js";
import { fuzzing } from "../support/fuzz.js";
import { describeWith } from "../support/needs.js";

const textOf = (pieces, maxLength = 6, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength, maxLength });
const text = textOf([..."aB1é٣_ \n'\"\\-]{😀\u00a0\u0085\u0007", "True", "{{a}}"]);
const list = fc.array(fc.oneof(text, fc.constantFrom(1, true, null)), { maxLength: 3 });

/** What `answer(*item)`, which `program` defines, gives for each item; null where it raises. */
function askPython(program, items) {
  const main = `import json, sys\n${program}
def attempt(item):
    try: return answer(*item)
    except Exception: return None
json.dump([attempt(item) for item in json.load(sys.stdin)], sys.stdout)`;
  const options = { input: JSON.stringify(items), maxBuffer: 2 ** 30 };
  return JSON.parse(execFileSync("python3", ["-W", "ignore", "-X", "utf8", "-c", main], options));
}

test("a promptfoo template is filled once, and alike with and without the interpreter", () => {
  const template = textOf(["{{a}}", "{{ namespace }}", "x", " ", "\n", "}", "| dump", "'"]);
  const property = fc.property(template, text, fc.oneof(text, fc.array(text)), (source, a, namespace) => {
    const filled = source.replace(/\{\{(a| namespace )\}\}/g, (_, name) =>
      name === "a" ? a : String(namespace),
    );
    expect(render(source, { a, namespace })).toBe(filled);
    expect(render(`{# note #}${source}{{ namespace | dump }}`, { a, namespace })).toBe(
      filled + JSON.stringify(namespace),
    );
  });
  fc.assert(property, fuzzing(50));
});

test("a broken promptfoo template is filled or skipped", () => {
  const pieces = [
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    " a ",
    " if ",
    " for a in ",
    " endfor ",
    "|",
    ".",
    "(",
    "'",
    "[",
    "-",
  ];
  const property = fc.property(textOf(pieces, 10), (source) => {
    try {
      expect(render(source, { a: "x" })).toBeTypeOf("string");
    } catch (error) {
      expect(error).toBeInstanceOf(Skip);
    }
  });
  fc.assert(property, fuzzing(50));
});

test("a list that Python printed reads back", () => {
  fc.assert(
    fc.property(list, (items) => void expect(parseList(repr(items))).toEqual(items)),
    fuzzing(50),
  );
});

describeWith(["python3"], "against Python", () => {
  test("a pattern finds what re.search finds, or is refused", () => {
    const classes = ["\\w", "\\W", "\\d", "\\D", "\\s", "\\S"];
    const members = textOf([...classes, "a", "b-z", "_", "é", "\\-", "\\]", "^", ".", "[", "\\n"], 3, 1);
    const atom = fc.oneof(
      fc.constantFrom(...classes, ..."aB1é. {}]-'", "\\.", "\\ ", "\\n", "(a|\\d)", "(?P<n>\\w)(?P=n)"),
      fc.tuple(fc.constantFrom("[", "[^", "[]"), members).map(([start, inside]) => `${start}${inside}]`),
    );
    const repeat = fc.constantFrom("", "", "+", "*", "?", "+?", "{2}", "{,2}", "{1,}");
    const piece = fc.oneof(
      { weight: 4, arbitrary: fc.tuple(atom, repeat).map((parts) => parts.join("")) },
      { weight: 1, arbitrary: fc.constantFrom("^", "$", "\\b", "\\A", "\\Z", "|", "(?=a)", "(?<!\\d)") },
    );
    const pattern = fc
      .tuple(fc.constantFrom("", "(?i)", "(?m)", "(?s)"), fc.array(piece, { minLength: 1, maxLength: 3 }))
      .map((parts) => parts.flat().join(""));
    const items = [["(?m)^$", "a😀b"], ...fc.sample(fc.tuple(pattern, text), fuzzing(150))];
    const program = "import re\ndef answer(p, t):\n    m = re.search(p, t)\n    return [m and m[0]]";
    const compared = askPython(program, items).flatMap((expected, index) => {
      const [source, subject] = items[index];
      try {
        return expected
          ? [
              {
                source,
                subject,
                expected: expected[0],
                found: pythonRegex(source).exec(subject)?.[0] ?? null,
              },
            ]
          : [];
      } catch (error) {
        expect(error).toBeInstanceOf(SyntaxError);
        return [];
      }
    });
    expect(compared.filter(({ expected, found }) => expected !== found).slice(0, 9)).toEqual([]);
    expect(compared.length).toBeGreaterThan(items.length * 0.9);
  });
});

describeWith(["lm-eval"], "against Jinja", () => {
  test("a task's template gives the text that the harness gets", () => {
    const pieces = [
      ...[
        "{{q}}",
        "{{ q | trim }}",
        "{{q.strip()}}",
        "{{ q | length }}",
        "{{q.split(' ')[0]}}",
        "{{ q[1:] }}",
      ],
      ...["{{items}}", "{{[q, namespace]}}", "{{ {'k': items} }}", "{{namespace}}", "{{ q == 'a' }}"],
      ...["{% for i in items %}{{loop.index}}. {{i}}\n{% endfor %}", "{% if q %}y{% else %}n{% endif %}"],
      ...[
        "{% for i in range(5, 0, -2) %}{{i}}{% endfor %}",
        "{{ missing | default('d') }}",
        "{{ ['a', q].index(q) }}",
      ],
      ...[" ", "\n", "{%- set n = 2 -%}", "{# note #}"],
    ];
    const row = fc.record({ q: text, items: list, namespace: fc.constantFrom(null, true, 7, 0.5, "s") });
    const items = fc.sample(
      fc.tuple(
        textOf(pieces, 3, 1).map((source) => `Q${source}`),
        row,
      ),
      fuzzing(60),
    );
    const program = `import jinja2
environment = jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
def answer(source, row): return environment.from_string(source).render(**row)`;
    const compared = askPython(program, items).map((expected, index) => {
      const [source, fields] = items[index];
      return { source, fields, expected, found: compileTemplate("t", source)(fields) };
    });
    expect(compared.filter(({ expected, found }) => expected !== found).slice(0, 9)).toEqual([]);
  });
});
