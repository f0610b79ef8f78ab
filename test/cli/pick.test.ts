import { existsSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { project } from "../support/cli.js";
import { standInHub } from "../support/hub.js";
import { describeWith } from "../support/needs.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";
import { casesOf, shelfOf } from "../support/shelf.js";
import { standInSwap } from "../support/switching-servers.js";

const CASES = [...casesOf("a", 10, 1), ...casesOf("b", 10)];
/** Quality does not rise with size: `mid` can do b, and `large` cannot. */
const SHELF = {
  huge: { megabytes: 900 },
  tiny: { megabytes: 100, fails: ["a9", "b3", "b4", "b5"] },
  large: { megabytes: 400, fails: ["a1", "b3", "b4", "b5"] },
  mid: { megabytes: 200, fails: ["a9", "b3"] },
  giant: { megabytes: 2000 },
};

async function setUp(shelf = SHELF, cases = CASES) {
  const { server, asked } = await shelfOf(shelf);
  const folder = project({ "cases/a.jsonl": cases, "swapgate.yaml": `host: ${server.url}` });
  const pick = (...args) => folder.run(["pick", ...args, "--json"]);
  return {
    ...folder,
    server,
    asked,
    pick,
    promptsOf: (name) => asked.filter(({ model }) => model === name).map(({ prompt }) => prompt),
  };
}

const verdictsOf = ({ candidates }) =>
  candidates.map(({ model, verdict, cases_run }) => `${model} ${verdict} ${cases_run}`);

test("an incumbent wins a tie whether or not it was named with :latest", async () => {
  const { pick } = await setUp({ one: { megabytes: 100 }, two: { megabytes: 100 } }, casesOf("a", 2));
  await pick("two", "--promote");
  const { jobs } = (await pick("one:latest", "two:latest")).json();
  expect(jobs).toMatchObject([{ pick: "two:latest", ties: ["one:latest"] }]);
});

describe("by size", () => {
  test("it goes up, asks critical and hard cases first, and loads each model once", async () => {
    const { pick, server, asked, promptsOf, run, read } = await setUp();
    const { code, json } = await pick(...Object.keys(SHELF), "--promote", "--export", "out");
    const { jobs, all_jobs, record } = json();
    expect([code, ...jobs.map(({ pick }) => pick), all_jobs]).toEqual([0, "large", "mid", "huge"]);
    expect(jobs.map(verdictsOf)).toEqual([
      ["tiny blocked 1", "mid blocked 1", "large usable 10", "huge usable 10", "giant skipped 0"],
      ["tiny blocked 6", "mid usable 10", "large blocked 3", "huge usable 10", "giant skipped 0"],
    ]);
    expect(promptsOf("mid").slice(0, 4)).toEqual(["a9", "b3", "b4", "b5"]);
    expect(server.loads).toEqual(["tiny", "mid", "large", "huge"].map((name) => `${name}:latest`));
    expect(new Set(asked.map(({ loaded }) => loaded))).toEqual(new Set([1]));
    expect(jobs[1]).toMatchObject({
      margin: 1,
      tried: 4,
      ties: ["huge"],
      pass_rate: { value: 0.9, low: expect.closeTo(0.596, 3) },
    });
    expect(JSON.parse(read("swapgate.lock")).incumbents).toMatchObject([
      { job: "a", model: "large", verdict: "usable" },
      { job: "b", model: "mid", verdict: "usable" },
    ]);
    expect(read("out/candidates.csv")).toMatch(/^b,10,true,mid,usable,10,9,/m);
    expect(read("out/report.html")).toContain("Size against passes");
    expect((await run(["report", record, "--json"])).json()).toEqual(json());

    asked.length = 0;
    expect((await pick(...Object.keys(SHELF))).json().jobs).toEqual(jobs);
    expect(asked).toEqual([]);
  });

  test("with no names it takes the server's chat models, and a job without a pick exits with 1", async () => {
    const { tiny, mid } = SHELF;
    const { run, path } = await setUp({ tiny, mid, "nomic-embed-text": { megabytes: 50 } });
    const { code, stdout } = await run(["pick"]);
    expect(stdout).toMatch(/usable model for 1 of 2 jobs\.\n {2}a: none\n {2}b: mid:latest\n/);
    expect(stdout).toContain("2 models were tried, so it may have been lucky");
    expect([code, stdout.includes("nomic"), existsSync(path("swapgate.lock"))]).toEqual([1, false, false]);
  });

  test("a smaller model with an error is not ruled out, and --resume tries it again", async () => {
    const refusal = { send: (response) => response.writeHead(400).end('{"error":"no room"}') };
    const shelf = {
      small: { megabytes: 1, fault: (count) => (count === 2 ? refusal : undefined) },
      big: { megabytes: 2 },
    };
    const { pick, asked } = await setUp(shelf, casesOf("a", 3));
    const first = await pick("small", "big", "--out", "p.jsonl");
    expect([first.code, first.json().jobs[0]]).toMatchObject([3, { pick: "big", open: ["small"] }]);
    expect(first.json().jobs[0].candidates[0].reason).toContain("no room");
    const second = await pick("--resume", "p.jsonl");
    expect([second.code, second.json().jobs[0].pick, asked.length]).toEqual([0, "small", 7]);
  });

  test("an interrupted search goes on where it stopped", async () => {
    const shelf = {
      ...SHELF,
      mid: { ...SHELF.mid, fault: (count) => (count === 10 ? { send: () => {} } : undefined) },
    };
    const { start, pick, asked, promptsOf, server, write } = await setUp(shelf);
    write("swapgate.yaml", "{}");
    const { child, done } = start([
      "pick",
      "tiny",
      "mid",
      "--job",
      "b",
      "--host",
      server.url,
      "--out",
      "p.jsonl",
    ]);
    await until(() => asked.length === 10);
    child.kill("SIGINT");
    expect(await done).toMatchObject({
      code: 130,
      stderr: expect.stringContaining("swapgate pick --resume p.jsonl"),
    });
    expect((await pick("--resume", "p.jsonl")).json().jobs).toMatchObject([{ job: "b", pick: "mid" }]);
    expect([promptsOf("tiny").length, promptsOf("mid").length]).toEqual([6, 11]);
  });
});

describe("stored answers are judged by today's rules", () => {
  const shelf = { small: { megabytes: 1, fails: ["a0"] }, big: { megabytes: 2 } };
  const [first, ...others] = casesOf("a", 5);

  test.for([
    ["a case is made critical", "cases/a.jsonl", () => [{ ...first, critical: true }, ...others]],
    ["the pass rate is raised", "swapgate.yaml", (url) => `host: ${url}\nmin_pass_rate: 0.9`],
    ["passing cases are deleted", "cases/a.jsonl", () => [first]],
  ])("when %s", async ([, file, content]) => {
    const { pick, write, server, promptsOf, read } = await setUp(shelf, [first, ...others]);
    expect((await pick("small", "big")).json().jobs[0].pick).toBe("small");
    write(file, content(server.url));
    expect((await pick("small", "big", "--promote")).json().jobs[0].pick).toBe("big");
    expect(JSON.parse(read("swapgate.lock")).incumbents).toMatchObject([{ model: "big" }]);
    expect(promptsOf("small")).toHaveLength(5);
  });

  test("also in a search that is resumed", async () => {
    const { pick, write, server } = await setUp(shelf, [first, ...others]);
    await pick("small", "big", "--out", "p.jsonl");
    write("swapgate.yaml", `host: ${server.url}\nmin_pass_rate: 0.9`);
    expect((await pick("--resume", "p.jsonl")).json().jobs[0].pick).toBe("big");
  });

  test("and a job of a stored run needs no model loaded", async () => {
    const { pick, server } = await setUp(shelf, [...casesOf("a", 5), ...casesOf("b", 2)]);
    await pick("small");
    const before = server.requests.filter(({ body }) => body?.messages).length;
    expect((await pick("small", "--job", "b")).json().jobs).toMatchObject([{ pick: "small" }]);
    expect(server.requests.filter(({ body }) => body?.messages)).toHaveLength(before);
  });
});

test("an undecided model that might clear every job leaves that answer open", async () => {
  const refusal = { send: (response) => response.writeHead(400).end('{"error":"no room"}') };
  const shelf = {
    x: { megabytes: 1, fails: ["a0"] },
    y: { megabytes: 2, fails: ["b0"] },
    z: { megabytes: 3, fault: () => refusal },
  };
  const { run } = await setUp(shelf, [...casesOf("a", 1), ...casesOf("b", 1)]);
  const open = await run(["pick", "x", "y", "z"]);
  expect([open.code, open.stdout]).toEqual([3, expect.not.stringContaining("No one model")]);
  expect(open.stdout).toContain("Undecided, and so not ruled out for every job: z.");
  const closed = await run(["pick", "x", "y"]);
  expect([closed.code, closed.stdout]).toEqual([0, expect.stringContaining("No one model clears")]);
});

test("by speed, every usable model is timed, and a quick wrong answer wins nothing", async () => {
  const shelf = {
    slow: { megabytes: 1, delayMs: 400 },
    wrong: { megabytes: 2, fails: ["a2"] },
    quick: { megabytes: 3 },
  };
  const { pick } = await setUp(shelf, casesOf("a", 3, 1));
  const { jobs, all_jobs } = (await pick("slow", "wrong", "quick", "--by", "speed")).json();
  expect([jobs[0].pick, jobs[0].ties, all_jobs]).toEqual(["quick", [], "quick"]);
  expect(verdictsOf(jobs[0])).toEqual(["slow usable 3", "wrong blocked 1", "quick usable 3"]);
});

test("a model that clearly cannot fit is skipped with its estimate, unless the user insists", async () => {
  const { pick, promptsOf } = await setUp(
    { near: { megabytes: 1100, fails: ["a0"] }, over: { megabytes: 8000 } },
    casesOf("a", 1, 1),
  );
  const { code, json } = await pick("near", "over", "--max-memory", "1G");
  expect(json().jobs[0].candidates).toMatchObject([
    { verdict: "blocked" },
    { verdict: "skipped", reason: expect.stringMatching(/about 8\.0 GB, and the ceiling is 1G/) },
  ]);
  expect([code, promptsOf("over")]).toEqual([1, []]);
  await pick("near", "over", "--max-memory", "1G", "--ignore-estimate");
  expect(promptsOf("over")).toEqual(["a0"]);
});

test("a wrong name, and a server that cannot switch, are refused before anything is measured", async () => {
  const { pick, asked } = await setUp();
  expect((await pick("tiny", "hugee")).stderr).toContain("hugee");
  expect((await pick("tiny", "./absent.gguf")).code).toBe(2);
  const fixed = await standInServer({ kind: "openai-compatible", models: ["x", "y"] });
  expect(await pick("--host", fixed.url)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("cannot switch"),
  });
  expect([...asked, ...fixed.prompts]).toEqual([]);
});

