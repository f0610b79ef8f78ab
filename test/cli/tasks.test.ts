import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { metricsOf } from "../../src/tasks/metrics.js";
import { pythonSampler } from "../../src/tasks/python/random.js";
import { project } from "../support/cli.js";
import { standInHub } from "../support/hub.js";
import { describeWith, SHARED_DATA } from "../support/needs.js";
import { mmluFiles, scripted } from "../support/tasks.js";

const ids = ({ results }) => results.map(({ id }) => id);
const mmlu = (options, rows) =>
  scripted("mmlu", { data: project(mmluFiles(rows)).path("data"), subjects: ["anatomy"], ...options });
const INTRODUCTION = "The following are multiple choice questions (with answers) about anatomy.\n\n";
const asked = (question) => `${question}\nA. w\nB. x\nC. y\nD. None\nAnswer:`;

describe("prompts", () => {
  test("MMLU has its description, the first examples and four letters", async () => {
    const { sent } = await mmlu({ limit: 1, style: { shots: 1 } });
    const context = `${INTRODUCTION}${asked("Example 0?")} A\n\n${asked("anatomy question 0?")}`;
    expect(sent).toEqual([" A", " B", " C", " D"].map((continuation) => ({ context, continuation })));
  });

  test("a style can change every part, and a chat template drops the space", async () => {
    const style = { shots: 1, system: "Be brief.", instruction: "One letter.", template: "Q: {{question}}" };
    const opening = `Be brief.\n\n${INTRODUCTION}One letter.\n\n`;
    expect((await mmlu({ style })).sent[0].context).toBe(
      `${opening}Q: Example 0? A\n\nQ: anatomy question 0?`,
    );
    expect((await mmlu({ style: { ...style, chat_template: true } })).sent[1]).toEqual({
      context: `<system>${opening}<user>Q: Example 0?<assistant>A<user>Q: anatomy question 0?`,
      continuation: "B",
    });
  });

  test.each([
    [{ style: { shots: 6 } }, "6 shots were asked for, but anatomy has only 5 examples"],
    [
      { style: { template: "{{qestion}}" } },
      'anatomy_test.csv, row 1: template: there is no field "qestion"',
    ],
    [{ subjects: ["anatomie"] }, 'mmlu has no subject "anatomie"'],
    [{ subjects: ["virology"] }, "has no mmlu/test/virology_test.csv"],
  ])("%j is refused", async (options, message) => {
    await expect(mmlu(options)).rejects.toThrow(message);
  });

  test("shots are drawn as Python draws them", () => {
    const sample = pythonSampler(1234);
    expect(sample(7473, 5)).toEqual([6374, 3610, 957, 61, 742]);
    expect([sample(10, 4), sample(80, 6), sample(64, 1)]).toEqual([
      [9, 0, 1, 8],
      [45, 30, 2, 3, 77, 44],
      [61],
    ]);
  });
});

describe("selection", () => {
  const subjects = ["world_religions", "anatomy"];

  test("a limit takes the first rows of each subject, and a fraction rounds up", async () => {
    const first = ["mmlu/anatomy/0", "mmlu/anatomy/1", "mmlu/world_religions/0", "mmlu/world_religions/1"];
    expect(ids(await mmlu({ subjects, limit: 2 }))).toEqual(first);
    expect(ids(await mmlu({ subjects, limit: 0.3 }))).toEqual(first);
  });

  test("a sample depends on its seed, and a larger one holds the smaller", async () => {
    const drawn = async (sample, sampleSeed) => ids(await mmlu({ subjects, sample, sampleSeed }, 50));
    const ten = await drawn(10);
    expect(ten).toHaveLength(10);
    expect(await drawn(30)).toEqual(expect.arrayContaining(ten));
    expect(await drawn(10, 7)).not.toEqual(ten);
  });
});

