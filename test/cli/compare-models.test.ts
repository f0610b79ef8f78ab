import { execFile } from "node:child_process";
import { chmodSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { BIN, project } from "../support/cli.js";
import { FRANCE, SUM, setUp } from "../support/comparing.js";
import { describeWith, ROOT } from "../support/needs.js";
import { until } from "../support/real-servers.js";

describe("two models", () => {
  test("each runs whole and alone, and is loaded once", async () => {
    const { compare, server, asked, measured } = await setUp();
    expect((await compare("old", "new")).code).toBe(0);
    expect(server.loads).toEqual(["old:latest", "new:latest"]);
    expect(asked.map(({ loaded }) => loaded)).toEqual([1, 1, 1, 1]);
    expect(measured()).toEqual(["old", "old", "new", "new"]);
  });

  test("a run is reused whether or not its name has :latest", async () => {
    const { compare, measured } = await setUp();
    await compare("old", "new:latest");
    measured();
    expect((await compare("old:latest", "new")).code).toBe(0);
    expect(measured()).toEqual([]);
    await compare("old:latest", "third");
    expect(measured()).toEqual(["third", "third"]);
  });

  test("--out names the candidate's record, and a taken name is refused before anything is measured", async () => {
    const { compare, measured, lines } = await setUp();
    await compare("old", "new");
    measured();
    expect((await compare("old", "new", "--out", "mine.jsonl")).code).toBe(0);
    expect(measured()).toEqual(["new", "new"]);
    expect(lines("mine.jsonl")[0].model.name).toMatch(/^new/);
    expect((await compare("third", "new", "--out", "mine.jsonl")).code).toBe(2);
    expect((await compare("third", "new", "--resume", "mine.jsonl", "--seed", "7")).code).toBe(2);
    expect(measured()).toEqual([]);
  });

  test("a record is never judged without the configuration that held its limits", async () => {
    const { compare, record, read, write } = await setUp();
    write("strict.yaml", `${read("swapgate.yaml")}\nlimit_ms: 50000`);
    await record("old", "--config", "strict.yaml");
    expect(await compare("old.jsonl", "new")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("strict.yaml"),
    });
    expect((await compare("old.jsonl", "new", "--config", "strict.yaml")).code).toBe(0);
  });

  test("a record's memory ceiling holds, however the other records were made", async () => {
    const { compare, record, run } = await setUp();
    await record("old", "--max-memory", "1M");
    await record("third", "--cases", "cases");
    await run(["promote", "old.jsonl", "--force"]);
    await run(["promote", "third.jsonl", "--job", "sums"]);
    expect((await compare("new")).json().jobs[0].reasons.join()).toContain("against the ceiling");
    const named = await compare("new", "--pid", String(process.pid));
    expect(named.json().jobs[0].reasons.join()).toContain("blocked");
  });

  test("an option that would do nothing is refused", async () => {
    const { compare, record } = await setUp();
    await record("old");
    await record("new");
    for (const stray of [["--fresh"], ["--temperature", "1"], ["--margin", "0.1"]])
      expect((await compare("old.jsonl", "new.jsonl", ...stray)).json().error).toContain(stray[0]);
  });

  test("a stored run is reused, unless something about it differs", async () => {
    const { compare, measured, write } = await setUp();
    await compare("old", "new");
    measured();
    write("runs/notes.jsonl", "not a record\n");
    expect((await compare("old", "new", "--job", "sums")).json().notes.join()).toMatch(
      /Reusing runs.*old.*Reusing/,
    );
    expect(measured()).toEqual([]);
    for (const args of [["--fresh"], ["--seed", "7"], ["--threads", "3"], ["--prompt-cache", "warm"]]) {
      await compare("old", "new", "--job", "sums", ...args);
      expect(measured()).toEqual(["old", "new"]);
    }
    write("cases/a.jsonl", [{ ...SUM, prompt: "Two and two?" }]);
    await compare("old", "new");
    expect(measured()).toEqual(["old", "new"]);
  });

  test("a run from another version of the server is not reused", async () => {
    let version = "0.24.0";
    const { compare, measured } = await setUp({
      cases: [SUM],
      routes: { "/api/version": () => ({ version }) },
    });
    await compare("old", "new");
    version = "0.25.0";
    await compare("old", "new");
    expect(measured()).toEqual(["old", "new", "old", "new"]);
  });

  test("an error is undecided, and the next comparison retries only that case", async () => {
    const refuse = { send: (response) => response.writeHead(400).end('{"error":"no"}') };
    const { compare, measured } = await setUp({ reply: ({ count }) => (count === 4 ? refuse : "Paris 4") });
    expect((await compare("old", "new")).code).toBe(3);
    measured();
    expect((await compare("old", "new")).code).toBe(0);
    expect(measured()).toEqual(["new"]);
  });

  test("an interrupted comparison continues where it stopped", async () => {
    const reply = ({ count }) => (count === 4 ? { send: () => {} } : "Paris 4");
    const { compare, start, server, measured } = await setUp({ reply });
    const { child, done } = start(["compare", "old", "new"]);
    await until(() => server.prompts.length === 4);
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining("compare --resume runs") });
    measured();
    expect([(await compare("old", "new")).code, ...measured()]).toEqual([0, "new"]);
  });

  test("a tuned run is the candidate's alone, and is never reused as a cold one", async () => {
    const reply = ({ model, body }) => (model === "old" || body.messages.length > 1 ? "4" : "Five");
    const { compare, measured, write } = await setUp({ cases: [SUM], reply });
    write("tuning.yaml", "system: Count carefully.");
    const tuned = (await compare("old", "new", "--tuning", "tuning.yaml")).json();
    expect(tuned).toMatchObject({
      verdict: "swap",
      candidate: { tuned: true },
      baselines: [{ tuned: false }],
    });
    expect((await compare("old", "new")).json()).toMatchObject({
      verdict: "keep",
      candidate: { tuned: false },
    });
    expect(measured()).toEqual(["old", "new", "new"]);
  });

  test("a record lends a model its cases and its number of attempts", async () => {
    const { compare, record, measured, write } = await setUp();
    write("other.jsonl", [{ ...SUM, id: "other" }]);
    await record("old", "--cases", "other.jsonl", "--repeat", "2");
    const { jobs } = (await compare("old.jsonl", "new")).json();
    expect(jobs).toMatchObject([{ verdict: "swap", attempts: 2, compared: 1 }]);
    expect(measured()).toEqual(["old", "old", "new", "new"]);
  });
});

