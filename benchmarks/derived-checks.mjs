// How many right answers fail the checks that import derives from another. Usage: node benchmarks/derived-checks.mjs REPORT.csv
// The report is reports/assist-mini/2026.2.3/report.csv of allenporter/home-assistant-datasets.
import { readFileSync } from "node:fs";
import { work } from "./support/gate.mjs";
import { homeAssistantTrial } from "./support/home-assistant.mjs";

const { answers, pairs, failed } = await homeAssistantTrial(readFileSync(process.argv[2], "utf8"), work);
console.log(`${answers} right answers, ${pairs} ordered pairs within a task`);
for (const [checks, count] of Object.entries(failed))
  console.log(`The ${checks} checks fail ${((100 * count) / pairs).toFixed(1)}%`);
