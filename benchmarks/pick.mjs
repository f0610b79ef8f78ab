// Sets pick against running every case on every model: its picks, its requests and its memory estimates.
// Usage: node benchmarks/pick.mjs MODEL... [-- OPTIONS FOR BOTH COMMANDS]
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { estimateMemory, readMetadata } from "../dist/models/memory-estimate.js";
import { DEFAULT_SETTINGS } from "../dist/models/settings.js";
import { SWAPGATE, work } from "./support/gate.mjs";

const args = process.argv.slice(2);
const end = args.includes("--") ? args.indexOf("--") : args.length;
const [models, options] = [args.slice(0, end), args.slice(end + 1)];

const CAPITALS = {
  France: "Paris",
  Japan: "Tokyo",
  Italy: "Rome",
  Egypt: "Cairo",
  Spain: "Madrid",
  Canada: "Ottawa",
  Peru: "Lima",
  Kenya: "Nairobi",
  Norway: "Oslo",
  Australia: "Canberra",
};
const OPPOSITES = {
  hot: "cold",
  tall: "short",
  fast: "slow",
  wet: "dry",
  early: "late",
  strong: "weak",
  open: "clos",
  empty: "full",
  rich: "poor",
  win: "los",
};
const SUMS = Array.from({ length: 10 }, (_, n) => [3 + 7 * n, 4 + 5 * n]);
const cases = [
  ...Object.entries(CAPITALS).map(([country, city]) => ({
    job: "capitals",
    prompt: `What is the capital of ${country}? Answer in one sentence.`,
    must_include: city,
  })),
  ...Object.entries(OPPOSITES).map(([word, stem]) => ({
    job: "opposites",
    prompt: `What is the opposite of "${word}"? Answer in one sentence.`,
    must_match: `(?i)${stem}`,
  })),
  ...SUMS.map(([a, b]) => ({ job: "sums", prompt: `What is ${a} + ${b}?`, must_match: `\\b${a + b}\\b` })),
].map((each, index) => ({
  id: `${each.job}-${index % 10}`,
  critical: index % 10 === 0,
  severity: { truncated: "warn" },
  ...each,
}));
writeFileSync(join(work, "cases.json"), JSON.stringify(cases));

/** @param {string} name @param {string[]} command @returns {object} Its JSON, from a folder with no stored run. */
function swapgate(name, command) {
  const cwd = join(work, name);
  mkdirSync(cwd);
  const shared = ["--cases", join(work, "cases.json"), "--max-tokens", "16", ...options, "--json"];
  const { stdout, stderr } = spawnSync(process.execPath, [SWAPGATE, ...command, ...shared], {
    cwd,
    encoding: "utf8",
  });
  const json = JSON.parse(stdout);
  if (json.error) throw new Error(stderr);
  return { ...json, header: JSON.parse(readFileSync(join(cwd, json.record), "utf8").split("\n", 1)[0]) };
}

const picked = swapgate("pick", ["pick", ...models]);
const rows = [];
for (const [index, { model, size_bytes, estimate_mb }] of picked.models.entries()) {
  const { usable_for, jobs, peak_memory_mb, header } = swapgate(`run-${index}`, ["run", "--model", model]);
  // pick makes no estimate for a model whose turn never comes, and only a file's header can be read here.
  const metadata = header.server.host === null ? await readMetadata(model) : null;
  const own =
    metadata &&
    estimateMemory(size_bytes, metadata, header.settings.context ?? DEFAULT_SETTINGS.context).likelyMb;
  const passing = jobs.map((job) => job.passing).join(" ");
  rows.push({
    model,
    usable_for,
    passing,
    weights_mb: Math.round(size_bytes / 2 ** 20),
    estimate_mb: estimate_mb ?? own,
    peak_memory_mb,
  });
}
console.table(
  rows.map((row) => ({ ...row, model: row.model.replace(/^.*\//, ""), usable_for: row.usable_for.join() })),
);

const firstFor = (jobs) =>
  rows.find(({ usable_for }) => jobs.every((job) => usable_for.includes(job)))?.model ?? null;
const answers = [
  ...picked.jobs.map(({ job, pick }) => ({ job, pick, everything: firstFor([job]) })),
  { job: "all", pick: picked.all_jobs, everything: firstFor(picked.jobs.map(({ job }) => job)) },
];
console.table(answers);
const requests = picked.jobs
  .flatMap(({ candidates }) => candidates)
  .reduce((sum, { cases_run }) => sum + cases_run, 0);
const all = cases.length * rows.length;
console.log(
  `pick asked ${requests} cases, ${Math.round((100 * requests) / all)}% of the ${all} of running everything.`,
);
if (answers.some(({ pick, everything }) => pick !== everything)) process.exitCode = 1;