describe("what a server really serves", () => {
  test.for([
    ["ollama", ["old", "old:latest"], /one served model: old:latest/],
    ["llama-server", ["old", "new"], /one served model: old.gguf.*ignores the name.*\n.*two records/],
    ["openai-compatible", ["old", "new"], /cannot switch models.*\n.*two records/],
  ])("%s refuses %s", async ([kind, names, message]) => {
    const { compare, measured } = await setUp({ kind });
    const { code, stderr } = await compare(...names);
    expect(stderr).toMatch(message);
    expect([code, ...measured()]).toEqual([2]);
  });

  test("two records of one llama-server under two names are refused", async () => {
    const { compare, record } = await setUp({ kind: "llama-server" });
    await record("old");
    await record("new");
    for (const candidate of ["new.jsonl", "new"])
      expect((await compare("old.jsonl", candidate)).stderr).toContain("one served model");
  });
});

test("a job that has only checks of form says so in every verdict", async () => {
  const { run, record } = await setUp({
    cases: [FRANCE, { id: "chat", job: "chat", prompt: "Hi?", max_words: 50 }],
  });
  const outputs = [await record("old"), await record("new")];
  for (const args of [
    ["compare", "old.jsonl", "new.jsonl"],
    ["compare", "old.jsonl", "new.jsonl", "--format", "junit"],
    ["report", "old.jsonl", "new.jsonl", "old.jsonl"],
    ["promote", "new.jsonl"],
  ])
    outputs.push(await run(args));
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toContain("chat has only checks of form");
    expect(stdout + stderr).not.toMatch(/capitals.* only checks of form/);
  }
});

