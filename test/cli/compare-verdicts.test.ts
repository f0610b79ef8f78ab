import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { runOf } from "../support/lettered-runs.js";
import { hostileRun } from "../support/stored-runs.js";

function compare(baseline, candidate, { old, both, args = [], yaml, ...fresh } = {}, output = ["--json"]) {
  const folder = project({
    "old.jsonl": runOf("old", baseline, { ...both, ...old }),
    "new.jsonl": runOf("new", candidate, { ...both, ...fresh }),
    ...(yaml && { "swapgate.yaml": yaml }),
  });
  return folder.run(["compare", "old.jsonl", "new.jsonl", ...output, ...args]);
}

const p = (count) => "p".repeat(count);
const f = (count) => "f".repeat(count);
const jobs = (count, word) => Array(count).fill(word).join(" ");
const slowOn = (slow, count) => Array.from({ length: count }, (_, place) => (place < slow ? 2500 : 20));
const rate = (cases, min_pass_rate, min_pass_rate_set) => ({
  jobs: [{ job: "job1", cases, min_pass_rate, min_pass_rate_set }],
});
const partOfAJob = { jobs: [{ job: "job1", cases: 1, suite_cases: 5, min_pass_rate: 0.8 }] };
const EXIT = { swap: 0, keep: 1, undecided: 3 };
const warm = { timing: "warm", prompt_cache: "warm" };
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

  ["500 of 500 fall to 450", p(500), `${p(450)}${f(50)}`, {}, "keep", /loses 50 of 500.*more than chance/],
  ["500 cases lose five, which chance could", p(500), `${p(495)}${f(5)}`, {}, "swap", /5 regressed/],
  ["500 cases churn evenly", `${f(40)}${p(460)}`, `${p(460)}${f(40)}`, {}, "swap", /40 fixed and 40 regressed/],
  ["eight jobs each lose one of two", jobs(8, "pp"), jobs(8, "pf"), {}, "keep", /Over 8 jobs together.*loses 8 of 16/],
  ["eight jobs churn evenly", `${jobs(4, "pp")} ${jobs(4, "pf")}`, `${jobs(4, "pf")} ${jobs(4, "pp")}`, {}, "swap", /usable/],
  ["a gain in a job that stays blocked would pay for two losses", `pp pp F${f(20)}`, `pf pf F${p(20)}`, {}, "keep", /Over 2 jobs together.*loses 2 of 4/],
  ["a job that is won pays for two losses", `pp pp F${f(20)}`, `pf pf P${p(20)}`, {}, "swap", /21 fixed/],
  ["cases that were not asked could make up for a loss", `${p(10)}ff`, `ff${p(8)}--`, {}, "undecided", /missing from the candidate/],
  ["cases with an error could make up for a loss", `${p(10)}ff`, `ff${p(8)}ee`, {}, "undecided", /error with the candidate/],
  ["cases that were not asked could not make up for a loss", p(12), `ff${p(8)}--`, {}, "keep", /loses 2 of 12/],
  ["cases that were not asked could make up for a loss in a blocked job", "Fppff P", "Fff-- P", {}, "undecided", /missing from the candidate/],
  ["its only case fails, and is not critical", "p", "f", {}, "keep", /no case passed/],
  ["a chosen pass rate is missed by one case", "pp", "pf", { both: rate(2, 0.8, true) }, "keep", /1 of 2 .*80% must pass/],
  ["an older record's chosen rate is missed by one case", p(9), `${p(8)}f`, { both: rate(9, 1) }, "keep", /100% must pass/],
  ["only its own, older run has the stricter rate", p(9), `${p(8)}f`, { ...rate(9, 1), old: { started_at: "2027-01-01T00:00:00Z" } }, "keep", /100% must pass/],
  ["a chosen pass rate is met", "pp", "pf", { both: rate(2, 0.5, true) }, "swap", /usable/],

  ["it is over 1.5 times as slow", "PPP", "PPP", { ms: 751 }, "keep", /1.50 times as long/],
  ["it is exactly 1.5 times as slow", "PPP", "PPP", { ms: 750 }, "swap", /usable/],
  ["it is slower by 249 ms", "PPP", "PPP", { old: { ms: 100 }, ms: 349 }, "swap", /usable/],
  ["it is slower by 250 ms", "PPP", "PPP", { old: { ms: 100 }, ms: 350 }, "keep", /3.50 times/],
  ["it is slow, but the baseline is blocked", "PPPF", "PPPP", { ms: 1900 }, "swap", /usable/],
  ["it is slow only where the baseline failed", "Pf", "Pp", { ms: [500, 1900] }, "swap", /usable/],
  ["9 of 20 cases go from 20 ms to 2.5 s", p(20), p(20), { old: { ms: 20 }, ms: slowOn(9, 20) }, "keep", /a mean of 1,136 ms against 20 ms/],
  ["one of those slow cases fails too", p(20), `f${p(19)}`, { old: { ms: 20 }, ms: slowOn(3, 20) }, "keep", /a mean/],
  ["one of 20 cases takes 2.5 s, which the mean bears", p(20), p(20), { old: { ms: 20 }, ms: slowOn(1, 20) }, "swap", /usable/],
  ["one timing of three makes the mean", "PPP", "PPP", { ms: [500, 500, 1900] }, "undecided", /rests on 1.3 alone/],
  ["three timings of that case make the mean", "PPP", "PPP", { both: { repeat: 3 }, ms: [500, 500, 1900] }, "keep", /a mean/],
  ["its one timing is 1.6 times as long", "P", "P", { ms: 800 }, "undecided", /1 timing a side/],
  ["its one timing is 0.55 times as long", "P", "P", { ms: 275 }, "swap", /usable/],
  ["its three timings of one case are 1.6 times as long", "P", "P", { both: { repeat: 3 }, ms: 800 }, "keep", /1.60 times/],
  ["noisy times lie about the threshold", "PPP", "PPP", { ms: [520, 740, 900] }, "undecided", /straddles/],
  ["noisy times lie far below it", "PPP", "PPP", { ms: [300, 450, 600] }, "swap", /usable/],
  ["--latency-ms is raised", "PPP", "PPP", { ms: 900, args: ["--latency-ms", "401"] }, "swap", /usable/],
  ["latency_ratio is raised", "PPP", "PPP", { ms: 900, yaml: "compare: {latency_ratio: 2}" }, "swap", /usable/],
  ["a flag overrides the file", "PPP", "PPP", { ms: 900, yaml: "compare: {latency_ratio: 2}", args: ["--latency-ratio", "1.1"] }, "keep", /1.80 times/],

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
  ["it fails a second attempt that the baseline never made", "PP", "PK", { repeat: 2 }, "keep", /blocked: 1 critical/],
  ["it passes a second attempt that the baseline never made", "PP", "PP", { repeat: 2 }, "swap", /usable/],
  ["both are flaky alike", `${p(9)}k`, `${p(9)}k`, twice, "swap", /0 regressed/],
  ["both ran only a part of the job", "P", "P", { both: partOfAJob }, "undecided", /4 cases missing from both/],

  ["it is slow cold, and the baseline ran warm", "PPP", "PPP", { old: warm, ms: 1900 }, "swap", /usable/],
  ["it is slow, and both ran warm", "PPP", "PPP", { both: warm, ms: 1900 }, "keep", /times as long/],
  ["it is slow beside other cases", "PPP", "PPP", { timing: "concurrent", ms: 1900 }, "swap", /usable/],
  ["its time limit went unchecked beside other cases", "PP", "PC", { timing: "concurrent" }, "undecided", /time limit could not be checked/],
  ["it is slow on another machine", "PPP", "PPP", { ...laptop, ms: 1900 }, "swap", /usable/],
  ["it is slow on a server elsewhere", "PPP", "PPP", { ...elsewhere, ms: 1900 }, "swap", /usable/],
  ["it is slow on one server with two clients", "PPP", "PPP", { both: elsewhere, ...laptop, ms: 1900 }, "keep", /times as long/],
  ["it timed out on another machine", "PP", "PT", laptop, "undecided", /machines differ/],
  ["the baseline timed out on another machine", "PT", "PP", laptop, "swap", /0 fixed/],
  ["it is wrong where the baseline timed out on another machine", "PT", "PF", laptop, "keep", /candidate is blocked/],

  ["neither is usable", "FFP", "FPP", {}, "keep", /Neither.*candidate is closer/],
  ["neither is usable, and other cases break the tie", "Fp", "Ff", {}, "keep", /Neither.*baseline is closer/],
  ["neither is usable, or closer", "FP", "PF", {}, "keep", /neither is closer/],
  ["neither is usable for one job of two", "F P", "F P", {}, "swap", /Neither/],
  ["a job falls from 19 of 20 to none", `F${"P".repeat(19)} P`, `${"F".repeat(20)} P`, {}, "keep", /breaks 19 critical cases/],
  ["a job that neither can do loses other cases", "Fpppp P", "Fppff P", {}, "keep", /loses 2 of 4/],
  ["a job that neither can do is broken on a second attempt", "FP P", "FK P", { repeat: 2 }, "keep", /breaks 1 critical/],
  ["a job that neither can do churns evenly", "Ffp P", "Fpf P", {}, "swap", /neither is closer/],
  ["a job that neither can do lacks a case that could be lost", "FP P", "F- P", {}, "undecided", /missing from the candidate/],
  ["a job that neither can do lacks a case that could not", "FF P", "F- P", {}, "swap", /Neither/],
  ["a flaky baseline is all that makes a job neither's", "K P", "F P", twice, "undecided", /flaky/],
  ["one job is kept and one undecided", "P P P", "P E F", {}, "keep", /blocked/],
  ["one job is undecided", "P P", "P E", {}, "undecided", /error/],
  ["--job narrows it", "P P", "P F", { args: ["--job", "job1"] }, "swap", /usable/],
];

