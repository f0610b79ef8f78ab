import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";
import { mmluFiles, taskFile } from "../support/tasks.js";

const SUBJECTS = ["--data", "data", "--subjects", "anatomy,world_religions"];
const byName = ({ variants }) => Object.fromEntries(variants.map((variant) => [variant.name, variant]));

/** `knows({ index, subject, shots, system })` says whether the model gives the right letter. */
async function quiz(knows, { rows = 10, files = {} } = {}) {
  const server = await standInServer({
    reply: async ({ prompt, body, count }) => {
      const [, subject, number] = prompt.match(/(\w+) question (\d+)/);
      const { messages } = body;
      const index = Number(number);
      const known = await knows({
        index,
        subject,
        count,
        shots: messages.length / 2 - 1,
        system: messages[0].content,
      });
      return typeof known === "object"
        ? known
        : { text: "ABCD"[(index + (known ? 0 : 1)) % 4], promptTokens: 10 * messages.length };
    },
  });
  const folder = project({ ...mmluFiles(rows), ...files });
  const args = ["ablate", ...server.args, ...SUBJECTS, "--scoring", "generated"];
  return { server, folder, args, ablate: (...more) => folder.run([...args, ...more]) };
}

const isHinted = (system) => system.includes("correct option only");
/** Examples fix five questions in each subject. The hint fixes one and breaks another. */
const usual = ({ index, shots, system }) => {
  if (isHinted(system) && index % 9 === 0) return index === 9;
  return index < (shots > 0 ? 9 : 4);
};

