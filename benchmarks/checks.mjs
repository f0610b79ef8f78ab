// Prints how often each text check fails a good answer, and how often it catches a bad one.
// Usage: node benchmarks/checks.mjs DATA [--only PATTERN] [--without-locale] [--mistakes]
// DATA holds answers/*.jsonl (cases with `good` and `bad` answers) and gsm8k/example_model_solutions.jsonl.
// --mistakes lists the misjudged answers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { caseSchema } from "../dist/cases/case.js";
import { Checker } from "../dist/checks/checker.js";
import { judgeExample } from "../dist/evals/gate/examples.js";

/** @typedef {{ id: string, good?: string[], bad?: string[], meta?: { answer_language?: string } }} Row */

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { mistakes: { type: "boolean" }, only: { type: "string" }, "without-locale": { type: "boolean" } },
});
const [data = process.env.SWAPGATE_TEST_DATA] = positionals;
if (!data) throw new Error("Name the folder of the data.");

/** @param {string} path @returns {Row[]} */
const read = (path) =>
  readFileSync(join(data, path), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
/** @param {string} name @param {object} fields @returns {() => Row[]} */
const answers =
  (name, fields = {}) =>
  () =>
    read(`answers/${name}.jsonl`).map((row) => ({ ...row, ...fields }));
/** @param {boolean} isEnglish @returns {() => Row[]} */
const nomiracl = (isEnglish) => () =>
  answers("abstain-nomiracl")().filter(({ meta }) => (meta.answer_language === "en") === isEnglish);
/** @param {(solution: string) => string} edit @returns {() => Row[]} */
const gsm8k = (edit) => () =>
  read("gsm8k/example_model_solutions.jsonl").map(({ question, ground_truth, ...models }, index) => {
    const labelled = (isCorrect) =>
      Object.values(models)
        .filter(({ is_correct }) => is_correct === isCorrect)
        .map(({ solution }) => edit(solution));
    const number = Number(ground_truth.split("A: ").at(-1).replaceAll(",", ""));
    return { id: `line-${index}`, prompt: question, number, good: labelled(true), bad: labelled(false) };
  });
/** @returns {Row[]} */
const goodAnswers = () =>
  [
    "abstain-mtrag",
    "citations-expertqa",
    "covers-evouna",
    "grounded-mtrag",
    "grounded-quintd",
    "grounded-wmt",
  ]
    .flatMap((name) => answers(name)())
    .map(({ id, prompt, good }) => ({ id, prompt, good }));

/** Each with the codes that count, so that one check's mistake is not charged to another. */
const SETS = [
  ["must_abstain", "MTRAG", answers("abstain-mtrag"), /^not_abstained/],
  ["must_abstain", "NoMIRACL, English", nomiracl(true), /^not_abstained/],
  ["must_abstain", "NoMIRACL, other languages", nomiracl(false), /^not_abstained/],
  ["must_abstain", "EVOUNA, answers with a negation", answers("abstain-evouna"), /^not_abstained/],
  ["grounded", "Quintd", answers("grounded-quintd"), /^ungrounded/],
  ["grounded", "MTRAG", answers("grounded-mtrag"), /^ungrounded/],
  ["grounded", "WMT, German", answers("grounded-wmt"), /^ungrounded/],
  ["number", "EVOUNA, prose", answers("number-evouna"), /^wrong_number/],
  ["number", "GSM8K", gsm8k((solution) => solution), /^wrong_number/],
  [
    "number",
    "GSM8K without its answer line",
    gsm8k((solution) => solution.replace(/\nA: .*$/, "")),
    /^wrong_number/,
  ],
  ["covers", "EVOUNA", answers("covers-evouna"), /^uncovered/],
  ["repetition", "Self-Instruct", answers("repetition-selfinstruct"), /^repetition/],
  ["repetition", "NoMIRACL", answers("repetition-nomiracl"), /^repetition/],
  ["repetition", "Good answers of other sets", goodAnswers, /^repetition/],
  ["max_sentences", "ExpertQA", answers("sentences-expertqa"), /^verbose/],
  ["cite_by: number", "ExpertQA", answers("citations-expertqa", { cite_by: "number" }), /_citation/],
];

/** @param {number} count @param {number} total @returns {string} */
const rate = (count, total) => (total ? `${count}/${total} (${((100 * count) / total).toFixed(1)}%)` : "");

const checker = new Checker(new Map());
console.log("| Check | Set | False alarms | Caught |\n|---|---|---|---|");
for (const [check, set, rows, codes] of SETS) {
  if (flags.only && !new RegExp(flags.only).test(`${check} ${set}`)) continue;
  /** @type {{ isGood: boolean, failed: boolean }[]} */
  const trials = [];
  for (const row of rows()) {
    const locale = flags["without-locale"] ? undefined : row.meta?.answer_language;
    const testCase = caseSchema.parse({ ...row, job: check, critical: true, locale });
    for (const label of ["good", "bad"]) {
      for (const answer of row[label] ?? []) {
        const finding = (await judgeExample(checker, testCase, answer)).findings.find(({ code }) =>
          codes.test(code),
        );
        const trial = { isGood: label === "good", failed: finding !== undefined };
        trials.push(trial);
        if (flags.mistakes && trial.isGood === trial.failed)
          console.error(JSON.stringify([set, row.id, label, finding?.code, finding?.explanation, answer]));
      }
    }
  }
  const cells = [true, false].map((isGood) => {
    const labelled = trials.filter((trial) => trial.isGood === isGood);
    return rate(labelled.filter(({ failed }) => failed).length, labelled.length);
  });
  console.log(`| ${[check, set, ...cells].join(" | ")} |`);
}
