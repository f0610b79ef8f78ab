import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { summarizeCell } from "../../src/evals/load/cell-summary.js";
import { overlapOf } from "../../src/evals/load/overlap.js";
import { poissonArrivals } from "../../src/evals/load/plan.js";
import { summarizeLoad } from "../../src/evals/load/summary.js";
import { watchClient } from "../../src/evals/load/traffic.js";
import { project } from "../support/cli.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

const ONE_SCENARIO = ["--prompt", "short", "--with-stop", "off", "--cache", "cold"];
const TEXT = "one two three four five six";

/** A server that writes at most `slots` replies at a time, and keeps the others waiting. */
function serverWithSlots(slots) {
  const lanes = Array.from({ length: slots }, () => Promise.resolve());
  const stream = async (response, pieces) => {
    for (const piece of pieces) response.write(await sleep(30, piece));
    response.end();
  };
  const send = (response, pieces) => lanes.push(lanes.shift().then(() => stream(response, pieces)));
  return standInServer({ reply: () => ({ text: TEXT, send }) });
}

const load = (folder, server, ...args) => folder.run(["load", ...server.args, "--out", "r.jsonl", ...args]);
const resultsIn = (folder) => folder.lines("r.jsonl").filter(({ type }) => type === "result");

/** The summary as it would be with a core to spare, since a level that strained the client gives no advice. */
async function unstrained(server, ...args) {
  const folder = project();
  await load(folder, server, ...ONE_SCENARIO, ...args);
  const [header, ...results] = folder.lines("r.jsonl").slice(0, -1);
  for (const { cell_end = {} } of results) Object.assign(cell_end, { client_lag_ms: 0, client_busy: 0 });
  return summarizeLoad({ header, results, finished: true });
}

