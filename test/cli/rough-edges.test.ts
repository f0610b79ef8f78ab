import { execFile } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { BIN, jsonLines, project } from "../support/cli.js";
import { SUM, setUp } from "../support/comparing.js";
import { describeWith } from "../support/needs.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";
import { storedRun } from "../support/stored-runs.js";

describe("what people type", () => {
  test("a bare model, 8k and 5m are read as meant", async () => {
    const { run, lines } = await setUp({ cases: [SUM] });
    expect(
      (await run(["run", "old", "--context", "8k", "--stall-timeout", "5m", "--out", "r.jsonl"])).code,
    ).toBe(0);
    expect(lines("r.jsonl")[0]).toMatchObject({
      model: { name: "old" },
      settings: { context: 8192 },
      invocation: { options: { stallTimeout: 300 } },
    });
  });

  test.for([
    [["old", "new"], /takes one model.*compare/],
    [["old", "--context", "lots"], /--context.*whole number/],
    [["old", "--stall-timeout", "1,500s"], /--stall-timeout.*such as 90s/],
    [["old", "--out", "report.html"], /name of a report.*--export/],
    [["old", "--out", "newdir/"], /is a folder.*--out newdir.today.jsonl/],
    [["old", "--out", "cases/a.jsonl"], /already exists\. Name another file with --out\.$/],
  ])("run %j is refused at once, as one JSON object", async ([args, message]) => {
    const { run, server } = await setUp({ cases: [SUM] });
    const { code, json } = await run(["run", ...args, "--json"]);
    expect(`${json().error} ${json().remedy}`).toMatch(message);
    expect([code, ...server.loads]).toEqual([2]);
  });

  test("--resume is offered only for an unfinished record of that model", async () => {
    const { record, run, write, lines } = await setUp();
    await record("old");
    write("old.jsonl", lines("old.jsonl").slice(0, 2));
    expect((await run(["run", "new", "--out", "old.jsonl"])).stderr).not.toContain("--resume");
    const offered = /with (--resume \S+)/.exec((await record("old")).stderr)[1];
    expect((await run(["run", ...offered.split(" ")])).code).toBe(0);
  });

  test("a record is named after the server's only model", async () => {
    const server = await standInServer({ kind: "openai-compatible", models: ["/models/Qwen3-4B/"] });
    const { json } = await project({ "cases/a.jsonl": [SUM] }).run(["run", "--host", server.url, "--json"]);
    expect(json().record).toMatch(/Z-Qwen3-4B\.jsonl$/);
  });
});

test("a link to a record is the same record to write", async () => {
  const reply = ({ count }) => (count > 2 ? { send: () => {} } : "Paris 4");
  const { record, start, run, write, lines, path, server } = await setUp({ reply });
  await record("old");
  write("old.jsonl", lines("old.jsonl").slice(0, 2));
  symlinkSync("old.jsonl", path("latest.jsonl"));
  const { child, done } = start(["run", "--resume", "old.jsonl"]);
  await until(() => server.prompts.length === 3);
  const second = await run(["run", "--resume", "latest.jsonl"]);
  child.kill("SIGINT");
  await done;
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining("Another swapgate") });
});

test("blank lines in a record are passed over, and still counted in a line's number", async () => {
  const [header, ...rest] = storedRun("m", [{ id: "a" }]);
  const padded = `${jsonLines([header])}${"\n".repeat(2_000_000)}`;
  const { run } = project({
    "whole.jsonl": padded + jsonLines(rest),
    "torn.jsonl": `${padded}{\n${jsonLines(rest)}`,
  });
  expect((await run(["report", "whole.jsonl", "--json"])).json().passed).toBe(1);
  expect((await run(["report", "torn.jsonl"])).stderr).toContain("torn.jsonl:2000002 is damaged");
});

describeWith(["sh"], "on a full disk", () => {
  test.for([
    ["--out", "out/report.html"],
    ["--export", "out"],
  ])("report %s leaves the earlier page whole, and no draft", async (args) => {
    const { dir, path, read } = project({
      "r.jsonl": storedRun("m", [{ id: "a" }]),
      "out/report.html": "earlier",
    });
    const command = [
      "-c",
      'ulimit -f 8; exec "$@"',
      "sh",
      process.execPath,
      BIN,
      "report",
      "r.jsonl",
      ...args,
    ];
    const { stderr } = await promisify(execFile)("sh", command, { cwd: dir }).catch((failure) => failure);
    expect([stderr, read("out/report.html")]).toEqual([expect.stringContaining("Cannot write"), "earlier"]);
    expect(readdirSync(path("out")).filter((name) => name.endsWith(".incomplete"))).toEqual([]);
  });
});

test.for([
  ["ollama", true],
  ["llama-server", false],
])("a refused overlong prompt on %s names the field that it depends on: %s", async ([kind, depends]) => {
  const refusal = '{"error":"the input length exceeds the context length"}';
  const server = await standInServer({
    kind,
    reply: () => ({ send: (response) => response.writeHead(400).end(refusal) }),
  });
  const { code, stdout } = await project().run(["guard", ...server.args, "--only", "overlong_prompt"]);
  expect([code, stdout.includes("truncate: false")]).toEqual([0, depends]);
});
