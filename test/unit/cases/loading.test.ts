import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { checksHash, promptHash } from "../../../src/cases/hashes.js";
import { messagesOf } from "../../../src/cases/request.js";
import { loadSuite } from "../../../src/cases/suite.js";
import { applyTuning } from "../../../src/cases/tuning.js";
import { openProject } from "../../../src/config/project.js";
import { tryExamples } from "../../../src/evals/gate/examples.js";
import { stringifyJson } from "../../../src/support/json.js";
import { jsonLines, project } from "../../support/cli.js";
import { ROOT } from "../../support/needs.js";

const image = (name) => readFileSync(join(ROOT, `examples/receipts/images/${name}.png`));
const FILES = {
  "s.txt": "Hello {{who}}.\n",
  "a.png": image("bakery"),
  "b.png": image("bakery"),
  "c.png": image("hardware"),
};

function load(name, content, folder = project(FILES)) {
  folder.write(name, content);
  const options = { customChecks: [], severityNames: [], rules: {}, allowDocuments: [folder.dir] };
  return loadSuite([folder.path(name)], options);
}
const one = (fields) => load("a.yaml", `- id: a\n  prompt: Q\n  ${fields}\n`).cases[0];
const sent = (testCase) => messagesOf(testCase).map(({ content }) => content);
const DOCUMENTS = "documents: [{name: x.md, text: '{{prompt}} $&'}, {name: y.md, text: Y}]";

describe("the app's own prompt", () => {
  test("defaults, files and variables give the very text, and a case's own field replaces a default", () => {
    const { cases } = load(
      "a.yaml",
      `defaults: {system_file: s.txt, prompt: "{{ n }} {{who}}", cite_by: number, locale: de_ch}
cases:
  - {id: a, vars: {who: "{{n}} $&", n: 007}}
  - {id: b, system: Own}
  - {id: c, system_file: null, prompt: Q}`,
    );
    expect(cases.map(sent)).toEqual([
      ["Hello {{n}} $&.\n", "007 {{n}} $&"],
      ["Own", "{{ n }} {{who}}"],
      ["Q"],
    ]);
    expect(cases[0].locale).toBe("de-CH");
  });

  test.each([
    [
      '{each: "[{{n}}] {{text}}", separator: "|", all: "{{documents}}>{{prompt}}"}',
      ["S", "[1] {{prompt}} $&|[2] Y>Q"],
    ],
    ['{each: "{{text}}", all: "{{prompt}}:{{documents}}", role: system}', ["S:{{prompt}} $&\n\nY", "Q"]],
    ["none", ["S", "Q"]],
  ])("documents_layout: %s", (layout, expected) => {
    expect(sent(one(`system: S\n  ${DOCUMENTS}\n  documents_layout: ${layout}`))).toEqual(expected);
  });

  test("a document that is not sent belongs to the checks", () => {
    const [a, b] = ["1", "2"].map((text) =>
      one(`documents: {name: x, text: ${text}}\n  documents_layout: none`),
    );
    expect(promptHash(a)).toBe(promptHash(b));
    expect(checksHash(a, [])).not.toBe(checksHash(b, []));
  });

  test("a CSV column for a variable keeps its case, and an empty cell is no value", () => {
    const table = "id,prompt,vars.firstName\na,Hi {{firstName}},Ada\nb,Explain {{x}},\n";
    expect(load("a.csv", table).cases.map(sent)).toEqual([["Hi Ada"], ["Explain {{x}}"]]);
    expect(() => load("a.csv", `${table}c,Hi {{firstName}},\n`)).toThrow(
      "a.csv:4: prompt: {{firstName}} has no",
    );
  });
});

test("an image counts by its bytes, not its name", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => promptHash(one(`images: ${name}.png`)));
  expect([a === b, a === c]).toEqual([true, false]);
});

test("results take their calls by id, then name, then position, and a tuning changes the user's turn", () => {
  const [testCase] = load(
    "a.yaml",
    `id: a
messages:
  - {role: user, content: Q}
  - role: assistant
    tool_calls: [{name: f, arguments: {n: 12345678901234567891}}, {name: g}, {id: k, name: g}]
  - {role: tool, name: g, content: 007}
  - {role: tool, content: [1, true]}
  - {role: tool, tool_call_id: k, content: ""}`,
  ).cases;
  const [user, { tool_calls: calls }, ...results] = messagesOf(
    applyTuning(testCase, { template: "{{prompt}}!" }),
  );
  expect(user.content).toBe("Q!");
  expect(stringifyJson(calls[0].arguments)).toBe('{"n":12345678901234567891}');
  expect(results.map(({ content, tool_call_id }) => [content, tool_call_id])).toEqual([
    ["007", calls[1].id],
    ["[1,true]", calls[0].id],
    ["", "k"],
  ]);
});