describe("the verdict", () => {
  test.for(RULES)("when %s", async ([, baseline, candidate, options, verdict, reason]) => {
    const { code, json } = await compare(baseline, candidate, options);
    const overall = json();
    expect([overall.verdict, code]).toEqual([verdict, EXIT[verdict]]);
    expect(overall.jobs.flatMap(({ reasons }) => reasons).join("\n")).toMatch(reason);
    for (const job of overall.jobs) expect(job.to_settle.length > 0).toBe(job.verdict === "undecided");
  });

  test("a job that loses little is not blamed for another's loss", async () => {
    const { json } = await compare(`${p(10)} ${p(10)}`, `${f(10)} ${p(9)}f`);
    expect(json().jobs.map(({ verdict }) => verdict)).toEqual(["keep", "swap"]);
  });

  test.for([
    ["PF", "PP", {}, "✓ Swap to new for job1."],
    ["PP", "PP", {}, "✓ Swap to new for job1 if you wish, but it gains nothing there."],
    ["PP", "PP", { ms: 200 }, "✓ Swap to new for job1: it passes no more cases there, but took less time."],
    [
      "F".repeat(20),
      `F${"P".repeat(19)}`,
      {},
      /^✗ Keep old: .* job1 went from 0\/20 to 19\/20 and is still blocked\.$/,
    ],
    ["FFF P", "FPP P", {}, /gains nothing there\. job1 went from 0\/3 to 2\/3 and is still blocked\.$/],
    ["FP P", "FE P", {}, /^\? Swap .* not cleared\.$/],
    ["F FP P", "F FE P", {}, /there\. But job2 had errors, so the gate is not cleared\.$/],
    ["F-- P", "FPP P", {}, "✓ Swap to new for job2 if you wish, but it gains nothing there."],
    [
      "P PPP",
      "P PPP",
      { old: { ms: [500, 1900, 1900] } },
      /no more cases there, but took less time for job2\.$/,
    ],
  ])("the first line on %s and %s is true", async ([baseline, candidate, options, line]) => {
    const [first] = (await compare(baseline, candidate, options, [])).stdout.split("\n");
    expect(first).toEqual(typeof line === "string" ? line : expect.stringMatching(line));
  });

  test("a candidate whose own passes were stopped early gets no swap", async () => {
    const whole = runOf("new", "PP", { repeat: 2 });
    const folder = project({
      "old.jsonl": runOf("old", "PP"),
      "new.jsonl": whole.filter(({ attempt }) => attempt !== 2),
    });
    const { code, json } = await folder.run(["compare", "old.jsonl", "new.jsonl", "--json"]);
    expect([code, json().jobs[0].to_settle]).toEqual([3, [expect.stringContaining("run --resume")]]);
  });

  test.for([
    ["context_overflow", /^It does not fit\. .* a new swapgate run\.$/],
    ["unreachable", /run --resume\.$/],
  ])("the remedy for the error %s is one that works", async ([code, remedy]) => {
    const findings = [{ code, severity: "error", explanation: "It does not fit." }];
    const [header, result, summary] = runOf("new", "E");
    const folder = project({
      "old.jsonl": runOf("old", "P"),
      "new.jsonl": [header, { ...result, findings }, summary],
    });
    const { json } = await folder.run(["compare", "old.jsonl", "new.jsonl", "--json"]);
    expect(json().jobs[0].to_settle).toEqual([expect.stringMatching(remedy)]);
  });

  test("an error in a job that is left out still withholds exit 0", async () => {
    const { code, json } = await compare("FP P", "FE P");
    expect([json().verdict, json().cleared, json().left_out, code]).toEqual(["swap", false, ["job1"], 3]);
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

  test("a template that writes the date is noted", async () => {
    const model = { ...runOf("new", "P")[0].model, dated_template: true };
    expect((await compare("P", "P", { model })).json().notes).toEqual([
      expect.stringMatching(/new writes the day's date/),
    ]);
    expect((await compare("P", "P")).json().notes).toEqual([]);
  });

  test("a report of three runs cautions about what a comparison would list", async () => {
    const settings = { ...runOf("c", "P")[0].settings, temperature: 1.5 };
    const runs = { a: {}, b: {}, c: {}, hot: { settings } };
    const folder = project(
      Object.fromEntries(
        Object.entries(runs).map(([name, header]) => [`${name}.jsonl`, runOf(name, "P", header)]),
      ),
    );
    const cautions = async (last) =>
      (await folder.run(["report", "a.jsonl", "b.jsonl", last, "--json"])).json().cautions;
    expect(await cautions("hot.jsonl")).toEqual([expect.stringContaining("temperature")]);
    expect(await cautions("c.jsonl")).toEqual([]);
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
