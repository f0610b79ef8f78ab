import { describe, expect, test } from "vitest";
import { importCases } from "../../dist/capture/import.js";
import { loadSuite } from "../../dist/cases/suite.js";
import { readTuning } from "../../dist/cases/tuning.js";
import { readConfig } from "../../dist/config/config.js";
import { readTaskFile } from "../../dist/tasks/custom/task-file.js";
import { loadDataset } from "../../dist/tasks/dataset.js";
import { preparePrompts } from "../../dist/tasks/prompts.js";
import { project } from "../support/cli.js";

/** The error that `read` gives, with its remedy. */
async function refusal(read) {
  const error = await Promise.resolve()
    .then(read)
    .then(
      () => expect.unreachable(),
      (thrown) => thrown,
    );
  expect(error.name).toBe("InputError");
  return `${error.message} ${error.remedy ?? ""}`;
}

function suiteOf(name, content) {
  const folder = project({ [name]: content });
  return loadSuite([folder.path(name)], {
    customChecks: [],
    severityNames: [],
    rules: {},
    allowDocuments: [],
  });
}

const YAML = "- id: a\n  prompt: Q\n  ";
const JSON_CASE = '[\n{"id": "a", "prompt": "Q",\n';
const DOCUMENT = "documents: [{name: d, text: T}]\n  ";
const TOOL = "tools: [{name: f}]\n  ";

describe("1.200 as a case's number", () => {
  const many = Array.from({ length: 200 }, (_, n) => `- {id: c${n}, prompt: Q}\n`);
  const PLACES = [
    ["a.yaml", `${YAML}locale: %\n  number: 1.200 # rent`, /:4: number:/],
    ["a.yaml", `${YAML}locale: %\n  number: {tolerance: 1, value: 1.200}`, /:4: number.value:/],
    ["a.yaml", `${YAML}locale: %\n  follow_ups: [{prompt: R, number: "1.200"}]`, /follow_ups.*number:/],
    ["a.yaml", `${YAML}follow_ups: {prompt: R, locale: %, number: 1.200}`, /follow_ups.number:/],
    ["a.yaml", "defaults: {locale: %, number: 1.200}\ncases: [{id: a, prompt: Q}]", /:1: number:/],
    ["a.yaml", many.toSpliced(70, 0, `${YAML}locale: %\n  number: 1.200\n`).join(""), /:74: number:/],
    ["a.json", `${JSON_CASE}"locale": "%", "number": "1.200"}]`, /:2: number:/],
  ];
  const numberIn = ({ cases }) => {
    const { number, follow_ups } = cases.find(({ id }) => id === "a");
    return number?.value ?? number ?? follow_ups[0].number;
  };

  test.each(PLACES)("is refused beside a decimal comma, in %s (%#)", async (name, content, place) => {
    const german = content.replace("%", "de");
    const message = await refusal(() => suiteOf(name, german));
    expect(message).toMatch(place);
    expect(message).toContain("in de. Write 1200, or for the fraction 1.2000");
    expect(numberIn(suiteOf(name, german.replace("1.200", "1200")))).toBe(1200);
    expect(numberIn(suiteOf(name, german.replace("1.200", "1.2000")))).toBe(1.2);
    for (const locale of ["en", "es-MX"])
      expect(numberIn(suiteOf(name, content.replace("%", locale)))).toBe(1.2);
  });

  test("is a fraction with a warning where YAML spells it as curate would", () => {
    const suite = suiteOf("a.yaml", `${YAML}locale: de\n  number: 1.125`);
    expect(numberIn(suite)).toBe(1.125);
    expect(suite.warnings.join()).toContain('number: "1.125" can mean two things');
    expect(suiteOf("a.yaml", `${YAML}locale: de\n  number: 1.1250`).warnings.join()).not.toContain(
      "two things",
    );
  });

  test("is a fraction without a locale and as a number of JSON, and a warning as a suggestion", () => {
    expect(numberIn(suiteOf("a.yaml", `${YAML}number: 1.200`))).toBe(1.2);
    expect(numberIn(suiteOf("a.csv", "id,prompt,number\na,Q,1.200"))).toBe(1.2);
    expect(numberIn(suiteOf("a.json", `${JSON_CASE}"locale": "de", "number": 1.234}]`))).toBe(1.234);
    expect(suiteOf("a.yaml", `${YAML}locale: de\n  suggested: {number: 1.234}`).warnings.join()).toContain(
      'suggested.number: "1.234" can mean two things',
    );
  });
});

