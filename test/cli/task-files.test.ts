import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { metricsOf } from "../../src/tasks/metrics.js";
import { pythonRegex } from "../../src/tasks/python/regex.js";
import { project } from "../support/cli.js";
import { describeWith, SHARED_DATA } from "../support/needs.js";
import { scripted, taskFile } from "../support/tasks.js";

const ROWS = [
  { q: "Two plus two?", options: ["3", "4", "a good many"], answer: "4", label: 1 },
  { q: "Sky?", options: ["blue", "it's green"], answer: "blue", label: 0 },
];
const OPEN = { doc_to_text: "Q: {{q}}\n", doc_to_target: "answer" };
const CHOICE = { ...OPEN, output_type: "multiple_choice", doc_to_choice: "options" };

function run(fields, options, files = { "rows.jsonl": ROWS }) {
  const text = typeof fields === "string" ? fields : taskFile(fields);
  return scripted(project({ "task.yaml": text, ...files }).path("task.yaml"), options);
}

describe("multiple choice", () => {
  test.each([
    {},
    { doc_to_target: "label" },
    { doc_to_target: "{{label}}" },
    { doc_to_target: "{{options.index(answer)}}", doc_to_choice: "{{options}}" },
  ])("finds the right choice with %j", async (fields) => {
    const { results, sent } = await run({ ...CHOICE, ...fields });
    expect(results.map(({ expected }) => expected)).toEqual(["4", "blue"]);
    expect(sent[4]).toEqual({ context: "Q: Sky?\n", continuation: " it's green" });
  });

  test("acc_norm divides by the length of the choice", async () => {
    const { results } = await run(CHOICE, {
      answer: ({ continuation }) => (continuation === " 4" ? -1 : -2),
    });
    expect(results[0].correct).toEqual({ acc: true, acc_norm: false });
  });

  test("reads a spreadsheet's CSV, and refuses a target that could mean two things", async () => {
    const fields = {
      ...CHOICE,
      dataset_kwargs: { data_files: "rows.csv" },
      doc_to_text: "Question",
      doc_to_choice: "{{[A, B]}}",
    };
    const csv = (last) => ({
      "rows.csv": `\ufeffMy quiz\r\nQuestion;A;B;answer\r\n"Sky; colour?"; red; blue; 1\r\n${last}`,
    });
    expect((await run(fields, {}, csv(""))).results).toMatchObject([
      { question: "Sky; colour?", expected: "blue" },
    ]);
    await expect(run(fields, {}, csv("Bit?;1;0;0"))).rejects.toThrow(
      "rows.csv:4: the target 0 could be a position",
    );
  });

  test("an item is never among its own shots", async () => {
    const { sent } = await run({ ...CHOICE, fewshot_split: "train", test_split: "train", num_fewshot: 1 });
    expect(sent[0].context).toBe("Q: Sky?\n blue\n\nQ: Two plus two?\n");
  });
});

describe("generation", () => {
  test("custom_qa is fifteen questions that ignore case, articles and punctuation", async () => {
    const { results, sent } = await scripted("custom_qa", { answer: () => " The Nile." });
    expect(results.filter(({ status }) => status === "pass")).toMatchObject([{ id: "custom_qa/7" }]);
    expect(sent).toHaveLength(15);
    expect(sent[0].settings).toEqual({ stop: ["\n"], max_tokens: 16, temperature: 0 });
  });

  test("each filter is a metric, and a pattern that never ends is an error", async () => {
    const filters = (...patterns) => ({
      ...OPEN,
      filter_list: patterns.map(([name, regex_pattern, group_select]) => ({
        name,
        filter: [{ function: "regex", regex_pattern, group_select }],
      })),
    });
    const { results } = await run(filters(["first", "(\\d)"], ["last", "\\d", -1]), {
      answer: () => "2 + 2 = 4",
    });
    expect(results[0].correct).toEqual({ "exact_match,first": false, "exact_match,last": true });
    const endless = await run(filters(["slow", "(a+)+b"]), { limit: 1, answer: () => "a".repeat(60) });
    expect(endless.results[0].status).toBe("error");
  });

  test.each([
    [String.raw`#### (\-?[0-9\.\,]+)`, "#### -1,5.", "#### -1,5."],
    ["(?s).*#### ", "a\n#### 1", "a\n#### "],
    [String.raw`\.$`, "a.\n", "."],
    [String.raw`(?i)\bÉT\w\b`, "un été", "été"],
    [String.raw`\\boxed{(?P<n>\d{,2})}(?P=n)\Z`, "\\boxed{٤2}٤2", "\\boxed{٤2}٤2"],
    [String.raw`(?m)^[^]\s]+$`, "a]\nb c\nde\n", "de"],
  ])("the Python pattern %s matches as it does there", (pattern, text, expected) => {
    expect(text.match(pythonRegex(pattern))).toEqual([expected]);
  });
});

