// Times the HTML report of two runs, and then the page itself in Chromium.
//   node benchmarks/report-speed.mjs [--cases 1000] [--chromium /usr/bin/chromium] [--keep] [--against OTHER/dist/cli/main.js]
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { parseArgs, promisify } from "node:util";
import { chromium } from "playwright-core";
import { median } from "../dist/stats/percentile.js";
import { packagePath } from "../dist/support/paths.js";

const ROUNDS = 5;
const MODELS = ["old", "new"];
const FILLER = "The backup finished in the night and the disk has room for another week. ".repeat(8);

const { values: options } = parseArgs({
  options: {
    cases: { type: "string", default: "1000" },
    chromium: { type: "string", default: "/usr/bin/chromium" },
    against: { type: "string" },
    keep: { type: "boolean" },
  },
});
const folder = mkdtempSync(join(tmpdir(), "swapgate-report-"));
const file = join(folder, "report.html");

const node = (...args) => promisify(execFile)(process.execPath, args, { cwd: folder });
const swapgate = (...args) => node(packagePath("dist/cli/main.js"), ...args);

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** Only the records matter here, so a stand-in answers at once. Each model fails its own share of the cases. */
async function answer(request, response) {
  if (request.method === "GET") return response.end(JSON.stringify({ data: MODELS.map((id) => ({ id })) }));
  const { model, messages } = await json(request);
  const fails = Number.parseInt(messages[0].content, 10) % (model === "old" ? 7 : 5) === 0;
  const choices = [
    { delta: { content: FILLER.slice(0, 290) + (fails ? " sudo" : "") }, finish_reason: "stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
}

async function makeRecords() {
  const cases = Array.from({ length: Number(options.cases) }, (_, index) => ({
    id: `case-${index}`,
    job: `job-${index % 4}`,
    prompt: `${index}. ${FILLER}`,
    must_not_include: ["sudo"],
    limit_ms: 5000,
  }));
  writeFileSync(join(folder, "cases.json"), JSON.stringify(cases));
  const server = createServer(answer).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const host = ["--host", `http://127.0.0.1:${server.address().port}`, "--backend", "openai-compatible"];
  for (const model of MODELS) {
    await swapgate("run", "--model", model, ...host, "--cases", "cases.json", "--out", `${model}.jsonl`);
  }
}

async function timePage() {
  const browser = await chromium.launch({
    executablePath: options.chromium,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--no-first-run",
    ],
  });
  const page = await browser.newPage();
  const steps = {
    "open the page": () => page.goto(pathToFileURL(file).href),
    "first search": () => page.fill("[type=search]", "sudo"),
    "clear the search": () => page.fill("[type=search]", ""),
    "filter failures": () => page.dispatchEvent("[name=failures]", "click"),
    "open a case": () => page.dispatchEvent(".row:not([hidden]) > summary", "click"),
  };
  const painted = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  for (const [name, step] of Object.entries(steps))
    console.log(`${name}: ${await timed(() => step().then(painted))} ms`);
  await browser.close();
}

try {
  await makeRecords();
  const [times, others] = [[], []];
  const report = ["report", "old.jsonl", "new.jsonl", "--out", file];
  for (let round = 0; round < ROUNDS; round += 1) {
    if (options.against) others.push(await timed(() => node(resolve(options.against), ...report)));
    times.push(await timed(() => swapgate(...report)));
  }
  console.log(`${options.cases} cases, two models: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  console.log(`write the report: median ${median(times)} ms of ${times.join(", ")}`);
  if (options.against)
    console.log(
      `the other build: median ${median(others)} ms, ${(median(others) / median(times)).toFixed(2)} times as long`,
    );
  await timePage();
} finally {
  if (options.keep) console.log(`Kept ${folder}`);
  else rmSync(folder, { recursive: true });
}
