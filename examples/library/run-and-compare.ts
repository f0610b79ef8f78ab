// Runs two models with a check of our own, then compares them. Usage: node run-and-compare.js BASELINE CANDIDATE
import { type CustomCheck, compareRuns, type RunSummary, runCases } from "swapgate";

const cronFields: CustomCheck = ({ answer, options }) => {
  const found = answer.split(/\s+/).length;
  return found === options || `A schedule has ${options} fields, not ${found}.`;
};
const checks = { cron_fields: cronFields };

async function run(model: string | undefined): Promise<RunSummary> {
  if (model === undefined) throw new Error("Name two models.");
  const summary = await runCases({ model, cases: ["cron.jsonl"], checks });
  console.log(`${summary.model}: ${summary.passed} passed, ${summary.failed} failed`);
  return summary;
}

const baseline = await run(process.argv[2]);
const candidate = await run(process.argv[3]);
const { verdict, jobs } = await compareRuns(baseline.record, candidate.record, { checks });

for (const { job, reasons } of jobs) console.log(`${job}: ${reasons.join(" ")}`);
console.log(`verdict: ${verdict}`);
