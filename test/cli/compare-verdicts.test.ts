import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { forbidden, hostileRun, storedRun } from "../support/stored-runs.js";

const failing = (code) => ({
  status: "fail",
  failures: [code],
  findings: [{ code, severity: "fail", explanation: "Over the limit." }],
});
const unmeasured = { code: "memory_unmeasured", severity: "warn", explanation: "Not found." };

/** A letter for each case: a capital is critical, and `-` was not run. */
const OUTCOMES = {
  p: () => ({}),
  f: () => forbidden("no"),
  t: () => failing("timeout"),
  m: () => failing("memory"),
  e: () => ({ status: "error", error: "The server went away.", finish_reason: null, elapsed_ms: null }),
  u: () => ({ status: "warn", warnings: [unmeasured.code], findings: [unmeasured] }),
  // Drifted and passing, drifted and failing, and failing on the second attempt only.
  d: () => ({ prompt_hash: "reworded" }),
  x: () => ({ prompt_hash: "reworded", ...forbidden("no") }),
  k: (attempt) => (attempt === 2 ? forbidden("no") : {}),
};

/** A word for each job: the first is `job1`. */
function runOf(name, words, { ms = 500, repeat = 1, ...header } = {}) {
  const answers = words.split(" ").flatMap((word, index) =>
    [...word].flatMap((letter, place) =>
      Array.from({ length: letter === "-" ? 0 : repeat }, (_, pass) => ({
        id: `${index + 1}.${place + 1}`,
        job: `job${index + 1}`,
        attempt: pass + 1,
        case: { critical: letter < "a" },
        elapsed_ms: [ms].flat()[place] ?? ms,
        ...OUTCOMES[letter.toLowerCase()](pass + 1),
      })),
    ),
  );
  return storedRun(name, answers, { repeat, ...header });
}

function compare(baseline, candidate, { old, both, args = [], yaml, ...fresh } = {}, output = ["--json"]) {
  const folder = project({
    "old.jsonl": runOf("old", baseline, { ...both, ...old }),
    "new.jsonl": runOf("new", candidate, { ...both, ...fresh }),
    ...(yaml && { "swapgate.yaml": yaml }),
  });
  return folder.run(["compare", "old.jsonl", "new.jsonl", ...output, ...args]);
}

const p = (count) => "p".repeat(count);
const EXIT = { swap: 0, keep: 1, undecided: 3 };
const twice = { both: { repeat: 2 } };
const elsewhere = { server: { kind: "ollama", version: "0.24.0", host: "http://gpu-box:11434" } };
const laptop = {
  hardware: { id: "laptop", os: "darwin", arch: "arm64", cpu: null, cores: 8, memory_mb: 8192, gpus: [] },
};

