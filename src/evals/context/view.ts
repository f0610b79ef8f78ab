import { cautions, conclusion, entryList, section, table } from "../../report/blocks.js";
import {
  type Block,
  type Cell,
  type Entry,
  type Report,
  type Table,
  TEST_OUTCOMES,
  type Test,
  VERDICT_TONES,
} from "../../report/document.js";
import { recordFacts } from "../../report/identity.js";
import { answerText } from "../../report/turns.js";
import { duration, memory, NONE, orNone } from "../../report/units.js";
import { countOf, excerpt, withCommas } from "../../support/text.js";
import { type Cause, type ContextRecord, OWN_LENGTH } from "./record.js";
import { type ContextSummary, type JobLimit, summarizeContext } from "./summary.js";
import { contextCharts, resultOf } from "./view/charts.js";
import { contextSheets } from "./view/exports.js";

const CAUSE_TEXTS: Record<Cause, string> = {
  answers: "its answers go wrong",
  time: "it is too slow",
  memory: "it needs too much memory",
  window: "the window is full",
};
const FAILURES_IN_TEXT = 8;
const QUOTED_CHARACTERS = 300;

const figure = (amount: number | null): string => orNone(amount, withCommas);

export function contextReport(record: ContextRecord): Report {
  const summary = summarizeContext(record);
  const { jobs, filler } = summary;
  return {
    title: `swapgate context: ${summary.model}`,
    json: summary,
    blocks: [
      verdictOf(summary),
      ...caveats(summary, record),
      ...contextCharts(jobs),
      ...section("Lengths", [trialTable(jobs)]),
      ...failures(jobs, record),
      ...recordFacts(record, ["Filler", filler?.join(", ") ?? "built in"]),
    ],
    sheets: contextSheets(summary, record),
    tests: jobs.map(testOf),
  };
}

function verdictOf({ jobs, finished }: ContextSummary): Block {
  const usable = jobs.filter(({ verdict }) => verdict === "usable");
  const shortest = Math.min(...usable.map(({ usable_tokens }) => usable_tokens ?? 0));
  const isOpen = jobs.some(({ verdict }) => verdict === "undecided");
  const reasons = [
    ...jobs.map((limit) => `${limit.job}: ${sentenceOf(limit)}`),
    !finished && "This run is unfinished.",
  ];
  if (usable.length === 0) {
    const text = isOpen ? "No limit was found." : "No job is cleared even as its cases are written.";
    return conclusion(isOpen ? "unknown" : "bad", text, reasons);
  }
  const upTo = `with prompts of up to ${countOf(shortest, "token")}.`;
  if (usable.length === jobs.length)
    return conclusion("good", `Usable for ${jobs.length > 1 ? "every job" : jobs[0]?.job} ${upTo}`, reasons);
  const text = `Usable for ${usable.length} of ${jobs.length} jobs ${upTo}`;
  return conclusion(isOpen ? "unknown" : "caution", text, reasons);
}

function sentenceOf({ verdict, usable_tokens, failed_at_tokens, cause, reasons }: JobLimit): string {
  const why = reasons.map((reason) => reason.replace(/\.$/, "")).join("; ");
  if (verdict === "blocked") return `blocked as written, where ${CAUSE_TEXTS[cause ?? "answers"]} (${why}).`;
  const cleared = usable_tokens === null ? "" : `cleared at ${countOf(usable_tokens, "token")}`;
  if (verdict === "undecided") return `${cleared && `${cleared}, and then `}undecided (${why}).`;
  if (cause === null) return `${cleared}. Raise --max to try longer prompts.`;
  return `${cleared}; at ${figure(failed_at_tokens)} ${CAUSE_TEXTS[cause]} (${why}).`;
}

function caveats({ jobs, filler }: ContextSummary, { results }: ContextRecord): Block[] {
  const lengthened = results
    .filter((line) => line.kind === "case")
    .filter(({ filler_bytes }) => filler_bytes > 0);
  const builtIn = [
    ...new Set(lengthened.filter((line) => line.filler === "built-in").map(({ result }) => result.id)),
  ];
  return cautions([
    ...jobs.map(
      ({ job, unsteady_at }) =>
        unsteady_at.length > 0 &&
        `${job} failed once and was then cleared ${unsteady_at.map((target) => (target === OWN_LENGTH ? "as written" : `at ${figure(target)} tokens`)).join(", and ")}, so it is not steady there.`,
    ),
    builtIn.length > 0 &&
      (filler === null
        ? "The built-in filler has nothing to do with your cases, and is easier to ignore than real text. Give your own with --filler."
        : `${countOf(builtIn.length, "case")} had the built-in filler, because yours might hold the answer: ${excerpt(builtIn.join(", "), 120)}.`),
  ]);
}

function trialTable(jobs: JobLimit[]): Table {
  const rows = jobs.flatMap(({ job, trials }) =>
    trials.map((trial): Cell[] => {
      const { shortest_tokens: shortest, longest_tokens: longest } = trial;
      return [
        job,
        { tone: VERDICT_TONES[trial.verdict], text: resultOf(trial) },
        (trial.target === OWN_LENGTH ? "as written" : figure(trial.target)) +
          (trial.attempt > 1 ? ", again" : ""),
        shortest === longest ? figure(longest) : `${figure(shortest)}–${figure(longest)}`,
        figure(trial.window),
        trial.asked === 0 ? NONE : `${trial.passed}/${trial.asked}`,
        orNone(trial.median_ttft_ms, duration),
        orNone(trial.peak_memory_mb, memory),
      ];
    }),
  );
  return table(
    ["Job", "Result"],
    ["Length", "Counted", "Window", "Passed", "First token", "Peak memory"],
    rows,
  );
}

/** The cases of each job's confirmed failure. */
function failures(jobs: JobLimit[], { results }: ContextRecord): Block[] {
  const lines = results.filter((line) => line.kind === "case");
  const entries: Entry[] = jobs.flatMap(({ job, trials }) => {
    const { target, attempt } =
      trials.find(({ verdict, decisive }) => verdict === "blocked" && decisive) ?? {};
    return lines
      .filter(
        (line) =>
          line.job === job &&
          line.target === target &&
          line.attempt === attempt &&
          line.result.status === "fail",
      )
      .map(({ result, depth, filler_bytes }) => ({
        tone: "bad" as const,
        title:
          filler_bytes > 0
            ? `${result.id}, at ${figure(target ?? null)} tokens with its text at the ${depth}`
            : `${result.id}, as written`,
        lines: result.findings
          .filter(({ severity }) => severity === "fail")
          .map(({ explanation }) => explanation),
        quote: excerpt(answerText(result), QUOTED_CHARACTERS) || undefined,
      }));
  });
  return section("What failed", entryList(entries, FAILURES_IN_TEXT));
}

function testOf(limit: JobLimit): Test {
  const outcome = TEST_OUTCOMES[VERDICT_TONES[limit.verdict]];
  const message = sentenceOf(limit);
  return { suite: "context", name: limit.job, outcome, message, output: message };
}