describe("misuse names the file, the line and a remedy", () => {
  const tools = "\n  tools: {name: f}";
  test.each([
    ["vars: {wo: x}\n  system_file: s.txt", /4: system_file: {{who}} has no value. Did you mean "wo"/],
    ["vars: {a: [1]}", /3: vars.a: should be text. Put quotes/],
    ["prompt_file: s.txt", /3: prompt_file: cannot go with prompt; keep one/],
    ["system_file: ../../../../../../etc/hostname", /3: system_file: .*(--allow-documents|Paths start from)/],
    ["images: s.txt", /3: images.0: .*s.txt is not a PNG.*Convert it/],
    ["images: [a.png, 'https://example.org/a.png']", /3: images.1: .*Save the image/],
    ["locale: it-IT", /3: locale: should be en, de, fr or es/],
    ["cite_by: number", /3: cite_by: needs documents; add them/],
    [
      `documents_layout: {each: "{{txt}}"}\n  ${DOCUMENTS}`,
      /3: documents_layout.each: .*Did you mean "text"/,
    ],
    [
      `documents_layout: {all: "{{documents}}"}\n  ${DOCUMENTS}`,
      /3: documents_layout.all: must hold {{prompt}}; add/,
    ],
    ["json_like: {a: {$mtch: x}}", /3: json_like.a.\$mtch: .*Did you mean "\$match"/],
    ["suggested: {cover: x}", /3: suggested: unknown field "cover". Did you mean "covers"/],
    ["expect_calls: f", /3: expect_calls: needs tools; list/],
    [`expect_calls: g${tools}`, /3: expect_calls.0: "g" is unknown. Choose from: f/],
    [`expect_calls: {name: f, argumnts: {}}${tools}`, /3: expect_calls.0: .*Did you mean "arguments"/],
    [
      `expect_calls: {name: f, optional: true}${tools}`,
      /3: expect_calls: has only optional calls.*Require one/,
    ],
    [`expect_calls: f\n  expect_call: f${tools}`, /3: expect_calls: cannot go with expect_call; keep one/],
    [`call_order: listed${tools}`, /3: call_order: needs expect_calls; add/],
    ["tools: {name: f, results: [{when: {a: {$match: '('}}, result: x}]}", /3: tools.0.results.0.when.*Mend/],
    ["tools: {name: f, results: [{when: {a: 1}}]}", /3: tools.0.results.0.result: is missing/],
    ["tools: {name: f, results: [{result: x}, {result: y}]}", /3: tools.0.results: .*keep one, last/],
    [
      "messages: [{role: user, content: a}, {role: tool, content: b}]",
      /3: messages.1: answers no call. Put it/,
    ],
    ["messages: [{role: assistant, tool_calls: {name: f}}]", /3: messages.0.tool_calls: .*Add a turn/],
    ["messages: [{role: system, content: a, images: a.png}]", /3: messages.0.images: .*move or remove/],
    ["follow_ups: [{prompt: a, must_cite: z}]", /3: follow_ups.0.must_cite: .*Add the documents/],
    ["follow_ups: [And then]", /3: follow_ups.0: should be {prompt}/],
  ])("%s", (fields, message) => {
    expect(() => one(fields)).toThrow(new RegExp(`a\\.yaml:${message.source}`));
  });

  test("an image over the limit", () => {
    const folder = project(FILES);
    truncateSync(folder.path("a.png"), 21 * 1024 * 1024);
    expect(() => load("a.yaml", "{id: a, prompt: Q, images: a.png}", folder)).toThrow(
      /a\.png is over .* 20 MB/,
    );
  });

  test("a default is blamed once, on its own line", () => {
    const cases = "cases:\n- {id: a, prompt: Q}\n- {id: b, prompt: Q}\n";
    expect(() => load("a.yaml", `${cases}defaults:\n  system_file: no.txt\n`)).toThrow(
      /^[^\n]*a\.yaml:5: system_file[^\n]*$/,
    );
    const json = '{\n"defaults": {\n"settings": {}},\n"cases": [\n{"id": "a", "prompt": "Q"},\n{"id": "b"}]}';
    expect(() => load("a.json", json)).toThrow("a.json:6: prompt: is missing");
  });
});