// biome-ignore format: a row for each rule
const RULES = [
  ["nothing changed", "PPP", "PPP", {}, "swap", /usable/],
  ["a blocked baseline is fixed", "PPF", "PPP", {}, "swap", /1 fixed/],
  ["a critical case fails", "PPP", "PPF", {}, "keep", /blocked: 1 critical/],
  ["a time limit is broken", "PPP", "PPT", {}, "keep", /correct but slow/],
  ["a memory limit is broken", "PPP", "PPM", {}, "keep", /blocked/],
  ["too few other cases pass", "ppppf", "pppff", {}, "keep", /80% must pass/],
  ["a new critical case fails", "PP-", "PPF", {}, "keep", /blocked/],

  ["one case is lost, of five", p(5), `${p(4)}f`, {}, "swap", /1 regressed/],
  ["two are lost, of nineteen", p(19), `${p(17)}ff`, {}, "keep", /loses 2 of 19/],
  ["three are lost, exactly ten points", p(30), `${p(27)}fff`, {}, "swap", /3 regressed/],
  ["two are lost and one is fixed", `f${p(11)}`, `${p(10)}ff`, {}, "swap", /1 fixed and 2 regressed/],
  ["a fixed critical case offsets no loss", `F${p(10)}`, `P${p(8)}ff`, {}, "keep", /loses 2 of 10/],
  ["--loss-cases is raised", p(10), `${p(8)}ff`, { args: ["--loss-cases", "3"] }, "swap", /usable/],
  ["loss_points is raised", p(10), `${p(8)}ff`, { yaml: "compare: {loss_points: 20}" }, "swap", /usable/],

  ["it is over 1.5 times as slow", "PP", "PP", { ms: 751 }, "keep", /1.50 times as long/],
  ["it is exactly 1.5 times as slow", "PP", "PP", { ms: 750 }, "swap", /usable/],
  ["it is slower by 249 ms", "PP", "PP", { old: { ms: 100 }, ms: 349 }, "swap", /usable/],
  ["it is slower by 250 ms", "PP", "PP", { old: { ms: 100 }, ms: 350 }, "keep", /3.50 times/],
  ["it is slow, but the baseline is blocked", "PF", "PP", { ms: 1900 }, "swap", /usable/],
  ["it is slow only where the baseline failed", "Pf", "Pp", { ms: [500, 1900] }, "swap", /usable/],
  ["it is slow on one case of three", "PPP", "PPP", { ms: [500, 500, 1900] }, "swap", /usable/],
  ["--latency-ms is raised", "PP", "PP", { ms: 900, args: ["--latency-ms", "401"] }, "swap", /usable/],
  ["latency_ratio is raised", "PP", "PP", { ms: 900, yaml: "compare: {latency_ratio: 2}" }, "swap", /usable/],
  ["a flag overrides the file", "PP", "PP", { ms: 900, yaml: "compare: {latency_ratio: 2}", args: ["--latency-ratio", "1.1"] }, "keep", /1.80 times/],

  ["the candidate had an error", "PP", "PE", {}, "undecided", /error with the candidate/],
  ["the baseline had an error", "PE", "PP", {}, "undecided", /error with the baseline/],
  ["errors would make a loss look larger", p(20), `${"e".repeat(10)}${p(8)}ff`, {}, "undecided", /10 cases had an error/],
  ["there is an error beside a block", "PP", "FE", {}, "keep", /blocked/],
  ["a case drifted", "PP", "PD", {}, "undecided", /drifted/],
  ["a drifted critical case fails", "PP", "PX", {}, "undecided", /drifted/],
  ["the baseline fails only a drifted case", "PX", "FP", {}, "keep", /candidate is blocked/],
  ["the candidate lacks a case", "PP", "P-", {}, "undecided", /missing from the candidate/],
  ["the baseline lacks a case", "P-", "PP", {}, "undecided", /missing from the baseline/],
  ["both lack a planned case", "P", "P", { both: { jobs: [{ job: "job1", cases: 2, min_pass_rate: 0.8 }] } }, "undecided", /missing from both/],
  ["the memory ceiling went unchecked", "PP", "UU", {}, "undecided", /memory could not be checked/],
  ["it is slow, and the baseline's memory went unchecked", "UU", "PP", { ms: 1900 }, "undecided", /baseline's memory/],

  ["a flaky baseline hides a loss", `${p(8)}pk`, `${p(8)}ff`, twice, "undecided", /flaky on 1.10/],
  ["a flaky baseline hides a slowdown", "PK", "PP", { ...twice, ms: 1900 }, "undecided", /flaky/],
  ["a flaky baseline hides nothing", "PK", "PP", twice, "swap", /usable/],
  ["the candidate is flaky on a critical case", "PP", "PK", twice, "keep", /blocked/],
  ["only the candidate had a second attempt", "PP", "PK", { repeat: 2 }, "swap", /usable/],

  ["it is slow on another machine", "PP", "PP", { ...laptop, ms: 1900 }, "swap", /usable/],
  ["it is slow on a server elsewhere", "PP", "PP", { ...elsewhere, ms: 1900 }, "swap", /usable/],
  ["it is slow on one server with two clients", "PP", "PP", { both: elsewhere, ...laptop, ms: 1900 }, "keep", /times as long/],
  ["it timed out on another machine", "PP", "PT", laptop, "undecided", /machines differ/],
  ["the baseline timed out on another machine", "PT", "PP", laptop, "swap", /0 fixed/],
  ["it is wrong where the baseline timed out on another machine", "PT", "PF", laptop, "keep", /candidate is blocked/],

  ["neither is usable", "FFP", "FPP", {}, "keep", /Neither.*candidate is closer/],
  ["neither is usable, and other cases break the tie", "Fp", "Ff", {}, "keep", /Neither.*baseline is closer/],
  ["neither is usable, or closer", "FP", "PF", {}, "keep", /neither is closer/],
  ["neither is usable for one job of two", "F P", "F P", {}, "swap", /Neither/],
  ["one job is kept and one undecided", "P P P", "P E F", {}, "keep", /blocked/],
  ["one job is undecided", "P P", "P E", {}, "undecided", /error/],
  ["--job narrows it", "P P", "P F", { args: ["--job", "job1"] }, "swap", /usable/],
];

describe("the verdict", () => {
  test.for(RULES)("when %s", async ([, baseline, candidate, options, verdict, reason]) => {
    const { code, json } = await compare(baseline, candidate, options);
    const { jobs, ...overall } = json();
    expect([overall.verdict, code]).toEqual([verdict, EXIT[verdict]]);
    expect(jobs.flatMap(({ reasons }) => reasons).join("\n")).toMatch(reason);
    for (const job of jobs) expect(job.to_settle.length > 0).toBe(job.verdict === "undecided");
  });

  test("an error in a job that is left out still withholds exit 0", async () => {
    const { code, json } = await compare("FP P", "FE P");
    expect([json().verdict, json().left_out, code]).toEqual(["swap", ["job1"], 3]);
  });
});

describe("the evidence", () => {
  test("a swap says what it is worth", async () => {
    const { json } = await compare(p(24), p(24), { ms: 400 });
    const [job] = json().jobs;
    expect(job.delta.low).toBeCloseTo(-0.138, 3);
    expect(job.regression_bound).toBeCloseTo(0.117, 3);
    expect(job).toMatchObject({
      p_value: 1,
      memory_difference_mb: 0,
      latency: { cases: 24, ratio: { value: 0.8 } },
    });
  });

  test("cases are listed by what happened to them", async () => {
    const { json } = await compare("pfpp", "fpx-");
    const lists = { regressed: ["1.1"], fixed: ["1.2"], drifted: ["1.3"], missing: ["1.4"], compared: 2 };
    expect(json().jobs[0]).toMatchObject(lists);
  });

  test("whatever else differs is shown", async () => {
    const model = {
      name: "new",
      served: "old",
      digest: "sha256:abc",
      quantization: "Q8_0",
      template_hash: "def",
    };
    const settings = { ...runOf("old", "P")[0].settings, context: 8192 };
    const server = { kind: "ollama", version: "0.25.0", host: null };
    const { json } = await compare("P", "P", { model, settings, server, gpu_share: 0.5, ...laptop });
    const names = json().baselines[0].differences.map(({ what }) => what);
    expect(names).toEqual([
      "weights",
      "quantization",
      "template",
      "server",
      "context",
      "placement",
      "machine",
    ]);
  });

  test("with repeats, the baseline's own flips stand beside the candidate's", async () => {
    const { stdout } = await compare(`kk${p(8)}`, `${p(9)}f`, twice, []);
    expect(stdout).toMatch(/Baseline against itself.*\njob1 +2 +2\/10 +0\/10 +3\/10/);
  });

  test.for([
    ["text", /Keep old for job2\./],
    ["md", /Keep old for job2\./],
    ["csv", /job2,keep,false,old,false,new,true/],
    ["junit", /classname="new \(tuned\)" name="job2">\s*<failure/],
    ["html", /new \(tuned\).*regressed.*<svg/s],
  ])("a tuned run is labelled in %s", async ([format, expected]) => {
    const { stdout, code } = await compare("P P", "P F", { tuning: { system: "Be brief." } }, [
      "--format",
      format,
    ]);
    expect(stdout).toMatch(expected);
    expect(stdout).toContain("tuned");
    expect(code).toBe(1);
  });

  test("hostile answers stay text", async () => {
    const [header, ...lines] = hostileRun("old");
    const passing = lines.map((line) => ({ ...line, status: "pass", failures: [], findings: [] }));
    const folder = project({ "a.jsonl": [header, ...passing], "b.jsonl": hostileRun("new") });
    const { stdout } = await folder.run(["compare", "a.jsonl", "b.jsonl", "--export", "out"]);
    expect(stdout).toContain("\\x1b[2J");
    expect(stdout).not.toContain("\x1b");
    expect(folder.read("out/report.html")).not.toContain("<script>alert");
    expect(folder.read("out/verdicts.csv")).toContain("'=1+1");
  });
});

describe("records that cannot be compared", () => {
  const [header, ...lines] = runOf("new", "PP");
  test.for([
    ["another kind", [{ ...header, command: "bench" }], /record of "run" and new.jsonl one of "bench"/],
    [
      "an unfinished one",
      [header, lines[0]],
      /unfinished\.\nFinish it first: swapgate run --resume new.jsonl/,
    ],
    ["a newer format", [{ ...header, format: 2 }], /format 2, newer .*\nUpgrade swapgate/],
    ["no record", "id,prompt\n", /not a swapgate record/],
  ])("%s", async ([, content, message]) => {
    const folder = project({ "old.jsonl": runOf("old", "PP"), "new.jsonl": content });
    const { code, stderr } = await folder.run(["compare", "old.jsonl", "new.jsonl"]);
    expect(stderr).toMatch(message);
    expect(code).toBe(2);
  });

  test("a misspelt job is refused, since it would clear any gate", async () => {
    const { code, stderr } = await compare("P", "F", { args: ["--job", "jbo1"] });
    expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "job1"')]);
  });
});