test("a model that its server cannot start is passed over, but a server that goes away ends the search", async () => {
  const server = await standInSwap({ reply: ({ count }) => (count > 1 ? (server.close() ?? "") : "yes") });
  const { run } = project({ "cases/a.jsonl": casesOf("a", 1) });
  const pick = (...names) => run(["pick", ...names, "--host", server.url, "--fresh", "--json"]);
  const { code, json } = await pick("broken", "small");
  expect([code, json().jobs[0]]).toMatchObject([3, { pick: "small", open: ["broken"] }]);
  expect(json().jobs[0].candidates[0].reason).toContain("could not start broken");
  expect((await pick("small", "full")).json()).toMatchObject({
    resume: expect.stringContaining("pick --resume"),
  });
});

describeWith(["model"], "a repository of quantizations", () => {
  test("says what it may download, fetches nothing that cannot fit, and passes over a damaged file", async () => {
    const bytes = (megabytes) => "x".repeat(megabytes * 2 ** 20);
    const hub = await standInHub({
      "org/m": {
        "m-Q2_K.gguf": bytes(1),
        "Q8_0/m-Q8_0-00001-of-00002.gguf": bytes(2),
        "Q8_0/m-Q8_0-00002-of-00002.gguf": bytes(2),
        "mmproj-F16.gguf": "x",
      },
    });
    onTestFinished(hub.close);
    const { run, path } = project({ "cases/a.jsonl": casesOf("a", 1) });
    const env = { HF_ENDPOINT: hub.url, HF_HOME: path("hf"), HF_HUB_CACHE: "", HF_HUB_OFFLINE: "" };
    const { code, stderr, json } = await run(["pick", "hf:org/m:*", "--max-memory", "2M", "--json"], env);
    expect(stderr).toContain("may download up to 1 MB");
    expect(json().jobs[0].candidates).toMatchObject([
      { model: "hf:org/m:Q2_K", verdict: "undecided", reason: expect.stringContaining("damaged") },
      { model: "hf:org/m:Q8_0", verdict: "skipped" },
    ]);
    expect([code, hub.requests.filter((request) => /resolve.*(Q8_0|mmproj)/.test(request.path))]).toEqual([
      3,
      [],
    ]);
  });
});
