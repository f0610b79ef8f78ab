import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { parse as parseYaml, stringify as toYaml } from "yaml";
import { loadSuite } from "../../src/cases/suite.js";
import { InputError } from "../../src/support/errors.js";
import { jsonLines, project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";
import { standInServer } from "../support/server.js";

const OPTIONS = { customChecks: [], severityNames: ["verbose"], rules: {}, allowDocuments: [] };

function read(name, content, folder = project()) {
  folder.write(name, content);
  return loadSuite([folder.path(name)], OPTIONS).cases;
}

describe("formats", () => {
  const text = fc
    .string({ unit: fc.constantFrom(..."ab7 ,;\t|\"'\n:#-é日"), minLength: 1 })
    .filter((value) => value.trim());
  const fields = fc.record(
    {
      prompt: text,
      must_include: fc.array(text, { minLength: 1, maxLength: 3 }),
      critical: fc.boolean(),
      limit_ms: fc.integer({ min: 1, max: 99_999 }),
      json_equals: fc.record({ total: fc.integer(), name: text }, { noNullPrototype: true }),
    },
    { requiredKeys: ["prompt"], noNullPrototype: true },
  );
  const suites = fc
    .array(fields, { minLength: 1, maxLength: 4 })
    .map((all) => all.map((each, n) => ({ id: `00${n}`, ...each })));
  const savings = fc.constantFrom(
    (content) => content,
    (content) => `\ufeff${content.replaceAll("\n", "\r\n")}`,
    (content) => Buffer.from(`\ufeff${content}`, "utf16le"),
    (content) => Buffer.from(`\ufeff\n\n${content}\n\n`, "utf16le").swap16(),
  );

  function toCsv(cases, delimiter) {
    const columns = ["id", "prompt", "must_include", "critical", "limit_ms", "json_equals"];
    const rows = cases.map((each) =>
      columns.map((key) => (typeof each[key] === "object" ? JSON.stringify(each[key]) : each[key])),
    );
    const header = [" ID", "Prompt ", "Must Include", "CRITICAL", "limit-ms", "json_equals"];
    return `My cases, March\n\n${Papa.unparse([header, ...rows], { delimiter, newline: "\n" })}\n${delimiter.repeat(5)}\n`;
  }

  test("every format, however it is saved, gives the same cases", () => {
    const folder = project();
    fc.assert(
      fc.property(suites, savings, fc.constantFrom(",", ";", "\t"), (cases, saved, delimiter) => {
        const expected = cases.map((each) => ({ job: "general", critical: true, ...each }));
        const files = {
          jsonl: jsonLines(cases),
          json: JSON.stringify(cases, null, 2),
          yaml: toYaml(cases),
          CSV: toCsv(cases, delimiter),
        };
        for (const [ending, content] of Object.entries(files))
          expect(read(`a.${ending}`, saved(content), folder)).toEqual(expected);
      }),
      { seed: 42, numRuns: 60 },
    );
  });

  test("damaged files are read or refused, and never crash the reader", () => {
    const folder = project();
    const endings = fc.constantFrom("jsonl", "json", "yaml", "csv");
    fc.assert(
      fc.property(suites, endings, fc.nat(), fc.string({ maxLength: 4 }), (cases, ending, at, noise) => {
        const whole = {
          jsonl: jsonLines(cases),
          json: JSON.stringify(cases),
          yaml: toYaml(cases),
          csv: toCsv(cases, ","),
        }[ending];
        const damaged = whole.slice(0, at % whole.length) + noise + whole.slice((at % whole.length) + 2);
        try {
          expect(read(`a.${ending}`, damaged, folder).length).toBeGreaterThan(0);
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect(error.message).toContain(`a.${ending}`);
        }
      }),
      { seed: 42, numRuns: 200 },
    );
  });

  test("unquoted YAML keeps its characters where text is meant", () => {
    const [testCase] = read(
      "a.yaml",
      "- {id: 007, kind: Extract, prompt: true, must_include: 42.50, json_equals: {id: 42.50}}",
    );
    expect(testCase).toMatchObject({
      id: "007",
      job: "extraction",
      prompt: "true",
      must_include: ["42.50"],
      json_equals: { id: 42.5 },
    });
  });

  test("a YAML null is no text, and a space after each CSV separator belongs to no cell", () => {
    const expected = [
      { id: "a", job: "general", critical: true, prompt: "b, c", must_include: ["22", "23"] },
    ];
    expect(
      read("a.yaml", "- {id: a, prompt: 'b, c', system: null, kind: ~, must_include: [22, 23]}"),
    ).toEqual(expected);
    expect(read("a.csv", 'id, prompt, must_include\na, "b, c", "[22, 23]"')).toEqual(expected);
  });

  test.each([
    ["a.yaml", "- id: a\n  prompt: Sum up ticket #42 now", /a\.yaml:2: YAML drops "#42 now"/],
    ["a.yaml", "- id: a\n  prompt: x\n  must_include: #!/bin/sh\n", /YAML drops/],
    ["a.yaml", "- id: a\n  prompt: !important rule", /a\.yaml:2: Unresolved tag/],
    ["a.csv", 'id,prompt,must_not_include\na,x,"[-delete, -exec]"', /should hold JSON/],
    ["a.jsonl", '{"id":"a","prompt":"x","equals":"a","equals":"b"}', /"equals" is given twice/],
  ])("%s that would be misread is refused: %j", (name, content, message) => {
    expect(() => read(name, content)).toThrow(message);
  });

  test("spreadsheet spellings are understood where they are clear", () => {
    const [testCase] = read(
      "a.csv",
      "id;prompt;limit_ms;critical;number;must_match\na;b;12,000;No;42,5;[a-z]+",
    );
    expect(testCase).toMatchObject({
      limit_ms: 12000,
      critical: false,
      number: 42.5,
      must_match: ["[a-z]+"],
    });
  });
});

describe("problems", () => {
  test("all are listed at once, with file, line and field, before any request", async () => {
    const server = await standInServer();
    const folder = project({
      "cases/a.jsonl":
        '{"id":"a","prompt":"x","must_inclued":["x"]}\n\n{"id":"a","prompt":"x","limit_ms":"fast"}\n{oops\n',
      "cases/b.yaml": "- id: b\n  prompt: x\n  must_match: '(('\n  json_schema: { requierd: [a] }\n",
      "cases/c.json": '[\n{"id":"c","prompt":"{"},\n{"id":"d"}\n]',
      "cases/d.csv": 'Title\nid,prompt,limit_ms\ne,"two\nlines",5\nf,x,12.000\n',
    });
    const { code, stderr } = await folder.run(["run", ...server.args]);
    expect(stderr.trim().split("\n")).toEqual(
      [
        /a\.jsonl:1: unknown field "must_inclued"\. Did you mean "must_include"\?/,
        /a\.jsonl:3: id: "a" is already used at cases.a\.jsonl:1/,
        /a\.jsonl:3: limit_ms: "fast" should be a whole number/,
        /a\.jsonl:4: not valid JSON/,
        /b\.yaml:3: must_match\.0: Invalid regular expression/,
        /b\.yaml:4: json_schema: "requierd" is not a JSON Schema keyword/,
        /c\.json:3: prompt: is missing/,
        /d\.csv:5: limit_ms: "12\.000" should be a whole number/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect([code, server.requests]).toEqual([2, []]);
  });

  test.each([
    [{ must_include: [""] }, /would match any answer/],
    [{ must_not_match: "/secret/i" }, /without slashes/],
    [{ must_not_match: "[[:digit:]]" }, /not \[:digit:\]/],
    [{ must_not_match: "\bsecret" }, /backspace/],
    [{ must_cite: "a.md", documents: { name: "a.txt", text: "x" } }, /must_cite: "a\.md" is unknown/],
    [{ covers: ["a"], covers_min: 2 }, /more than the 1 points/],
    [{ expect_call: "none" }, /needs tools/],
    [{ checks: "./evil.mjs" }, /Name its module in swapgate\.yaml/],
    [{ severity: { verbos: "fail" } }, /Did you mean "verbose"/],
    [{ settings: { temprature: 1 } }, /Did you mean "temperature"/],
    [{ json_schema: { $ref: "https://schemas.example/a.json" } }, /can't resolve reference/],
  ])("%j is refused", (fields, message) => {
    expect(() => read("a.jsonl", jsonLines([{ id: "a", prompt: "x", ...fields }]))).toThrow(message);
  });

  test("text that is not Unicode is refused instead of being altered", () => {
    expect(() => read("a.csv", Buffer.from("id,prompt\na,café", "latin1"))).toThrow(/not UTF-8/);
  });

  test("two cases may use one $id for different schemas", () => {
    const cases = ["a", "b"].map((id) => ({
      id,
      prompt: "x",
      json_schema: { $id: "answer", required: [id] },
    }));
    expect(read("a.jsonl", jsonLines(cases))).toHaveLength(2);
  });
});

describe("documents", () => {
  test("are read from beside the case file and sent in the documented layout", async () => {
    const server = await standInServer();
    const folder = project({
      "cases/a.jsonl": [{ id: "a", kind: "retrieval", prompt: "When?", documents: "../notes/b.md" }],
      "notes/b.md": "Nightly.\r\n",
    });
    await folder.run(["run", ...server.args]);
    const layout = /```text\n(Answer using[^`]*)\n```/.exec(
      readFileSync(join(ROOT, "docs/cases.md"), "utf8"),
    )[1];
    expect(server.prompts).toEqual([
      layout.replace("NAME", "b.md").replace("TEXT", "Nightly.").replace("PROMPT", "When?"),
    ]);
  });

  test("cannot come from outside the project, even through a link, unless that is allowed", async () => {
    const outside = project({ "secret.txt": "hunter2" });
    const folder = project({
      "cases/a.jsonl": ["link.txt", outside.path("secret.txt")].map((path, id) => ({
        id,
        prompt: "?",
        documents: path,
      })),
    });
    symlinkSync(outside.path("secret.txt"), folder.path("cases/link.txt"));
    const refused = await folder.run(["validate"]);
    expect([refused.code, refused.stderr.match(/outside the project's folder/g).length]).toEqual([2, 2]);
    expect((await folder.run(["validate", "--allow-documents", outside.dir])).code).toBe(0);
  });
});

describe("init and validate", () => {
  test("init writes a suite that validates, and overwrites nothing", async () => {
    const folder = project({ "cases/summaries.yaml": "[]" });
    expect((await folder.run(["init"])).stdout).toMatch(/kept {2}cases.summaries\.yaml/);
    expect(folder.read("cases/summaries.yaml")).toBe("[]");
    expect((await folder.run(["validate", "--json"])).json()).toMatchObject({ cases: 18 });
  });

  test("after init, the limits are the starter suite's, and swapgate.yaml is where they are set", async () => {
    const folder = project();
    await folder.run(["init"]);
    const casesAt = (path, rules) => loadSuite([path], { ...OPTIONS, rules }).cases;
    expect(casesAt(folder.path("cases"), parseYaml(folder.read("swapgate.yaml")))).toEqual(
      casesAt(join(ROOT, "suites/starter"), {}),
    );
    expect(casesAt(folder.path("cases"), {}).filter(({ limit_ms }) => limit_ms)).toEqual([]);
  });

  test("every starter case has good and bad examples that its checks judge rightly", async () => {
    const { cases, origins } = loadSuite([join(ROOT, "suites/starter")], OPTIONS);
    expect(cases).toHaveLength(24);
    for (const { good, bad } of [...origins.values()].flatMap(({ examples }) => examples))
      expect(good.length * bad.length).toBeGreaterThan(0);
    expect((await project().run(["validate"])).code).toBe(0);
  });

  test("the published schemas accept the starter files and refuse a misspelt field", () => {
    const load = (...parts) => parseYaml(readFileSync(join(ROOT, ...parts), "utf8"));
    const accepts = (name, value) =>
      new Ajv({ strict: false }).validate(load("schemas", `${name}.schema.json`), value);
    for (const name of readdirSync(join(ROOT, "suites/starter")))
      expect(accepts("cases", load("suites/starter", name))).toBe(true);
    expect(accepts("config", load("suites/swapgate.yaml"))).toBe(true);
    expect(accepts("cases", [{ id: "a", promt: "x" }])).toBe(false);
  });

  test("validate warns of a case with no check or a misspelt kind, and fails on a misjudged example", async () => {
    const { code, stderr } = await project({
      "cases/a.jsonl": [
        { id: "a", kind: "comand", prompt: "x" },
        { id: "b", prompt: "x", must_include: "yes", good: "Yes", bad: "yes, no" },
      ],
    }).run(["validate"]);
    expect(stderr).toMatch(
      /Did you mean "command".*\n.*has no check.*\n.*good example 1 fails: missing:yes\n.*bad example 1 passes/,
    );
    expect(code).toBe(2);
  });

  test("a misspelt key in swapgate.yaml is refused with its line", async () => {
    const { stderr } = await project({ "swapgate.yaml": "models:\njobs:\n  summaries:\n    limit: 5\n" }).run(
      ["validate"],
    );
    expect(stderr).toMatch(/swapgate\.yaml:4: jobs\.summaries: unknown field "limit"/);
  });
});

test.each([
  ["tuning.yaml", "system: You are the #1 helper", ["run", "--tuning", "tuning.yaml"], "drops"],
  [
    "v.yaml",
    "variants:\n  - name: a\n    instruction: End with #### 4",
    ["ablate", "--cases", "cases", "--variants", "v.yaml"],
    "drops",
  ],
  ["swapgate.yaml", "settings:\n  stop:\n    - END #of", ["validate"], "drops"],
  ["swapgate.yaml", "limit_ms: 5\nlimit_ms: 6", ["validate"], ':2: "limit_ms" is given twice'],
])("%s loses no text silently: %j", async (name, content, args, message) => {
  const folder = project({ [name]: content, "cases/a.jsonl": [{ id: "a", prompt: "x", equals: "y" }] });
  expect(await folder.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
