// Imports each right answer of a Home Assistant report as a case, and tries the task's other right answers on it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { parse } from "yaml";
import { importCases } from "../../dist/capture/import.js";
import { isPassing } from "../../dist/checks/status.js";
import { openProject } from "../../dist/config/project.js";
import { judgeExample } from "../../dist/evals/gate/examples.js";
import { groupBy } from "../../dist/support/collections.js";

/** The report has a task's first call, as a Python literal, and no tool schemas. @param {string} csv */
function rightAnswers(csv) {
  const { data } = Papa.parse(csv, { header: true, skipEmptyLines: true });
  return data
    .filter(({ label }) => label === "Good")
    .map((row, index) => {
      const { tool_name: name, tool_args } = parse(row.tool_call);
      return {
        index,
        task: row.task_id.replace(/-\d+$/, ""),
        text: row.text,
        call: { name, arguments: tool_args },
      };
    });
}

/**
 * @param {string} csv @param {string} folder A scratch folder.
 * @returns {Promise<{ answers: number, pairs: number, failed: { derived: number, suggested: number } }>}
 */
export async function homeAssistantTrial(csv, folder) {
  const answers = rightAnswers(csv);
  const tools = [...new Set(answers.map(({ call }) => call.name))].map((name) => ({ name }));
  // Equal answers give equal checks, so each is imported and tried once, and counted as often as it came.
  const kinds = [...groupBy(answers, ({ task, call }) => JSON.stringify([task, call])).values()].map(
    (same) => ({ ...same[0], count: same.length }),
  );
  // The number keeps the requests apart, so that each case sees one answer only.
  const promptOf = ({ text, index }) => `${text} (${index})`;
  const lines = kinds.map((kind) =>
    JSON.stringify({
      tools,
      messages: [
        { role: "user", content: promptOf(kind) },
        { role: "assistant", tool_calls: [kind.call] },
      ],
    }),
  );
  const [log, out] = [join(folder, "log.jsonl"), join(folder, "cases.yaml")];
  writeFileSync(log, lines.join("\n"));
  await importCases([log], { out, perJob: Number.POSITIVE_INFINITY });
  const { suite, checker } = await openProject({ cases: [out] }, {});

  const trial = { answers: answers.length, pairs: 0, failed: { derived: 0, suggested: 0 } };
  for (const kind of kinds) {
    const derived = suite.cases.find(({ prompt }) => prompt === promptOf(kind));
    for (const other of kinds.filter(({ task }) => task === kind.task)) {
      const pairs = kind.count * (other.count - (other === kind ? 1 : 0));
      trial.pairs += pairs;
      for (const [name, testCase] of Object.entries({
        derived,
        suggested: { ...derived, ...derived.suggested },
      })) {
        const { status } = await judgeExample(checker, testCase, { calls: [other.call] });
        if (!isPassing(status)) trial.failed[name] += pairs;
      }
    }
  }
  return trial;
}
