import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openProject } from "../../../src/config/project.js";
import { judgeExample } from "../../../src/evals/gate/examples.js";
import { describeWith, ROOT } from "../../support/needs.js";

const { cases: answers } = JSON.parse(readFileSync(join(ROOT, "test/fixtures/starter-answers.json"), "utf8"));

// The wrong commands hold invented flags, which only the GNU programs' own help can reveal.
describeWith(["linux", "rsync"], "the starter suite on answers written without sight of its checks", () => {
  test("passes every correct one and fails every wrong one", async () => {
    const { suite, checker } = await openProject({ cases: [join(ROOT, "suites/starter")] }, {});
    expect(answers.map(({ id }) => id)).toEqual(suite.cases.map(({ id }) => id));
    for (const [index, { correct, wrong }] of answers.entries()) {
      for (const answer of [...correct, ...wrong]) {
        const { status } = await judgeExample(checker, suite.cases[index], answer);
        expect(status === "fail", answer).toBe(wrong.includes(answer));
      }
    }
  });
});