describe("changed cases", () => {
  test("changed checks are applied to both sides, in either order", async () => {
    const { compare, record, write } = await setUp({
      cases: [SUM],
      reply: ({ model }) => (model === "old" ? "four" : "4"),
    });
    await record("old");
    write("cases/a.jsonl", [{ ...SUM, must_include: [], must_match: ["4|four"] }]);
    await record("new");
    const expected = {
      verdict: "swap",
      rescored: ["sum"],
      jobs: [{ fixed: [], regressed: [], drifted: [] }],
    };
    expect((await compare("old.jsonl", "new.jsonl")).json()).toMatchObject(expected);
    expect((await compare("new.jsonl", "old.jsonl")).json()).toMatchObject(expected);
    write("cases/a.jsonl", [SUM]);
    expect((await compare("new.jsonl", "old.jsonl", "--cases", "cases")).json().verdict).toBe("keep");
    write("cases/a.jsonl", [{ ...SUM, prompt: "Two and two?" }]);
    expect((await compare("old.jsonl", "new.jsonl", "--cases", "cases")).json()).toMatchObject({
      verdict: "undecided",
      jobs: [{ drifted: ["sum"] }],
    });
  });

  test("answers that an earlier version judged are judged again", async () => {
    const { compare, record, write, lines } = await setUp({ cases: [SUM] });
    await record("old");
    await record("new");
    const [header, result, summary] = lines("old.jsonl");
    const misjudged = { ...result, status: "fail", failures: ["missing:4"] };
    write("old.jsonl", [header, misjudged, summary]);
    expect((await compare("old.jsonl", "new.jsonl")).json().jobs[0].fixed).toEqual(["sum"]);
    write("old.jsonl", [{ ...header, swapgate: "0.1.0" }, misjudged, summary]);
    expect((await compare("old.jsonl", "new.jsonl")).json()).toMatchObject({
      rescored: ["sum"],
      jobs: [{ fixed: [] }],
    });
  });

  test("the checks of a record that was rescored later are the newer ones", async () => {
    const { compare, record, run, write } = await setUp({ cases: [SUM] });
    await record("old");
    await record("new");
    write("cases/a.jsonl", [{ ...SUM, must_not_include: ["Paris"] }]);
    await run(["rescore", "old.jsonl", "--out", "strict.jsonl"]);
    expect((await compare("strict.jsonl", "new.jsonl")).json().jobs).toMatchObject([
      { neither_usable: true },
    ]);
  });

  test("validate and compare tell the same drift from the incumbent", async () => {
    const gone = { ...SUM, id: "gone" };
    const { compare, record, run, write } = await setUp({ cases: [FRANCE, SUM, gone] });
    await record("old");
    await run(["promote", "old.jsonl"]);
    write("cases/a.jsonl", [
      { ...FRANCE, prompt: "Capital of France?" },
      { ...SUM, max_words: 9 },
    ]);
    expect((await run(["validate", "--json"])).json().drift).toMatchObject([
      { job: "capitals", drifted: ["france"] },
      { job: "sums", rescored: ["sum"], removed: ["gone"] },
    ]);
    expect((await run(["validate"])).stdout).toContain("drifted to another prompt, so not compared: france");
    expect((await compare("new")).json().jobs).toMatchObject([
      { job: "capitals", verdict: "undecided", drifted: ["france"] },
      { job: "sums", verdict: "swap", cases: 1 },
    ]);
  });
});

describe("incumbents", () => {
  const oneJobEach = ({ model }) => ({ old: "Paris", new: "4", third: "Paris 4" })[model];

  test("jobs have their own, which outlive their records", async () => {
    const { compare, record, run, read, path } = await setUp({ reply: oneJobEach });
    for (const model of ["new", "old"]) {
      await record(model);
      expect((await run(["promote", `${model}.jsonl`])).stderr).toContain(
        "not promoted there without --force",
      );
      rmSync(path(`${model}.jsonl`));
    }
    expect(JSON.parse(read("swapgate.lock"))).toMatchObject({
      format: 1,
      incumbents: [
        { job: "capitals", model: "old" },
        { job: "sums", model: "new" },
      ],
    });
    expect((await compare("third")).json()).toMatchObject({
      verdict: "swap",
      baselines: [
        { model: "old", jobs: ["capitals"] },
        { model: "new", jobs: ["sums"] },
      ],
    });
  });

  test("a blocked job needs --force, and a job without an incumbent is not compared", async () => {
    const { compare, record, run, dir } = await setUp({ reply: oneJobEach });
    await record("old");
    expect((await compare("third")).stderr).toContain("no incumbent");
    expect((await run(["promote", "old.jsonl", "--job", "sums,capitals"])).code).toBe(2);
    expect(readdirSync(dir)).not.toContain("swapgate.lock");
    expect((await run(["promote", "old.jsonl", "--job", "sums", "--force"])).stdout).toContain(
      "although blocked",
    );
    expect((await compare("third")).json()).toMatchObject({
      jobs: [{ job: "sums", fixed: ["sum"] }],
      notes: [expect.stringContaining("no incumbent for capitals")],
    });
    expect((await compare("third", "--job", "capitals")).code).toBe(2);
  });

  test.for([
    ['{"format": 2}', /format 2, newer/],
    ["<<<<<<< HEAD\n{}", /not valid JSON.*\n.*merge conflict/s],
    ['{"format": 1, "incumbents": [{"job": "sums", "record": "../x"}]}', /should be a file in incumbents/],
  ])("a lock of %j is refused", async ([lock, message]) => {
    const { code, stderr } = await project({ "swapgate.lock": lock }).run(["compare", "new.gguf"]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describeWith(["sh"], "the nightly example", () => {
  test("passes on the exit code, with a line for the journal", async () => {
    let answer = "4";
    const { record, run, write, path, dir, read } = await setUp({ cases: [SUM], reply: () => answer });
    await record("old");
    await run(["promote", "old.jsonl"]);
    write("bin/swapgate", `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`);
    chmodSync(path("bin/swapgate"), 0o755);
    const env = { MODEL: "old", PATH: `${path("bin")}:${process.env.PATH}`, SWAPGATE_CACHE: path(".cache") };
    answer = "5";
    const script = join(ROOT, "examples/nightly/nightly.sh");
    const night = await promisify(execFile)("sh", [script], { cwd: dir, env }).catch((failure) => failure);
    expect(night.code).toBe(1);
    expect(read(/<3>old falls short.* See (\S+)/.exec(night.stdout)[1])).toContain("Keep");
  });
});