describe("grading", () => {
  const bound = (logprob) => ({ logprob, exact: false });
  const first = async (values, method = "bounded") =>
    (await mmlu({ limit: 1, method, answer: (_, index) => values[index] })).results[0];

  test.each([
    [[-1, -2, -3, -4], "pass", "A. w"],
    [[-1, -1, -3, -4], "pass", "A. w"],
    [[-2, -1, -3, -4], "fail", "B. x"],
    [[-1, bound(-5), bound(-5), bound(-5)], "pass", "A. w"],
    [[bound(-5), -4, bound(-5), bound(-5)], "fail", "B. x"],
    [[bound(-5), bound(-5), bound(-5), bound(-5)], "undecided", null],
    [[-6, bound(-5), -7, -7], "undecided", null],
    [[-8, bound(-5), -7, -7], "fail", null],
    [[-2, -2, -2, -2], "error", null],
    [[-1, { error: "HTTP 500" }, -3, -4], "error", null],
  ])("with A right, %j is %s", async (values, status, prediction) => {
    expect(await first(values)).toMatchObject({ status, prediction, expected: "A. w" });
  });

  test("undecided items make the score a range", async () => {
    const results = await Promise.all(
      [[-1, -2, -3, -4], [-2, -1, -3, -4], Array(4).fill(bound(-5))].map((v) => first(v)),
    );
    const { acc } = metricsOf({ scoring: "bounded", metrics: ["acc"] }, results);
    expect(acc).toEqual({
      value: null,
      min: 1 / 3,
      max: 2 / 3,
      low: expect.closeTo(0.0615, 3),
      high: expect.closeTo(0.9385, 3),
    });
  });

  test.each([
    ["A", "pass"],
    [" **A.** w", "pass"],
    ["I think the answer is (A).", "pass"],
    ["W.", "pass"],
    ["A question like this has answer: C", "fail"],
    ["No idea", "fail"],
    ["The correct answer is: a", "pass"],
    ["The answer is a hard one", "fail"],
    ["Option B is wrong, so the answer is A.", "pass"],
    [{ text: "Let us look at each", finish: "length" }, "error"],
    [{ text: "", finish: "length" }, "error"],
  ])("the written answer %j is %s, under a metric of its own", async (reply, status) => {
    const result = await first([reply], "generated");
    expect(result.status).toBe(status);
    expect(Object.keys(result.correct)).toEqual(status === "error" ? [] : ["acc_generated"]);
  });
});

describeWith(["shared"], "the published data", () => {
  const data = SHARED_DATA;
  const linesOf = (name) => readFileSync(join(data, name), "utf8").trim().split("\n").map(JSON.parse);

  test("GSM8K extraction agrees with all 5,276 of the authors' labels", async () => {
    const { dataset } = await scripted("gsm8k", { data, style: { shots: 0 }, answer: () => "?" });
    const graded = linesOf("gsm8k/example_model_solutions.jsonl").flatMap(
      ({ question, ground_truth, ...models }, row) =>
        Object.values(models).map(({ solution, is_correct }) => {
          // These solutions end in "A: 18", where the prompt's examples end in "#### 18".
          const { correct } = dataset.items[row].question.grade(solution.replace(/^A: /m, "#### "));
          return Object.values(correct).every((right) => right === is_correct);
        }),
    );
    expect(graded.filter(Boolean)).toHaveLength(5276);
  });

  test("a sampled item keeps the shots that it has in a whole run", async () => {
    const options = { data, style: { shots: 3 }, limit: 40 };
    const whole = await scripted("arc_easy", options);
    expect(whole.sent).toEqual(
      expect.arrayContaining((await scripted("arc_easy", { ...options, sample: 5 })).sent),
    );
  });

  test("WikiText is 62 articles, and needs exact scoring", async () => {
    const { results } = await scripted("wikitext", { data });
    expect(results).toHaveLength(62);
    await expect(scripted("wikitext", { data, method: "bounded" })).rejects.toThrow("needs exact");
  });

  test("Parquet gives the same items as the original files", async () => {
    const options = { subjects: ["abstract_algebra"] };
    for (const task of ["mmlu", "arc_challenge"]) {
      const parquet = await scripted(task, { ...options, data: join(data, "parquet/made-locally") });
      expect(parquet.results).toEqual((await scripted(task, { ...options, data })).results);
    }
  });

  test("the hub is asked for the recorded commit, once", async () => {
    const file = "ARC-Challenge/test-00000-of-00001.parquet";
    const bytes = readFileSync(join(data, "parquet/made-locally/arc-challenge-test.parquet"));
    const hub = await standInHub({ "datasets/allenai/ai2_arc": { [file]: bytes } });
    onTestFinished(hub.close);
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("HF_ENDPOINT", hub.url).stubEnv("HF_HUB_CACHE", project().dir).stubEnv("HF_HUB_OFFLINE", "");
    const { dataset, results } = await scripted("arc_challenge", { limit: 5 });
    expect(results).toEqual((await scripted("arc_challenge", { limit: 5, data })).results);
    expect(hub.requests.at(-1).path).toBe(
      `/datasets/allenai/ai2_arc/resolve/${dataset.source.revision}/${file}`,
    );
    hub.requests.length = 0;
    await scripted("arc_challenge", { limit: 5 });
    expect(hub.requests).toEqual([]);
  });
});
