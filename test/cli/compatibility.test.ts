// What a release promised. Add to the fixtures when a format changes; never rewrite them.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../dist/bundle/index.js";
import { project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";

const FORMAT_1 = join(ROOT, "test/fixtures/format-1");

function storedProject() {
  const folder = project();
  cpSync(FORMAT_1, folder.dir, { recursive: true });
  return folder;
}

/** The release called a job usable although its only case had failed. */
function corrected(summary) {
  if (!summary.usable_for) return summary;
  const jobs = summary.jobs.map((job) =>
    job.verdict === "usable" && job.passing === 0
      ? { ...job, verdict: "blocked", reasons: ["no case passed"] }
      : job,
  );
  const jobsThatAre = (wanted) => jobs.filter(({ verdict }) => verdict === wanted).map(({ job }) => job);
  return { ...summary, jobs, usable_for: jobsThatAre("usable"), blocked_for: jobsThatAre("blocked") };
}

test.each(readdirSync(join(FORMAT_1, "records")))(
  "the stored record %s opens, and gives the summary that it holds",
  async (name) => {
    const folder = storedProject();
    const { type, record, ...stored } = folder.lines(`records/${name}`).at(-1);
    expect(type).toBe("summary");
    expect((await folder.run(["report", `records/${name}`, "--json"])).json()).toMatchObject(
      corrected(stored),
    );
  },
);

test("the stored lock, votes, configuration, cases and flag tables open", async () => {
  const folder = storedProject();
  const { json } = await folder.run(["compare", "records/run-candidate.jsonl", "--cases", "cases", "--json"]);
  expect(json()).toMatchObject({
    thresholds: { latency_ratio: 3 },
    rescored: [],
    review: { votes: [{ id: "capital" }] },
  });
  expect(json().baselines[0].record).toMatch(/^incumbents/);
  expect(json().jobs.flatMap(({ drifted }) => drifted)).toEqual([]);
});

// docs/commands.md does the same for --help: `npm run generate` rewrites it, and CI fails when it is stale.
test("the public exports are as released", async () => {
  expect(Object.keys(library).sort()).toEqual([
    "InputError",
    "SetupError",
    "compare",
    "compareRuns",
    "openModel",
    "promote",
    "runCases",
  ]);
  const declarations = ["index", "api/library", "api/model"].map((name) =>
    readFileSync(join(ROOT, `dist/${name}.d.ts`), "utf8"),
  );
  await expect(declarations.join("\n")).toMatchFileSnapshot("../fixtures/exports.txt");
});

test("every command's help ends with an example", () => {
  const sections = [...readFileSync(join(ROOT, "docs/commands.md"), "utf8").matchAll(/```text\n(.*?)```/gs)];
  expect(sections.length).toBeGreaterThan(14);
  for (const [, help] of sections) expect(help).toMatch(/\nExamples?:\n( {2}.*\n)+$/);
});