describe("on a benchmark", () => {
  test("compares the four default variants, in every format", async () => {
    const { ablate, folder } = await quiz(usual);
    const done = await ablate("--json", "--out", "a.jsonl", "--export", "out");
    expect(done.code).toBe(0);
    const { baseline, fewshot, format, fewshot_format } = byName(done.json());
    expect(done.json().winner).toBe("fewshot");
    expect(baseline).toMatchObject({
      n: 20,
      acc: { value: 0.4 },
      delta: { value: 0 },
      p_value: null,
      verdict: null,
    });
    expect(fewshot).toMatchObject({
      acc: { value: 0.9 },
      delta: { value: 0.5 },
      fixed: 10,
      broken: 0,
      verdict: "better",
    });
    expect(fewshot.p_value).toBeCloseTo(2 / 1024, 10);
    expect(fewshot.p_holm).toBeCloseTo(6 / 1024, 10);
    expect(format).toMatchObject({
      fixed: 2,
      broken: 2,
      verdict: "not_distinguishable",
      items_to_settle: null,
    });
    expect(fewshot_format.p_value).toBeLessThan(0.05);
    expect(fewshot.subjects[0]).toMatchObject({ subject: "anatomy", n: 10, delta: { value: 0.5 } });
    expect(fewshot.cost).toMatchObject({ prompt_tokens_per_item: 120, requests: 20, cached: 0 });
    expect(fewshot.cost.time_ms).toBeGreaterThan(0);
    expect(folder.lines("a.jsonl").at(-1)).toEqual({ type: "summary", ...done.json() });

    const markdown = folder.read("out/report.md");
    expect(markdown).toContain("fewshot is better than the baseline on 20 items (+50.0 points,");
    expect(markdown).toContain("Change by subject (exploratory)");
    expect(markdown).toContain(
      "- ✗ mmlu/anatomy/0: anatomy question 0?\n  - Right answer: A. w\n  - baseline: A. w\n  - format: B. x",
    );
    expect(folder.read("out/report.html").match(/<svg/g).length).toBeGreaterThanOrEqual(5);
    expect(folder.read("out/flips.csv")).toContain(
      "format,fixed,mmlu/anatomy/9,anatomy,anatomy question 9?,B. x,C. y,B. x",
    );
    expect(folder.read("out/variants.csv")).toContain("fewshot,20,0.9,");
    const junit = await folder.run(["report", "a.jsonl", "--format", "junit"]);
    expect(junit.stdout.match(/<testcase/g)).toHaveLength(3);
  });

  test("never presents cached time as a cost", async () => {
    const { ablate, server } = await quiz(usual);
    await ablate("--limit", "6");
    const partly = byName((await ablate("--json")).json()).fewshot.cost;
    expect(partly).toMatchObject({ cached: 12, requests: null, time_ms: null, prompt_tokens_per_item: 120 });
    expect(partly.ms_per_item).toBeGreaterThan(0);
    const wholly = await ablate();
    expect(wholly.stdout).toMatch(/fewshot +120( +not measured){3}/);
    expect(wholly.stdout).toContain("The cache answered 20 of 20 items of baseline");
    expect(server.prompts).toHaveLength(80);
  });

  test("resumes without repeating work", async () => {
    const { args, folder, server } = await quiz((asked) =>
      asked.count === 31 ? new Promise(() => {}) : usual(asked),
    );
    const running = folder.start([...args, "--no-cache", "--out", "a.jsonl"]);
    await until(() => server.prompts.length === 31);
    running.child.kill("SIGINT");
    expect((await running.done).code).toBe(130);
    expect((await folder.run(["report", "a.jsonl"])).stdout).toContain("unfinished, so it has no verdict");

    const changed = await folder.run(["ablate", "--resume", "a.jsonl", "--shots", "2"]);
    expect(changed.stderr).toContain("the variants changed");
    const resumed = await folder.run(["ablate", "--resume", "a.jsonl", "--json"]);
    expect(byName(resumed.json()).fewshot).toMatchObject({ n: 20, fixed: 10, cost: { requests: 20 } });
    expect(server.prompts).toHaveLength(81);
  });

  test("counts a failed request as neither right nor wrong, and retries it", async () => {
    const refuse = (response) => response.writeHead(400).end('{"error":"no"}');
    const { ablate, folder } = await quiz((asked) => (asked.count === 25 ? { send: refuse } : usual(asked)));
    const faulty = await ablate("--json", "--out", "a.jsonl");
    expect(faulty.code).toBe(3);
    expect(byName(faulty.json()).fewshot).toMatchObject({
      errors: 1,
      acc: { value: null, min: 0.85, max: 0.9 },
    });
    const retried = await folder.run(["ablate", "--resume", "a.jsonl", "--json"]);
    expect([retried.code, byName(retried.json()).fewshot.acc.value]).toEqual([0, 0.9]);
  });

  test("stops each variant once it is decided, and reports the same from the record", async () => {
    const variants = "variants:\n- {name: sure, system: Sure.}\n- {name: same, system: Same.}\n";
    const knows = ({ index, system }) => system.startsWith("Sure") || index % 3 === 0;
    const { ablate, folder, server } = await quiz(knows, { rows: 200, files: { "v.yaml": variants } });
    const options = ["--variants", "v.yaml", "--limit", "200", "--until-decided", "--margin", "0.1"];
    const summary = (await ablate(...options, "--json", "--out", "a.jsonl")).json();
    const { baseline, sure, same } = byName(summary);
    expect(sure).toMatchObject({ verdict: "better", n: 32, items_saved: 368, p_value: null });
    expect(sure.subjects).toHaveLength(2);
    expect(same).toMatchObject({ verdict: "equivalent", n: baseline.n });
    expect(same.n).toBeLessThan(200);
    expect(server.prompts).toHaveLength(baseline.n + sure.n + same.n);
    expect((await folder.run(["ablate", "--resume", "a.jsonl"])).stdout).toContain(
      "stopping saved 368 items",
    );
    expect((await folder.run(["report", "a.jsonl", "--json"])).json()).toEqual(summary);
    expect(server.prompts).toHaveLength(baseline.n + sure.n + same.n);
  });

  test("takes no example from the scored rows of a task file", async () => {
    const server = await standInServer();
    const fields = { output_type: "generate_until", doc_to_text: "{{q}}", doc_to_target: "a" };
    const folder = project({
      "task.yaml": taskFile({ ...fields, test_split: "train", fewshot_split: "train" }),
      "rows.jsonl": Array.from({ length: 9 }, (_, index) => ({ q: `Q${index}`, a: "Paris" })),
    });
    expect((await folder.run(["ablate", "task.yaml", ...server.args, "--limit", "4"])).code).toBe(0);
    expect(server.prompts.map((prompt) => prompt.match(/Q[0-3]/g).length)).toEqual(Array(16).fill(1));
    expect(server.prompts.filter((prompt) => prompt.match(/Q[4-8]/g)?.length === 5)).toHaveLength(8);
  });
});

