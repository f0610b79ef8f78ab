import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { homeAssistantTrial } from "../../benchmarks/support/home-assistant.mjs";
import { importCases } from "../../dist/capture/import.js";
import { project } from "../support/cli.js";
import { describeWith, SHARED_DATA } from "../support/needs.js";
import { logged } from "../support/traffic.js";

test("writes cases that validate, and says what it left out", async () => {
  const here = project({
    "log.jsonl": [logged("Mail jo@example.org \u001b[2J"), logged("Hi"), logged("Hi"), { level: "info" }],
  });
  const { code, stdout } = await here.run(["import", "log.jsonl"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /Wrote 2 cases to cases.imported.yaml[\s\S]*1 {2}a record that holds no request[\s\S]*1 {2}a duplicate[\s\S]*1 {2}email/,
  );
  expect(here.read("cases/imported.yaml")).not.toContain("jo@example.org");
  expect((await here.run(["validate", "--json"])).json()).toMatchObject({ cases: 2, warnings: [] });
});

test.for([
  ["cases", {}],
  ["suite", { "swapgate.yaml": "cases: suite" }],
])("adds no request that another file in %s holds", async ([folder, files]) => {
  const here = project({ ...files, "a.jsonl": [logged("Hi")], "b.jsonl": [logged("Hi"), logged("Bye")] });
  const into = (log, out) => here.run(["import", log, "--out", out]);
  await into("a.jsonl", `${folder}/a.yaml`);
  expect((await into("a.jsonl", `${folder}/b.yaml`)).stderr).toMatch(/Next: swapgate curate\n/);
  expect((await into("b.jsonl", `${folder}/b.yaml`)).stdout).toContain(
    `1  a request that is a case in ${join(folder, "a.yaml")}`,
  );
  expect((await here.run(["validate", "--json"])).json()).toMatchObject({ cases: 2 });

  expect((await into("b.jsonl", "apart.yaml")).stdout).toContain("Wrote 2 cases");
  here.write(`${folder}/broken.yaml`, "cases: [");
  here.write("c.jsonl", [logged("Well")]);
  expect((await into("c.jsonl", `${folder}/c.yaml`)).stdout).toContain("Wrote 1 case");
});

test("refuses an unknown file in two lines, with its text as text", async () => {
  const { code, stderr } = await project({ "a.json": '{"\\u001b[2J": 1}' }).run(["import", "a.json"]);
  expect([code, stderr.trimEnd().split("\n").length]).toEqual([2, 2]);
  expect(stderr).toContain("(the first has: \\x1b[2J)");
});

describeWith(["shared"], "public samples", () => {
  const traffic = join(SHARED_DATA, "traffic");

  test("each imports whole, and the result validates", async () => {
    const here = project();
    const samples = readdirSync(traffic, { recursive: true }).filter(
      (name) =>
        /^(?!bfcl|promptfoo).*\.(jsonl?|har)$|promptfooconfig/.test(name) && !name.includes("batch_output"),
    );
    expect(samples.length).toBeGreaterThan(20);
    for (const name of samples) {
      const { requests, skipped } = await importCases([join(traffic, name)], {
        out: here.path("cases/all.yaml"),
        perJob: 1000,
      });
      expect(requests, name).toBeGreaterThan(0);
      expect(
        skipped.filter(({ reason }) => reason.startsWith("a case cannot")),
        name,
      ).toEqual([]);
    }
    expect((await here.run(["validate"])).code).toBe(0);
  }, 180_000);

  test("checks from one right answer fail at most 3% of the other right ones", async () => {
    const { pairs, failed } = await homeAssistantTrial(
      readFileSync(join(traffic, "home-assistant/report.csv"), "utf8"),
      project().dir,
    );
    expect(pairs).toBeGreaterThan(30_000);
    expect(failed.derived / pairs).toBeLessThanOrEqual(0.03);
    expect(failed.suggested / pairs).toBeGreaterThan(0.2);
  }, 180_000);
});
