import {
  chart,
  conclusion,
  entryList,
  type Fact,
  facts,
  paragraphs,
  section,
  table,
} from "../../../report/blocks.js";
import {
  type Block,
  type Report,
  type Sheet,
  type Table,
  TEST_OUTCOMES,
  type Tone,
  VERDICT_TONES,
} from "../../../report/document.js";
import { identityFacts } from "../../../report/identity.js";
import { intervalChart, intervalText, pText, roughly, valueText } from "../../../report/metrics.js";
import { points } from "../../../report/units.js";
import type { SwapVerdict } from "../../../stats/verdict.js";
import { countOf, excerpt } from "../../../support/text.js";
import { isRate } from "../../../tasks/metrics.js";
import type { BenchComparison, MetricComparison, TaskComparison } from "../compare.js";
import type { BenchRecord } from "../record.js";

const FLIPS_SHOWN = 3;
/** A page with thousands of changed items would not be read, and the record has them all. */
const FLIPS_LISTED = 100;

export function benchComparisonReport(
  comparison: BenchComparison,
  baseline: BenchRecord,
  candidate: BenchRecord,
): Report {
  const { verdict, jobs, unpaired_tasks } = comparison;
  const headlines: Record<SwapVerdict, string> = {
    swap: `Swap: ${comparison.candidate} is at least as good on these tasks`,
    keep: `Keep ${comparison.baseline}`,
    undecided: "Undecided",
  };
  const reasons = [
    ...jobs.flatMap((job) =>
      [sentence(job, comparison), ...job.reasons].map((line) => `${job.job}: ${line}`),
    ),
    ...unpaired_tasks.map((task) => `${task}: Not compared, as the runs share no item and metric of it.`),
  ];
  return {
    title: `${comparison.candidate} against ${comparison.baseline}`,
    json: comparison,
    blocks: [
      conclusion(VERDICT_TONES[verdict], headlines[verdict], reasons),
      differenceTable(
        "Task",
        jobs.flatMap(({ job, n, metrics }) =>
          Object.entries(metrics).map(([name, sides]) => row(job, n, name, sides)),
        ),
      ),
      ...jobs.flatMap((job) => [...subjectBlocks(job), ...flipBlocks(job, baseline, candidate)]),
      ...section(
        "How it was measured",
        facts([sideFacts("Baseline", baseline), sideFacts("Candidate", candidate)]),
      ),
    ],
    sheets: [differenceSheet(jobs)],
    tests: jobs.map((job) => ({
      suite: "compare",
      name: job.job,
      outcome: TEST_OUTCOMES[VERDICT_TONES[job.verdict]],
      message: sentence(job, comparison),
    })),
  };
}

/** Gives the record's path and the digest too, since two files of one model often share a name. */
function sideFacts(side: string, { path, header }: BenchRecord): Fact {
  const { method, source } = header.scoring;
  return [side, `${path}: ${Object.fromEntries(identityFacts(header)).Model}; scoring ${method} (${source})`];
}

function sentence(job: TaskComparison, { margin, until_decided }: BenchComparison): string {
  const { difference, n, items_saved, items_to_settle, p_holm } = job;
  const finding = {
    better: "The candidate is better",
    worse: "The candidate is worse",
    equivalent: `Any difference is within ${(margin * 100).toFixed(1)} points`,
    none: "No difference is shown",
  }[difference ?? "none"];
  const chance =
    p_holm === null ? "" : ` (adjusted p ${pText(p_holm)}: how often chance alone gives such a gap)`;
  const evidence = `${finding} on ${countOf(n, "item")}${chance}.`;
  if (until_decided && difference) {
    return `${evidence} Stopping saved ${countOf(items_saved, "item")}, and the interval allows for it.`;
  }
  if (difference || items_to_settle === null) return evidence;
  return `${evidence} About ${countOf(roughly(items_to_settle), "item")} would settle a gap of this size.`;
}

function differenceTable(title: string, rows: string[][]): Table {
  return table([title, "Metric"], ["Items", "Baseline", "Candidate", "Change", "95% interval"], rows);
}

function row(
  label: string,
  n: number,
  name: string,
  { baseline, candidate, delta }: MetricComparison,
): string[] {
  const format = isRate(name) ? points : undefined;
  const sides = [baseline, candidate].map((side) => valueText(name, side));
  return [
    label,
    name,
    String(n),
    ...sides,
    valueText(name, delta, format),
    intervalText(name, delta, format),
  ];
}

function subjectBlocks({ job, metric, subjects }: TaskComparison): Block[] {
  if (subjects.length < 2) return [];
  const changes = subjects.map(({ subject, delta }) => ({ label: subject, ...delta }));
  const rows = subjects.map((sides) => row(sides.subject, sides.n, metric, sides));
  const spec = isRate(metric)
    ? intervalChart(changes, "Change in points, with its 95% interval", "points")
    : intervalChart(changes, "Change, with its 95% interval", "plain");
  return section(`${job} by subject`, [
    ...paragraphs(["Exploratory: among many subjects, some differ by chance."]),
    differenceTable("Subject", rows),
    chart(`${job}-subjects`, `${job}: change in ${metric} by subject`, spec),
  ]);
}

function flipBlocks(
  { job, regressed, fixed }: TaskComparison,
  baseline: BenchRecord,
  candidate: BenchRecord,
): Block[] {
  const [before, after] = [baseline, candidate].map(
    ({ results }) => new Map(results.map((result) => [result.id, result])),
  );
  function listed(ids: string[], word: string, tone: Tone): Block[] {
    const entries = ids.slice(0, FLIPS_LISTED).map((id) => {
      const [was, is] = [before?.get(id), after?.get(id)];
      const answers = { Right: is?.expected, Baseline: was?.prediction, Candidate: is?.prediction };
      const lines = Object.entries(answers).map(
        ([side, text]) => `${side}: ${excerpt(text ?? "no answer", 200)}`,
      );
      const whole = {
        question: is?.question ?? "",
        answers: [
          { label: "Baseline", text: was?.output ?? was?.prediction ?? "" },
          { label: "Candidate", text: is?.output ?? is?.prediction ?? "" },
        ],
      };
      return { tone, title: `${id}: ${excerpt(whole.question, 300)}`, lines, whole };
    });
    const part = ids.length > FLIPS_LISTED ? ` (the first ${FLIPS_LISTED}; --json has every id)` : "";
    return section(`${job}: ${countOf(ids.length, "item")} ${word}${part}`, entryList(entries, FLIPS_SHOWN));
  }
  return [...listed(regressed, "regressed", "bad"), ...listed(fixed, "fixed", "good")];
}

function differenceSheet(jobs: TaskComparison[]): Sheet {
  const figures = ({ baseline, candidate, delta, p_value }: MetricComparison): (number | null)[] => [
    baseline.value,
    candidate.value,
    delta.value,
    delta.low,
    delta.high,
    p_value,
  ];
  return {
    name: "differences",
    columns: ["task", "subject", "metric", "n", "baseline", "candidate", "delta", "low", "high", "p_value"],
    rows: jobs.flatMap(({ job, n, metric, metrics, subjects }) => [
      ...Object.entries(metrics).map(([name, sides]) => [job, null, name, n, ...figures(sides)]),
      ...subjects.map((sides) => [job, sides.subject, metric, sides.n, ...figures(sides)]),
    ]),
  };
}