describe("a case file passes once its message is followed", () => {
  test.each([
    ["a.yaml", "must_include:\n\t- x", /:4: Tabs.*two spaces/, ["\t", "  "]],
    ["a.yaml", "must_include:\u00a0x", /:3: .*no-break space/, ["\u00a0", " "]],
    ["a.yaml", "must_not_include:\n    -\u00a0x\n    -\u00a0y", /:4: .*no-break space/, ["\u00a0", " "]],
    ["a.yaml", "json_equals:\n    city:\u00a0Oslo", /:4: .*no-break space/, ["\u00a0", " "]],
    ["a.yaml", 'must_match: "\\d+"', /single quotes/, ['"', "'"]],
    ["a.yaml", "equals: a: b", /put quotes around/, ["a: b", '"a: b"']],
    ["a.yaml", "json_equals: {{a}}", /:3: .*Put quotes around it/, ["{{a}}", '"{{a}}"']],
    ["a.yaml", "equals: *b", /quotes around text that starts with \*/, ["*b", '"*b"']],
    ["a.yaml", "equals: a #1", /or a space after the "#"/, ["#1", "# 1"]],
    ["a.yaml", "equals: a\n---\n- {id: b, prompt: Q}", /Remove the "---" line/, ["---\n", ""]],
    ["a.yaml", "equals: a\n  equals: b", /put its values in one list/, ["a\n  equals: b", "[a, b]"]],
    ["a.yaml", "must_inclde: a", /Did you mean "must_include"/, ["inclde", "include"]],
    ["a.yaml", "max_memory: 20", /such as 20G/, ["20", "20G"]],
    ["a.yaml", "settings: {top_p: 90}", /top_p: should be at most 1/, ["90", "1"]],
    ["a.yaml", "severity: warn", /as in \{name: value\}/, ["warn", "{}"]],
    ["a.yaml", `${DOCUMENT}cite_by: Number`, /one of: name, number, none/, ["Number", "number"]],
    ["a.yaml", "must_match: /a/i", /start it with \(\?i\)/, ["/a/i", "(?i)a"]],
    ["a.yaml", "must_cite: d", /Add the documents/, ["must_cite", `${DOCUMENT}must_cite`]],
    ["a.yaml", "expect_calls: f", /needs tools/, ["expect_calls", `${TOOL}expect_calls`]],
    ["a.yaml", `${TOOL}expect_calls: [f, none]`, /expect_calls: none alone/, ["[f, none]", "none"]],
    ["a.yaml", "system: '{{a}}'\n  vars: {}", /Give it one under vars/, ["{}", "{a: 1}"]],
    ["a.yaml", "system: '{{a}}'\n  vars: {a: [1]}", /Put quotes around a list/, ["[1]", '"[1]"']],
    ["a.json", '"equals": "x"},\n]', /:4: .*remove the comma before \]/, ["},", "}"]],
    ["a.json", '// why\n"equals": "x"}]', /:3: .*no comments/, ["// why", ""]],
    ["a.json", '"number": NaN}]', /:3: .*write null/, ["NaN", "null"]],
    ["a.json", '"critical": False}]', /:3: .*write true, false/, ["False", "false"]],
    ["a.json", '"equals": “x”}]', /:3: .*straight double quotes/, ["“x”", '"x"']],
    ["a.json", '"\\u0069d": "b"}]', /:3: "id" is given twice/, ['"\\u0069d"', '"job"']],
    ["a.csv", 'id,prompt\na,"say "hi" now"', /Double any quote/, ['"hi"', '""hi""']],
    ["a.csv", "id,prompt\na,hi,you", /put quotes around a cell/, ["hi,you", '"hi,you"']],
    ["a.csv", "a,hi", /such as: id,kind,prompt,must_include/, ["a,", "id,kind,prompt,must_include\na,,"]],
    ["a.csv", 'id,prompt,number\na,Q,"1,200"', /no grouping/, ["1,200", "1200"]],
    ["a.csv", "id,prompt,locale,number\na,Q,de,1.200", /:2: .*in de\. Write 1200,/, ["1.200", "1200"]],
    ["a.csv", "id,prompt,locale,number\na,Q,es,1.234", /for the fraction 1\.2340/, ["1.234", "1.2340"]],
    ["a.csv", "id,prompt,locale,number\na,Q,fr,1.234", /two things/, ["fr", "en"]],
  ])("%s with %j", async (name, fault, message, [from, to]) => {
    const start = { "a.yaml": YAML, "a.json": JSON_CASE }[name] ?? "";
    expect(await refusal(() => suiteOf(name, start + fault))).toMatch(message);
    expect(suiteOf(name, start + fault.replaceAll(from, to)).cases[0].id).toBe("a");
  });

  test.each([
    ["a.yaml", YAML],
    ["a.json", '[{"id": "a", "prompt": "Q"}]'],
    ["a.jsonl", '{"id": "a", "prompt": "Q"}'],
    ["a.csv", "id,prompt\na,Q"],
  ])("%s in a code fence", async (name, content) => {
    expect(await refusal(() => suiteOf(name, `\`\`\`x\n${content}\n\`\`\`\n`))).toMatch(
      /Markdown code fence/,
    );
    expect(suiteOf(name, content).cases).toHaveLength(1);
  });

  test("no-break spaces and fences inside a text stay", () => {
    const { cases } = suiteOf(
      "a.yaml",
      `${YAML}equals: Total:\u00a05\n  system: |\n    \u00a0a\n    \`\`\`\n`,
    );
    expect(cases[0]).toMatchObject({ equals: ["Total:\u00a05"], system: "\u00a0a\n```\n" });
  });
});