describe("files as people save them", () => {
  const plain = [
    { id: "a", prompt: "hi, you", must_not_include: ["yes"] },
    { id: "b", prompt: "Say no", must_not_include: ["yes"] },
  ];
  test.each([
    ["a.csv", 'id,prompt,must_not_include\na, "hi, you", yes\n\n\n\n\nb,Say no,  yes\n'],
    ["a.csv", 'id, prompt, must_not_include\na, "hi, you", yes\nb, Say no,yes\n'],
    ["a.jsonl", JSON.stringify(plain)],
    ["a.jsonl", JSON.stringify(plain, null, 2)],
    ["a.json", jsonLines(plain)],
  ])("%s: %j", (name, content) => expect(load(name, content).cases).toMatchObject(plain));

  test("empty lines keep the line numbers, and a quoted cell its own spaces and lines", () => {
    expect(load("a.csv", 'id,prompt\na," x, y\n\n\n\nz"\n').cases[0].prompt).toBe(" x, y\n\n\n\nz");
    expect(() => load("a.csv", "id,prompt\na,Q\n\n\n\n\nb,\n")).toThrow("a.csv:7: prompt");
  });

  test("numbers, times and flags may be text", () => {
    const testCase = one('limit_ms: 2s\n  max_words: "5"\n  number: "42"\n  critical: no');
    expect(testCase).toMatchObject({ limit_ms: 2000, max_words: 5, number: 42, critical: false });
    expect(one("limit_ms: 9000 ms").limit_ms).toBe(9000);
    expect(() => one("limit_ms: 1,500 s")).toThrow("should be a whole number of milliseconds");
  });

  test("a column that resembles no field is a note, and one that does is refused once", () => {
    expect(load("a.csv", "id,prompt,Notes,tags\na,Q,old,x\n").cases[0].meta).toEqual({
      notes: "old",
      tags: "x",
    });
    const rows = Array.from({ length: 50 }, (_, index) => `c${index},Q,x\n`).join("");
    for (const column of ["must_inclde", "expected", "contains", "temperature", "jbo"])
      expect(() => load("a.csv", `id,prompt,${column}\n${rows}`)).toThrow(
        /^[^\n]*unknown field[^\n]*46 more\)$/,
      );
  });

  test.each([
    [
      "a.json",
      JSON.stringify(Array(200).fill({ title: "t", mapping: {}, create_time: 1, id: "x" })),
      /not look like a case file/,
    ],
    [
      "a.jsonl",
      jsonLines([{ type: "run", format: 1, command: "run", started_at: "" }, { type: "result" }]),
      /is a record/,
    ],
  ])("%s that holds other data gets one line", (name, content, message) => {
    expect(() => load(name, content)).toThrow(new RegExp(`^[^\\n]*${message.source}[^\\n]*$`));
  });

  test.each([
    ["- id: a\n  prompt: Q\n  must_not_include: |\n    yes\n", /must_not_include ends with a line break/],
    ["- {id: a, prompt: 'file://x.txt', equals: x}", /a: prompt is sent as it is.*documents/],
    [
      "[{id: a, job: Billing, prompt: Q, equals: x}, {id: b, job: billing, prompt: Q, equals: x}]",
      /"Billing" and "billing"/,
    ],
    ["- {id: a, prompt: '{x}', vars: {x: 1}, equals: x}", /vars.x is not used/],
    ["- {id: a, prompt: Q, suggested: {equals: x}}", /has no check.*suggested decides nothing/],
  ])("%j gets a warning", (content, warning) => {
    expect(load("a.yaml", content).warnings).toEqual([expect.stringMatching(warning)]);
  });
});

test.each(["agent", "german-retrieval", "receipts"])(
  "the %s example is valid, also to an editor",
  async (name) => {
    const path = join(ROOT, "examples", name, "cases.yaml");
    const opened = await openProject({ cases: [path] }, {});
    expect(opened.suite.warnings).toEqual([]);
    expect(await tryExamples(opened)).toMatchObject({ problems: [], warnings: [] });

    const schema = JSON.parse(readFileSync(join(ROOT, "schemas/cases.schema.json"), "utf8"));
    const fits = new Ajv({ strict: false }).compile(schema);
    const file = parseYaml(readFileSync(path, "utf8"));
    expect(fits(file), JSON.stringify(fits.errors)).toBe(true);
    expect(fits({ ...file, defaults: { lcale: "de" } })).toBe(false);
  },
);

test.each([
  ["must_not_include", 'must_not_include: "{{who}}"'],
  ["json_like", 'json_like: {a: ["{{ who }}"]}'],
  ["documents", 'documents: [{name: d, text: "{{who}}"}]'],
  ["equals", 'follow_ups: [{prompt: Why, equals: "{{who}}"}]'],
])("warns that a variable in %s is not filled in", (field, check) => {
  const warningsOf = (name) =>
    load("a.yaml", `- {id: a, prompt: "{{${name}}} Q", vars: {${name}: Bob}, ${check}}`).warnings;
  expect(warningsOf("who")).toEqual([expect.stringContaining(`vars does not fill ${field}, so {{who}}`)]);
  expect(warningsOf("other")).toEqual([]);
});
