// Times `history` over 100 and 1,000 records, and takes its peak memory.
//   node benchmarks/history.mjs [--records 1000] [--cases 90] [--rounds 3]
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { median } from "../dist/stats/percentile.js";
import { SWAPGATE, work } from "./support/gate.mjs";

const SAMPLE = join(import.meta.dirname, "../test/fixtures/format-1/records/run-baseline.jsonl");
const JOBS = ["extraction", "summaries", "commands"];
const MODELS = ["small", "medium", "large"];
const TEXT = "The backup finished in the night and the disk has room for another week. ".repeat(8);
const DAY_MS = 86_400_000;
/** Loaded before the command, to report from within its process. */
const USAGE = `data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))`;

const { values: options } = parseArgs({
  options: {
    records: { type: "string", default: "1000" },
    cases: { type: "string", default: "90" },
    rounds: { type: "string", default: "3" },
  },
});
const [header, result] = readFileSync(SAMPLE, "utf8")
  .split("\n", 2)
  .map((line) => JSON.parse(line));

/** Nightly runs of three models, whose server is upgraded now and then. @param {number} index @returns {string} */
function recordOf(index) {
  const night = Math.floor(index / MODELS.length);
  const upgrades = Math.floor(night / 30);
  const results = Array.from({ length: Number(options.cases) }, (_, place) => {
    const named = { id: `case-${place}`, job: JOBS[place % JOBS.length] };
    const status = (place + upgrades) % 17 === 0 ? "fail" : "pass";
    const times = {
      attempt: 1,
      elapsed_ms: 400 * (1 + (index % MODELS.length)) + ((index * 37 + place) % 90),
    };
    return {
      ...result,
      ...named,
      ...times,
      status,
      output: TEXT.slice(0, 290),
      case: { ...result.case, ...named, prompt: TEXT },
    };
  });
  const first = {
    ...header,
    started_at: new Date(Date.UTC(2025, 0, 1) + night * DAY_MS + index).toISOString(),
    model: { ...header.model, name: MODELS[index % MODELS.length] },
    server: { ...header.server, version: `0.${24 + upgrades}.0` },
    repeat: 1,
    jobs: JOBS.map((job) => ({
      job,
      cases: results.filter((each) => each.job === job).length,
      min_pass_rate: 0.8,
    })),
  };
  return [first, ...results, { type: "summary" }].map((line) => `${JSON.stringify(line)}\n`).join("");
}

/** @param {string} folder @param {string} out @returns {{ seconds: number, cpu: number, megabytes: number }} */
function measure(folder, out) {
  const rounds = Array.from({ length: Number(options.rounds) }, () => {
    const start = performance.now();
    const args = ["--import", USAGE, SWAPGATE, "history", "--out", out];
    const usage = JSON.parse(execFileSync(process.execPath, args, { cwd: folder, stdio: "pipe" }));
    return { seconds: (performance.now() - start) / 1000, ...usage };
  });
  return {
    seconds: median(rounds.map(({ seconds }) => seconds)),
    cpu: median(rounds.map(({ userCPUTime, systemCPUTime }) => (userCPUTime + systemCPUTime) / 1e6)),
    megabytes: Math.max(...rounds.map(({ maxRSS }) => maxRSS / 1024)),
  };
}

const sizes = [Number(options.records) / 10, Number(options.records)];
for (const size of sizes) {
  mkdirSync(join(work, `${size}/runs`), { recursive: true });
  for (let index = 0; index < size; index += 1)
    writeFileSync(join(work, `${size}/runs/${index}.jsonl`), recordOf(index));
}
for (const out of ["history.txt", "history.html"]) {
  const figures = sizes.map((size) => measure(join(work, String(size)), out));
  for (const [index, { seconds, cpu, megabytes }] of figures.entries()) {
    const time = `${seconds.toFixed(2)} s (${cpu.toFixed(2)} s of CPU)`;
    console.log(
      `${out}, ${sizes[index]} records of ${options.cases} cases: ${time}, ${megabytes.toFixed(0)} MB`,
    );
  }
  console.log(
    `${out}: ten times the records take ${(figures[1].seconds / figures[0].seconds).toFixed(1)} times as long`,
  );
}