test("perplexity sums over documents before it divides", async () => {
  const { results, dataset } = await run({ output_type: "loglikelihood_rolling", doc_to_target: "q" });
  const { word_perplexity, bits_per_byte } = metricsOf(dataset.task, results);
  expect(word_perplexity).toEqual({ value: Math.exp(3 / 4), low: null, high: null });
  expect(bits_per_byte.value).toBeCloseTo(3 / 17 / Math.LN2, 12);
});

test.each([
  [{ ...OPEN, doc_to_text: "{{qq}}" }, /rows.jsonl:1: .*task.yaml:7: doc_to_text: there is no field "qq"/],
  [{ ...OPEN, doc_to_text: "{% if qq %}?{% endif %}" }, 'there is no field "qq"'],
  [{ ...OPEN, doc_to_text: "{{options[2]}}" }, "rows.jsonl:2: "],
  [{ ...OPEN, doc_to_text: "{{q" }, "task.yaml:7: doc_to_text"],
  [{ ...OPEN, doc_to_target: "anser" }, 'there is no field "anser"'],
  [{ ...OPEN, doc_to_txt: "q" }, 'Did you mean "doc_to_text"'],
  [{ ...OPEN, test_split: "test" }, 'data_files has no split "test"'],
  [{ ...OPEN, num_fewshot: 1 }, "has no examples"],
  [{ ...OPEN, metric_list: [{ metric: "acc" }] }, "acc does not apply"],
  [{ ...OPEN, metric_list: [{ metric: "exact_match", regexes_to_ignore: ["("] }] }, "not a usable pattern"],
  [{ ...OPEN, metric_list: [{ metric: "bleu" }] }, "swapgate lm-eval"],
  [{ ...OPEN, dataset_path: "org/set" }, "swapgate lm-eval"],
  [{ ...CHOICE, doc_to_target: 2 }, "rows.jsonl:2: the right answer is none of the 2 choices"],
  [{ ...CHOICE, doc_to_choice: "q" }, "does not give a list"],
  ["task: mine\nprocess_docs: !function utils.clean\n", "task.yaml:2: !function runs Python code"],
])("%j is refused with its place", async (fields, message) => {
  await expect(run(fields)).rejects.toThrow(message);
});

test("a template may ask whether a field is there", async () => {
  const doc_to_text =
    "{{hint | default('none')}} {{hint is defined}} {% for i in range(2) %}{{i}}{% endfor %}";
  expect((await run({ ...OPEN, doc_to_text }, { answer: () => "4" })).sent[0].input).toBe("none False 01");
});

describeWith(["shared"], "a task over the hub's Parquet", () => {
  test("reads its 64-bit answer column", async () => {
    const data_files = join(SHARED_DATA, "parquet/hub/mmlu-prox-lite-ko-validation-00000-of-00001.parquet");
    const fields = {
      ...OPEN,
      dataset_kwargs: { data_files },
      doc_to_text: "question",
      doc_to_target: "{{answer_index}}",
    };
    const { results } = await run(fields, { answer: () => "0" });
    expect(results.map(({ expected }) => expected).join("")).toMatch(/^\d{70}$/);
  });
});
