import { expect, test } from "vitest";
import { Checker } from "../../src/checks/checker.js";
import { judgeExample } from "../../src/evals/gate/examples.js";

const checker = new Checker(new Map());

export const judge = (fields, answer) =>
  judgeExample(checker, { id: "x", job: "j", critical: true, prompt: "?", ...fields }, answer);

/** Good answers get no finding. Bad ones get this code, and no other. All examples are model-labelled. */
export function examples(name, code, fields, { good = [], bad = [] }) {
  test(name, async () => {
    const misjudged = [];
    for (const answer of [...good, ...bad]) {
      const { findings } = await judge(fields, answer);
      const codes = [...new Set(findings.map((finding) => finding.code.split(":")[0]))].join();
      if (codes !== (good.includes(answer) ? "" : code))
        misjudged.push(
          `${answer.slice(0, 200)} => ${findings.map((each) => `${each.code} ${each.explanation}`).join() || "passes"}`,
        );
    }
    expect(misjudged).toEqual([]);
  });
}