describe("swapgate load", () => {
  test("runs 24 cells, keeps cold prompts apart, and exports every file", async () => {
    const server = await standInServer({ reply: () => TEXT });
    const folder = project();
    const { code, stderr, json } = await load(folder, server, "--requests", "4", "--json", "--export", "out");
    expect(code).toBe(0);
    expect(stderr).toMatch(/24 cells of 4 requests: estimated at \d+ second/);
    expect(json().cells).toHaveLength(24);
    expect(json().cells[0]).toMatchObject({
      concurrency: 1,
      prompt: "short",
      stop: false,
      cache: "cold",
      n: 4,
      errors: 0,
      too_few_for: ["p95", "p99"],
      within_limits: null,
      output_tokens_max: 7,
    });

    const measured = server.requests.filter(({ body }) => body?.messages && body.options.num_predict === 64);
    const prefixes = measured.map(({ body }) => body.messages[0].content.slice(0, 10));
    // One for each cold request and each of the two trials, and one that all warm requests share.
    expect(new Set(prefixes).size).toBe(48 + 2 + 1);
    expect(measured.filter(({ body }) => body.options.stop?.includes("."))).toHaveLength(48);

    expect(readdirSync(folder.path("out"))).toEqual(
      expect.arrayContaining([
        "report.html",
        "latency.svg",
        "ttft.svg",
        "throughput.svg",
        "cold-warm.svg",
        "timeline.svg",
      ]),
    );
    expect(folder.read("out/metrics.csv").trim().split("\n")).toHaveLength(1 + 96);
    expect(folder.read("out/summary.csv").trim().split("\n")).toHaveLength(1 + 24);
    expect((await folder.run(["report", "r.jsonl", "--format", "json"])).json()).toEqual(json());
  });

  test.each([
    [1, "queues", "OLLAMA_NUM_PARALLEL=4"],
    [2, "parallel", "OLLAMA_NUM_PARALLEL=4"],
    [4, "parallel", null],
  ])("sees %i slot(s) as %s", async (slots, behaviour, advice) => {
    const server = await serverWithSlots(slots);
    const summary = await unstrained(server, "--concurrency", "4");
    expect(summary).toMatchObject({ behaviour, most_streaming: slots, most_in_flight: 4 });
    expect(summary.advice).toEqual(advice && expect.stringContaining(advice));
  });

  test("says that a server which turns requests away lacks slots", async () => {
    let isBusy = false;
    async function send(response, pieces) {
      if (isBusy) return response.writeHead(429).end();
      isBusy = true;
      for (const piece of pieces) response.write(await sleep(30, piece));
      isBusy = false;
      response.end();
    }
    const server = await standInServer({ reply: () => ({ text: TEXT, send }) });
    expect(await unstrained(server, "--concurrency", "3")).toMatchObject({
      behaviour: "refuses",
      advice: expect.stringContaining("OLLAMA_NUM_PARALLEL=3"),
    });
  });

  test("does not vouch for a rate at which the server fell behind", async () => {
    const args = ["--rate", "100", "--requests", "6", "--max-ttft", "60000"];
    expect(await unstrained(await serverWithSlots(1), ...args)).toMatchObject({
      cells: [{ within_limits: 1, level_held: false }],
      highest_within_limits: null,
      advice: expect.stringContaining("OLLAMA_NUM_PARALLEL=2 "),
    });
  });

  test("counts refusals and timeouts, retries none, and finds the highest level within the limits", async () => {
    const refuse = (response) => response.writeHead(503).end('{"error":"server busy"}');
    // The trial is request 1, and the first cell 2 to 5.
    const faults = { 6: { send: refuse }, 7: { send: () => {} } };
    const server = await standInServer({ reply: ({ count }) => faults[count] ?? TEXT });
    const args = ["--concurrency", "1,2", "--requests", "4", "--timeout", "2", "--max-elapsed", "60000"];
    const { code, json } = await load(project(), server, ...ONE_SCENARIO, ...args, "--json");
    expect(code).toBe(3);
    expect(server.prompts).toHaveLength(9);
    expect(json().cells[1]).toMatchObject({
      n: 4,
      errors: 2,
      errors_by_kind: { busy: 1, timeout: 1 },
      within_limits: 0.5,
    });
    expect(json().highest_within_limits).toBe(1);
  });

  test("does not count llama-server's dropping of a used connection as an error", async () => {
    const used = new Set();
    const send = (response, pieces) => {
      if (used.has(response.socket)) return response.destroy();
      used.add(response.socket);
      response
        .writeHead(200, { server: "llama.cpp", "content-type": "text/event-stream" })
        .end(pieces.join(""));
    };
    const server = await standInServer({ kind: "llama-server", reply: () => ({ text: TEXT, send }) });
    const { json } = await load(project(), server, ...ONE_SCENARIO, "--concurrency", "1", "--json");
    expect(json().cells).toMatchObject([{ n: 8, errors: 0 }]);
  });

  test("times a request from when it was due, however late it was sent", async () => {
    const server = await standInServer({ reply: () => ({ text: TEXT, delayMs: 100 }) });
    const folder = project();
    await load(folder, server, ...ONE_SCENARIO, "--rate", "1000", "--concurrency", "1", "--requests", "5");
    const results = resultsIn(folder);
    expect(results.map(({ start_ms }) => start_ms)).toEqual(
      poissonArrivals(1000, 5, 42).map((ms) => Number(ms.toFixed(1))),
    );
    expect(results[4].start_ms + results[4].ttft_ms).toBeGreaterThan(490);
  });

  test("replays cases as written when warm, under each case's own limit", async () => {
    const server = await standInServer({ reply: () => ({ text: TEXT, delayMs: 20 }) });
    const folder = project({
      "c.jsonl": [
        { id: "strict", prompt: "First?", limit_ms: 1, must_include: ["one"] },
        { id: "easy", prompt: "Second?", limit_ms: 60_000, must_include: ["one"] },
      ],
    });
    const { json } = await load(
      folder,
      server,
      "--cases",
      "c.jsonl",
      "--concurrency",
      "1",
      "--requests",
      "2",
      "--json",
    );
    expect(json().cells).toMatchObject([
      { prompt: "cases", cache: "cold", within_limits: 0.5 },
      { prompt: "cases", cache: "warm", within_limits: 0.5 },
    ]);
    expect(server.prompts[1]).toMatch(/^\[\w{8}\] First\?$/);
    expect(server.prompts.slice(-2)).toEqual(["First?", "Second?"]);
  });

  test("after Ctrl-C, keeps finished cells and runs the broken one again whole", async () => {
    const server = await standInServer({ reply: ({ count }) => (count === 7 ? { send: () => {} } : TEXT) });
    const folder = project();
    const run = folder.start([
      "load",
      ...server.args,
      ...ONE_SCENARIO,
      "--concurrency",
      "1,2",
      "--requests",
      "3",
      "--out",
      "r.jsonl",
    ]);
    await until(() => server.prompts.length === 7 && resultsIn(folder).length === 5);
    run.child.kill("SIGINT");
    expect((await run.done).code).toBe(130);
    expect((await folder.run(["report", "r.jsonl"])).stdout).toContain("1 of 2 cells are done");

    const { code, json } = await folder.run(["load", "--resume", "r.jsonl", "--json"]);
    expect(code).toBe(0);
    expect(json().cells.map(({ n }) => n)).toEqual([3, 3]);
    expect(server.prompts).toHaveLength(7 + 1 + 3);
  });

  test("ends at --max-time, and when the server has gone", async () => {
    const silent = await standInServer({ reply: () => ({ send: () => {} }) });
    const late = await load(project(), silent, "--max-time", "1");
    expect(late).toMatchObject({ code: 3, stderr: expect.stringContaining("limit of 1 second") });

    const dying = await standInServer({ reply: ({ count }) => (count === 4 ? { send: dying.close } : TEXT) });
    const { code, stdout, stderr } = await load(project(), dying, "--requests", "3");
    expect(code).toBe(3);
    expect(stdout).toContain("2 of 3 requests failed");
    expect(stderr).toMatch(/went away.*--resume r.jsonl/s);
  });

  test.each([
    ["--concurrency", "0"],
    ["--concurrency", "5000"],
    ["--cache", "tepid"],
    ["--requests", "100000"],
    ["--rate", "1", "--concurrency", "1,2"],
  ])("refuses %s %s before any request", async (...args) => {
    const server = await standInServer();
    expect((await load(project(), server, ...args)).code).toBe(2);
    expect(server.requests).toEqual([]);
  });
});