test.each([
  [
    "a.csv",
    "id,prompt,must_not_include\na,Q,yes \n",
    /must_not_include on line 2 .* a space/,
    ["yes ", "yes"],
  ],
  ["a.csv", "id,prompt,must_not_include\na,Q,no \n", /write \["text "\]/, ["no ", '"[""no ""]"']],
  ["a.yaml", `${YAML}must_not_include: |\n    yes\n`, /write \|- for \|/, ["|", "|-"]],
  ["a.yaml", `${YAML}equals: x\n  system: file://s.txt`, /sent as it is/, ["file://s.txt", "S"]],
  ["a.csv", "id,job,prompt,equals\na,Pay,Q,x\nb,pay,Q,x", /Spell them alike/, ["pay", "Pay"]],
])("the warning on %s with %j ends once it is followed", (name, content, warning, [from, to]) => {
  expect(suiteOf(name, content).warnings).toEqual([expect.stringMatching(warning)]);
  expect(suiteOf(name, content.replace(from, to)).warnings).toEqual([]);
});

test("settings pass once their message is followed, and a name keeps its digits", async () => {
  const file = (content) => project({ "c.yaml": content }).path("c.yaml");
  expect(await refusal(() => readConfig(file("min_pass_rate: 80")))).toMatch(/0\.8 or 80%/);
  expect(readConfig(file("min_pass_rate: 80%\nmodel: 3.10\ncontainer: 12e34"))).toMatchObject({
    min_pass_rate: 0.8,
    model: "3.10",
    container: "12e34",
  });
  expect(readConfig(file("model: m:3b #the old one")).model).toBe("m:3b");
  expect(await refusal(() => readConfig(file("settings:\n  stop: END #1")))).toMatch(/drops "#1"/);
  const copied = "model:\u00a0m\n\n# Limits\n\nlimit_ms: 2s";
  expect(await refusal(() => readConfig(file(copied)))).toMatch(/:1: .*no-break space/);
  expect(await refusal(() => readTuning(file("template: Q"), []))).toMatch(/must hold \{\{prompt\}\}/);
  expect(readTuning(file("template: Q {{prompt}}"), [])).toEqual({ template: "Q {{prompt}}" });
});

describe("a task", () => {
  const CHOICE = 'output_type: multiple_choice\ndoc_to_choice: "{{[a, b]}}"\n';

  function datasetOf(name, rows, fields) {
    const yaml = `task: t\ndataset_path: json\ndataset_kwargs: {data_files: ${name}}\ndoc_to_text: q\n${fields}`;
    return loadDataset(readTaskFile(project({ "t.yaml": yaml, [name]: rows }).path("t.yaml")), {});
  }
  const questionOf = async (...given) => (await datasetOf(...given)).items[0].question;

  test("with a target that is a position and a choice takes either way to say which", async () => {
    const withTarget = (target) =>
      questionOf("d.csv", "q,a,b,t\nQ,1,2,1", `${CHOICE}doc_to_target: "${target}"`);
    expect(await refusal(() => withTarget("t"))).toMatch(
      /"\{\{field\}\}" for a position, or .*index\(field\)/,
    );
    expect((await withTarget("{{t}}")).gold).toBe(1);
    expect((await withTarget("{{[a, b].index(t)}}")).gold).toBe(0);
  });

  test("without examples takes shots once it lists samples", async () => {
    const withShots = async (more) =>
      preparePrompts(await datasetOf("d.csv", "q,t\nQ,A", `doc_to_target: t\n${more}`), { shots: 1 });
    expect(await refusal(() => withShots(""))).toMatch(/list fewshot_config\.samples/);
    expect((await withShots("fewshot_config: {samples: [{q: P, t: B}]}")).examples).toHaveLength(1);
  });

  test("reads data as pandas and Python save it", async () => {
    const rows = `q,c,t\nQ,"['it\\'s ""x""', 'a\\nb']",1.0`;
    const fields = "output_type: multiple_choice\ndoc_to_choice: c\ndoc_to_target: t";
    const { options, gold } = await questionOf("d.csv", rows, fields);
    expect([options.map(({ answer }) => answer), gold]).toEqual([['it\'s "x"', "a\nb"], 1]);
    const array = '[\n{"q": "Q", "t": 12345678901234567891}\n]';
    expect((await questionOf("d.jsonl", array, "doc_to_target: t")).answers).toEqual([
      "12345678901234567891",
    ]);
  });

  test("refuses a row whose only text is null", async () => {
    const read = () => questionOf("d.jsonl", '{"q": "Q", "t": null}', 'doc_to_target: "{{t}}"');
    expect(await refusal(read)).toMatch(/doc_to_target gives nothing/);
  });
});

test.each(["sep=;\nq;__expected\nA, B;x", 'Title\n\nq,__expected\n"A, B",x', 'q\n"A, B"'])(
  "import reads the table of tests %j",
  async (table) => {
    const folder = project({ "p.yaml": 'prompts: ["{{q}}"]\ntests: file://t.csv', "t.csv": table });
    await importCases([folder.path("p.yaml")], { out: folder.path("o.yaml") });
    expect(folder.read("o.yaml").match(/prompt: .*/g)).toEqual(["prompt: A, B"]);
  },
);
