// Stored records are matched with today's cases by these hashes, so a released case must keep them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { promptHash } from "../../../src/cases/hashes.js";
import { readConfig } from "../../../src/config/config.js";
import { openProject } from "../../../src/config/project.js";
import { ROOT } from "../../support/needs.js";

test("the released cases keep their prompt and check hashes", async () => {
  const stored = join(ROOT, "test/fixtures/format-1");
  const projects = [
    await openProject({ cases: [join(ROOT, "suites/starter")] }, {}),
    await openProject({ cases: [join(stored, "cases")] }, readConfig(join(stored, "swapgate.yaml"))),
  ];
  const lines = projects.flatMap(({ suite, checker }) =>
    suite.cases.map((each) => `${each.id} ${promptHash(each)} ${checker.hashOf(each)}\n`),
  );
  await expect(lines.join("")).toMatchFileSnapshot("../../fixtures/case-hashes.txt");
});