describe("the arithmetic of load", () => {
  const request = (start_ms, ttft_ms, last_token_ms, more) => ({
    ...{ start_ms, sent_ms: 0, ttft_ms, last_token_ms, elapsed_ms: last_token_ms, status: "ok", error: null },
    ...{
      inter_token_ms: 1,
      longest_gap_ms: 1,
      prompt_tokens: 9,
      output_tokens: 10,
      tokens_per_second: 20,
      within_limits: null,
      ...more,
    },
  });
  const summarize = (results, end = { client_lag_ms: 0, client_busy: 0 }) =>
    summarizeCell({ cell: {}, results, end });

  test("replies that only touch, or that came in one piece, do not overlap", () => {
    const touching = [request(0, 10, 100), request(0, 98, 200)];
    expect(overlapOf(touching)).toMatchObject({ most_in_flight: 2, most_streaming: 1 });
    expect(overlapOf([request(0, 100, 101), request(0, 100, 101)])).toMatchObject({
      most_in_flight: 0,
      most_streaming: 0,
    });
  });

  test("replies that are over before the next prompt is read show no queue", () => {
    expect(overlapOf([request(0, 1500, 2100), request(0, 3000, 3600)]).replies_could_meet).toBe(false);
    expect(overlapOf([request(0, 100, 700), request(0, 800, 1400)]).replies_could_meet).toBe(true);
  });

  test("a failure is outside the limits, though its own case has none", () => {
    const results = [request(0, 1, 9, { within_limits: true }), request(0, null, null, { status: "error" })];
    expect(summarize(results).within_limits).toBe(0.5);
  });

  test("a rate is held when the replies end soon after the arrivals, and one stall shows", () => {
    const results = [request(0, 50, 900, { longest_gap_ms: 800 }), request(9000, 50, 300)];
    expect(summarizeCell({ cell: { rate: 0.1 }, results, end: {} })).toMatchObject({
      level_held: true,
      longest_gap_ms: 800,
    });
  });

  test("a failure takes time from the throughput, and stays out of the percentiles", () => {
    const failed = request(500, null, null, { elapsed_ms: 1500, status: "error", error: "timeout" });
    expect(summarize([request(0, 100, 1000), request(0, 300, 500), failed])).toMatchObject({
      ttft_p50_ms: 200,
      elapsed_p95_ms: 975,
      total_tokens_per_second: 10,
      requests_per_second: 1,
    });
    expect(summarize([request(0, 1, 9, { output_tokens: null })]).total_tokens_per_second).toBeNull();
  });

  test("a client that stalls is named as the bottleneck", async () => {
    const end = await watchClient(async () => {
      await sleep(20);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      await sleep(20);
    });
    expect(summarize([request(0, 100, 200)], end).client_is_bottleneck).toBe(true);
    expect(summarize([request(0, 100, 200)]).client_is_bottleneck).toBe(false);
  });

  test("gaps between arrivals are exponential", () => {
    const due = poissonArrivals(10, 20_000, 1);
    const gaps = due.slice(1).map((ms, index) => ms - due[index]);
    expect(due.at(-1) / gaps.length / 100).toBeCloseTo(1, 1);
    expect(gaps.filter((ms) => ms > 100).length / gaps.length).toBeCloseTo(Math.exp(-1), 1);
  });
});