describe("on cases", () => {
  const cases = Array.from({ length: 8 }, (_, index) => ({
    id: `c${index}`,
    prompt: `Capital ${index}?`,
    equals: "Paris",
  }));
  const variants = `variants:
  - name: terse
    system: Be terse.
    instruction: One word.
    shots: 1
    examples: [{prompt: Capital of Peru?, answer: Lima}, {prompt: Capital of Chad?, answer: N'Djamena}]
    settings: {max_tokens: 9}
  - {name: loud, template: "{{prompt}}!"}`;
  const options = ["ablate", "--cases", "c.jsonl", "--save-tuning", "t.yaml"];

  test("saves the winner as a tuning that sends the same requests", async () => {
    const reply = ({ prompt }) => (prompt.endsWith("One word.") ? "Paris" : "It is Paris.");
    const server = await standInServer({ reply });
    const folder = project({ "c.jsonl": cases, "v.yaml": variants });
    const done = await folder.run([...options, ...server.args, "--variants", "v.yaml"]);
    expect(done.stdout).toContain("terse beats the baseline");
    expect(done.stdout).toMatch(/baseline: It is Paris. \(failed: .*\)\n +terse: Paris/);

    const tuned = await folder.run([
      "run",
      ...server.args,
      "--cases",
      "c.jsonl",
      "--tuning",
      "t.yaml",
      "--json",
    ]);
    expect(tuned.json().passed).toBe(8);
    const sent = server.requests.filter(
      ({ body }) => body?.messages?.at(-1).content === "Capital 7?\n\nOne word.",
    );
    expect(sent[0].body.messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
    expect(sent.map(({ body }) => body)).toEqual([sent[0].body, sent[0].body]);
  });

  test("says when a lead may be chance, and saves nothing without one", async () => {
    const server = await standInServer({
      reply: ({ prompt }) => (prompt === "Capital 0?" ? "Rome" : "Paris"),
    });
    const folder = project({ "c.jsonl": cases });
    const level = await folder.run([...options, ...server.args, "--only", "c1,c2"]);
    expect([level.code, existsSync(folder.path("t.yaml"))]).toEqual([0, false]);
    const ahead = await folder.run([...options, ...server.args]);
    expect(ahead.stdout).toMatch(/format is not distinguishable .*; about \d+ cases would settle/);
    expect(ahead.stderr).toContain("Its lead may be chance.");
    expect(folder.read("t.yaml")).toContain("perhaps by chance: it fixed 1 and broke 0 of 8 cases");
    expect((await folder.run([...options, ...server.args])).stderr).toContain("t.yaml already exists.");
  });
});

describe("refuses, before any request,", () => {
  const CASES = ["--cases", "c.jsonl"];
  const MMLU = SUBJECTS;
  test.each([
    [["--data", "data", "--subjects", "anatomie"], null, 'no subject "anatomie".\nDid you mean "anatomy"?'],
    [
      [...MMLU, "--shots", "6"],
      null,
      'Variant "fewshot": 6 shots were asked for, but anatomy has only 5 examples.',
    ],
    [
      MMLU,
      "{name: a, shots: 0, template: '{{text}}', settings: {seed: 42}}",
      '"a" is identical to the baseline',
    ],
    [MMLU, "{name: a, shots: 1}, {name: b, shots: 1}", '"b" is identical to "a"'],
    [MMLU, "{name: a, shots: 1}, {name: a, shots: 2}", 'v.yaml:1: a second variant is named "a"'],
    [MMLU, "{name: a, shot: 1}", 'unknown field "shot". Did you mean "shots"?'],
    [MMLU, "{name: baseline, shots: 1}", "no variant to compare with the baseline"],
    [[...MMLU, "--margin", "0.1"], null, "Add --until-decided."],
    [[...MMLU, "--save-tuning", "t.yaml"], null, "--save-tuning is for your own cases"],
    [["wikitext"], null, "no accuracy to compare"],
    [[...CASES, "--limit", "5"], null, "--limit is for benchmarks"],
    [CASES, "{name: a, settings: {temperature: 0}}", '"a" is identical to the baseline'],
    [CASES, "{name: a, shots: 2}", "Cases have no dev split"],
    [CASES, "{name: a, chat_template: false}", "always go through the chat template"],
    [CASES, "{name: a, examples: [{prompt: Capital?, answer: Paris}]}", "gives away the answer"],
    [CASES, "{name: a, cases: {capitol: {prompt: Well?}}}", 'Did you mean "capital"?'],
  ])("%j with %s", async (args, variants, message) => {
    const server = await standInServer();
    const folder = project({
      ...mmluFiles(),
      "c.jsonl": [{ id: "capital", prompt: "Capital?", equals: "Paris" }],
      "v.yaml": `variants: [${variants}]`,
    });
    const done = await folder.run([
      "ablate",
      ...server.args,
      ...args,
      ...(variants ? ["--variants", "v.yaml"] : []),
    ]);
    expect(done.stderr).toContain(message);
    expect([done.code, server.requests]).toEqual([2, []]);
  });
});
