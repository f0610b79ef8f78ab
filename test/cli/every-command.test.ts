// What holds for every command. A new command fails the first test until it has a row in COMMANDS.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { argumentsOf, interrupt, projectInProcess, serverForEveryCommand } from "../support/in-process.js";
import { describeWith, ROOT } from "../support/needs.js";
import { until } from "../support/real-servers.js";

const fixture = (path) => readFileSync(join(ROOT, "test/fixtures", path), "utf8");
const CASES = ["--cases", "my cases/it's.jsonl"];
const [A, B] = ["my runs/a.jsonl", "my runs/b.jsonl"];
const OUT = ["--out", "my runs/out.jsonl"];
const ABSENT = "absent.jsonl";
const ONE_CELL = ["--concurrency", "1", "--cache", "cold", "--requests", "2"];
const JARGON =
  /\b(Wilson|Holm|McNemar|Tango|Poisson|Bonferroni|bootstrap|resampl\w+|(?<!Divergence \()KL)\b/i;

/**
 * `args` succeed, with `--host` added where the command `measures`, or only `asks` the server. `badFile` names a
 * file that is not there. `next` is how the step after it begins.
 */
const COMMANDS = {
  init: { args: ["new folder"], badFile: ["task.yaml/below"], next: "cd 'new folder' && swapgate validate" },
  import: {
    args: ["log.jsonl", "--out", "new cases/a.yaml"],
    badFile: [ABSENT],
    next: "swapgate curate --cases",
  },
  record: {
    args: ["--out", "my traffic.jsonl", "--port", "0"],
    badFile: ["--out", "task.yaml", "--port", "0"],
    asks: true,
    next: "swapgate import",
  },
  curate: { args: CASES, badFile: [ABSENT], next: "swapgate pick --cases" },
  validate: { args: CASES, badFile: [ABSENT], next: "swapgate run --model NAME --cases" },
  run: { args: ["old", ...CASES, ...OUT], measures: true, next: "swapgate promote" },
  compare: { args: ["old", "new", ...CASES, ...OUT], measures: true, next: "swapgate promote" },
  pick: { args: ["old", "new", ...CASES, ...OUT], measures: true, next: "swapgate pick --resume" },
  promote: { args: [A], badFile: [ABSENT], next: "swapgate compare NAME --host" },
  review: { args: [A, B, "--all"], badFile: [A, ABSENT], next: "swapgate compare" },
  report: { args: [A, B], badFile: [ABSENT], next: "swapgate report" },
  rescore: { args: [A, ...OUT], badFile: [ABSENT], next: "swapgate promote" },
  history: { args: ["old"], badFile: ["--out", "task.yaml/below"], next: "swapgate history --model old" },
  context: { args: ["old", ...CASES, ...OUT, "--max", "0.5k"], measures: true, next: "swapgate report" },
  quant: { args: ["old", "new", ...CASES, ...OUT], measures: true, next: "swapgate report" },
  bench: { args: ["task.yaml", "old", ...OUT, "--no-cache"], measures: true, next: "swapgate report" },
  "lm-eval": {
    args: ["old", "--python", "./python"],
    last: ["--", "--tasks", "piqa"],
    asks: true,
    next: "swapgate run --model old --host",
  },
  ablate: { args: ["old", ...CASES, ...OUT], measures: true, next: "swapgate report" },
  doctor: {
    args: ["old"],
    badFile: ["--config", ABSENT],
    asks: true,
    next: "swapgate run --model old --host",
  },
  guard: { args: ["old", ...OUT, "--only", "determinism"], measures: true, next: "swapgate report" },
  load: {
    args: ["old", ...CASES, ...OUT, ...ONE_CELL, "--timeout", "5m", "--max-time", "1h", "--max-ttft", "90s"],
    measures: true,
    next: "swapgate report",
  },
  cache: { args: ["path"] },
  // A success reads every manual of the machine, which takes too long here.
  flags: { args: ["--out", "my flags.json"], badFile: ["--out", "task.yaml"] },
};
const rows = (isWanted) => Object.entries(COMMANDS).filter(([name, row]) => isWanted(row, name));
const MEASURING = rows(({ measures }) => measures);
const WITH_JSON = rows((_, name) => name !== "lm-eval");

/** How a user ends each command that waits. `post` sends what its page would. */
const SITTINGS = {
  record: async (post) => {
    await post("/api/chat", { model: "old", stream: true, messages: [{ role: "user", content: "France?" }] });
    interrupt();
  },
  curate: (post) => post("/finish", {}),
  review: async (post) => {
    await post("/vote", { index: 0, choice: "tie" });
    await post("/reveal", {});
  },
};

/** The cases are not in cases/, and the server is not the default one, so a step that drops either fails. */
async function setUp(name) {
  const server = await serverForEveryCommand();
  const folder = await projectInProcess({
    [CASES[1]]: ["France?", "Its capital?"].map((prompt, id) => ({
      id: `c${id}`,
      prompt,
      must_include: "Paris",
    })),
    "swapgate.yaml": "compare: {latency_ms: 60000}",
    "task.yaml": fixture("format-1/task.yaml"),
    "rows.jsonl": fixture("format-1/rows.jsonl"),
    "log.jsonl": fixture("recording-1.jsonl"),
    python: "#!/bin/sh\n",
  });
  chmodSync(folder.path("python"), 0o755);
  const { args = [], last = [], measures, asks } = COMMANDS[name] ?? {};
  const host = ["--host", server.url];
  if (args.includes(A))
    for (const [model, out] of [
      ["old", A],
      ["new", B],
    ])
      await folder.run(["run", model, ...host, ...CASES, "--out", out]);
  if (name === "history") await folder.run(["run", "old", ...host, ...CASES]);

  async function run(words, sitting = SITTINGS[words[0]]) {
    const { output, done } = folder.start(words);
    const address = () => /^http:\S+$/m.exec(output.stdout + output.stderr)?.[0];
    let hasEnded = false;
    done.then(() => {
      hasEnded = true;
    });
    if (sitting) await until(() => hasEnded || address());
    if (sitting && !hasEnded) {
      const { origin, search } = new URL(address());
      const options = { method: "POST", headers: search ? { origin } : {} };
      await sitting((path, body) =>
        fetch(origin + path + search, { ...options, body: JSON.stringify(body) }).then((reply) =>
          reply.text(),
        ),
      );
    }
    return done;
  }
  const line = (...more) => [name, ...args, ...(measures || asks ? host : []), ...more, ...last];
  return { ...folder, server, run, line };
}

/** Parsing all of stdout proves that it is one object. */
function expectFailure({ code, json, stderr }, exit, message = /./) {
  expect([code, json()], stderr).toMatchObject([exit, { error: expect.stringMatching(message) }]);
  expect(json()).toHaveProperty("remedy");
  expect(stderr).not.toMatch(/Unexpected failure|^Next:/m);
}

test("the table has every command of the help, and no help uses jargon", async () => {
  const { run } = await setUp();
  const names = [
    ...(await run(["--help"])).stdout.matchAll(/^ {2}([a-z][a-z-]+) .*\S {2,}\S|^ {2}(cache) /gm),
  ];
  expect(names.map(([, name, bare]) => name ?? bare)).toEqual([...Object.keys(COMMANDS), "help"]);
  for (const name of Object.keys(COMMANDS)) {
    // Methods may be named as the values of a flag.
    const { stdout } = await run([name, "--help"]);
    expect(stdout.replace(/"\w+"/g, "")).not.toMatch(JARGON);
  }
});

describeWith(["sh"], "a success", () => {
  test.for(rows(({ next }) => next))(
    "of %s is in plain words, and ends with a step that works as printed",
    async ([name, row]) => {
      const { run, line, server } = await setUp(name);
      const { code, stdout, stderr } = await run(line());
      const last = stderr.trimEnd().split("\n").at(-1);
      expect([code, last.slice(0, row.next.length + 6)], stdout + stderr).toEqual([0, `Next: ${row.next}`]);
      expect(stdout + stderr).not.toMatch(JARGON);

      // These two take no --host to pass on.
      if (name === "validate" || name === "curate") vi.stubEnv("LLM_HOST", server.url);
      const args = argumentsOf(last.slice(6).replace("NAME", "new"));
      // The starter suite would take longer than all the rest.
      const step = await run(args[0] === "run" && !args.includes("--cases") ? [...args, ...CASES] : args);
      expect(step.code, step.stderr).toBe(0);
      if (args.includes("--cases")) expect(step.stdout).not.toContain("extraction");
    },
  );

  test.for(WITH_JSON.filter(([name]) => name !== "flags"))(
    "of %s with --json is one object",
    async ([name]) => {
      const { run, line } = await setUp(name);
      const { code, json, stderr } = await run(line("--json"));
      expect([code, "error" in json(), stderr.includes("Next:")], stderr).toEqual([0, false, false]);
    },
  );
});

describeWith(["sh"], "with --json, a failure is one object", () => {
  test("for a bad flag, and for Ctrl-C at the start", async () => {
    const { run, start } = await setUp();
    for (const [name, { args }] of Object.entries(COMMANDS))
      expectFailure(await run([name, ...args, "--colour", "--json"]), 2, /unknown option/);
    for (const [name, { args }] of WITH_JSON) {
      const { done } = start([name, ...args, "--json"]);
      interrupt();
      expectFailure(await done, 130);
    }
    expectFailure(await run(["report", ABSENT, "--format", "json"]), 2);
    expect((await run(["lm-eval", "--config", ABSENT, "--", "--json"])).stdout).toBe("");
  });

  test.for(rows(({ badFile, measures }) => badFile || measures))(
    "for a bad file, in %s",
    async ([name, { badFile }]) => {
      const { run, line, server } = await setUp(name);
      const asked = server.prompts.length;
      const args = badFile ? [name, ...badFile] : line("--config", ABSENT);
      expectFailure(await run([...args, "--json"]), 2, /absent\.jsonl|task\.yaml/);
      expect(server.prompts).toHaveLength(asked);
    },
  );

  test.for(rows(({ measures }, name) => measures || name === "doctor"))(
    "for a server that is not there, in %s",
    async ([name]) => {
      const { run, line, nowhere } = await setUp(name);
      expectFailure(await run(line("--host", nowhere, "--json")), 3, nowhere);
    },
  );

  test.for(MEASURING)("for Ctrl-C in %s, and its `resume` finishes the work", async ([name]) => {
    const { run, line, server, path, lines } = await setUp(name);
    server.state.onRequest = () => {
      if (!existsSync(path(OUT[1]))) return;
      server.state.onRequest = () => {};
      interrupt();
    };
    const stopped = await run(line("--json", "--export", "my report"));
    expectFailure(stopped, 130);
    const resumed = await run(argumentsOf(stopped.json().resume));
    expect([resumed.code, "error" in resumed.json()], resumed.stderr).toEqual([0, false]);
    expect([lines(OUT[1]).at(-1).type, existsSync(path("my report/report.html"))]).toEqual(["summary", true]);
  });

  test.for(["curate", "review"])("for Ctrl-C on the page of %s", async (name) => {
    const { run, line } = await setUp(name);
    const stopped = await run(line("--json"), interrupt);
    expectFailure(stopped, 130);
    expect((await run(argumentsOf(stopped.json().resume))).code).toBe(0);
  });

  test("for a write that fails after the result, which the object still holds", async () => {
    const { run, line, write } = await setUp("run");
    write("out/report.html/in the way", "");
    const failed = await run(line("--export", "out", "--json"));
    expectFailure(failed, 3, /Cannot write out.report\.html/);
    expect(failed.json().passed).toBe(2);
  });
});

describe("--out and --export", () => {
  const RECORD = fixture("format-1/records/run-baseline.jsonl");

  test.for(rows(({ args }) => args.includes(OUT[1])))(
    "of %s are refused at once where they cannot work",
    async ([name]) => {
      const { run, line, write, read, server } = await setUp(name);
      write("earlier.jsonl", RECORD);
      const asked = server.requests.filter(({ body }) => body?.messages).length;
      for (const [flag, value, message] of [
        ["--out", "earlier.jsonl", /already exists\. Name another file with --out\.$/],
        ["--out", CASES[1], /already exists\. Name another file with --out\.$/],
        ["--out", "page.html", /name of a report.*--export/],
        ["--out", "folder/", /is a folder/],
        ["--out", "task.yaml/below.jsonl", /Cannot write.*--out/],
        ["--export", "task.yaml", /Cannot write.*--export/],
      ]) {
        const { code, json } = await run(line(flag, value, "--json"));
        expect([code, `${json().error} ${json().remedy}`]).toEqual([2, expect.stringMatching(message)]);
      }
      expect([read("earlier.jsonl"), server.requests.filter(({ body }) => body?.messages).length]).toEqual([
        RECORD,
        asked,
      ]);
    },
  );

  test.for(["report", "history", "flags", "import", "record"])(
    "of %s never replace a record or the cases",
    async (name) => {
      const { run, line, write, read } = await setUp(name);
      write("earlier.json", RECORD);
      for (const file of ["earlier.json", CASES[1], "swapgate.yaml"]) {
        const before = read(file);
        expect([(await run(line("--out", file))).code, read(file)], file).toEqual([2, before]);
      }
      expect((await run(line("--out", "folder/"))).code).toBe(2);
    },
  );

  test("of report replace an earlier report, and no export replaces cases.csv", async () => {
    const { run, line, write, read } = await setUp("context");
    write("cases.csv", "id,prompt,must_include\na,France?,Paris\n");
    write("page.md", "earlier");
    await run(line("--export", "."));
    await run(["report", OUT[1], "--out", "page.md"]);
    expect([read("cases.csv").slice(0, 9), read("page.md")]).toEqual(["id,prompt", read("report.md")]);
  });
});

test.for([
  ["run"],
  ["compare"],
  ["pick"],
  ["context"],
  ["quant"],
  ["bench"],
  ["bench", "task.yaml"],
  ["lm-eval"],
  ["ablate", "task.yaml", "--variants", "variants.yaml"],
  ["doctor"],
  ["guard"],
  ["load"],
])("with no model named, %s lists the server's", async (args) => {
  const { run, server, write, path } = await setUp();
  write("cases/a.jsonl", [{ id: "a", prompt: "France?", must_include: "Paris" }]);
  write("variants.yaml", fixture("format-1/variants.yaml"));
  // `run` goes on to its own small model, which is then not to be had.
  const env = { LLM_HOST: server.url, HF_HUB_OFFLINE: "1", HF_HOME: path("hub"), HF_HUB_CACHE: "" };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { stdout, stderr } = await run(args);
  expect(stdout + stderr).toMatch(/old:latest.*new:latest/s);
});
