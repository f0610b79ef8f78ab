// The same faults, met by every measuring command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BIN, project } from "../support/cli.js";
import { findProgram } from "../support/needs.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

const RECORD = "r.jsonl";
const ANSWER = "Café ☕";
const CASES = Array.from({ length: 8 }, (_, id) => ({ id, prompt: `Question ${id}`, equals: ANSWER }));
const FILES = { "cases/a.jsonl": CASES };

/** Each makes at least eight requests. */
const COMMANDS = {
  run: ["run"],
  compare: ["compare", "old", "smol"],
  bench: ["bench", "custom_qa", "--limit", "8", "--no-cache"],
  ablate: ["ablate", "--cases", "cases"],
  guard: ["guard", "--only", "determinism", "--cases", "cases", "--prompts", "2", "--repeat", "2"],
  load: [
    "load",
    "--concurrency",
    "1,2",
    "--prompt",
    "short",
    "--with-stop",
    "off",
    "--cache",
    "cold",
    "--requests",
    "4",
  ],
};

const status = (code, body) => ({ send: (response) => response.writeHead(code).end(body) });

function flood(response, [piece]) {
  const block = piece.replace("Café", "x".repeat(50_000));
  const endless = new Readable({ read: () => setImmediate(() => endless.push(block)) });
  pipeline(endless, response, () => endless.destroy());
}

const FAULTS = {
  "a stalled stream": { text: ANSWER, send: (response, [first]) => response.write(first) },
  "an endless stream": { text: ANSWER, send: flood },
  "invalid JSON": { text: ANSWER, send: (response, [first]) => response.end(first + first.slice(0, 30)) },
  "429": status(429, '{"error":"slow down"}'),
  "503": status(503, '{"error":"server busy"}'),
  "a proxy's error page": status(502, "<html><head><title>502 Bad Gateway</title></head></html>"),
};

describe.each(Object.entries(COMMANDS))("%s", (name, args) => {
  /** `state.reply` can be changed as the test goes on. */
  async function setUp(reply = () => ANSWER) {
    const state = { reply };
    const server = await standInServer({ models: ["smol", "old"], reply: (request) => state.reply(request) });
    const folder = project(FILES);
    if (name === "compare") {
      const faulty = state.reply;
      state.reply = () => ANSWER;
      await folder.run(["run", "--host", server.url, "--model", "old"]);
      server.prompts.length = 0;
      state.reply = faulty;
    }
    const command = [...args, ...(name === "compare" ? ["--host", server.url] : server.args)];
    const results = () => folder.lines(RECORD).filter(({ type }) => type === "result");
    return {
      state,
      server,
      folder,
      results,
      fresh: [...command, "--out", RECORD],
      again: [...command, "--resume", RECORD],
    };
  }

  /** The record ends whole: every result is there, once, and none is an error. */
  async function expectResumable({ folder, results, again, fresh }) {
    const before = existsSync(folder.path(RECORD)) ? folder.read(RECORD).replace(/[^\n]*$/, "") : undefined;
    const { code, stderr } = await folder.run(before === undefined ? fresh : again);
    expect(folder.read(RECORD).startsWith(before ?? "")).toBe(true);
    const summary = folder.lines(RECORD).at(-1);
    expect(summary.type, stderr).toBe("summary");
    if (name === "load") {
      // A cell is measured as a whole: one that was cut short runs again, and a finished one keeps its errors.
      expect(summary.cells.map(({ n }) => n)).toEqual([4, 4]);
      expect([summary.cells[1].errors, code]).toEqual([0, summary.errors > 0 ? 3 : 0]);
      return;
    }
    const keys = results().flatMap(({ id, attempt, error }) => (error ? [] : `${id} ${attempt}`));
    expect([code, keys.length, new Set(keys).size]).toEqual([0, RESULTS[name], RESULTS[name]]);
  }

  test("loses and doubles nothing when killed at random moments, even in the middle of a line", async () => {
    const setup = await setUp(() => ({ text: ANSWER, delayMs: 5 }));
    for (const [round, [requests, delayMs]] of fc
      .sample(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.nat(9)), { seed: 8, numRuns: 2 })
      .entries()) {
      const target = setup.server.prompts.length + requests;
      const { child, done } = setup.folder.start(round === 0 ? setup.fresh : setup.again);
      await until(() => setup.server.prompts.length >= target);
      await sleep(delayMs);
      child.kill("SIGKILL");
      await done;
    }
    appendFileSync(setup.folder.path(RECORD), '{"type":"result","id":"to');
    await expectResumable(setup);
  });

  test.skipIf(!findProgram("bash"))("stops with a remedy when the disk is full", async () => {
    const setup = await setUp();
    // A limit on file size fails a write part-way, as a full disk does.
    const shell = [
      "-c",
      'trap "" XFSZ; ulimit -f 3; exec "$@"',
      "bash",
      process.execPath,
      BIN,
      ...setup.fresh,
    ];
    const child = spawn("bash", shell, {
      cwd: setup.folder.dir,
      env: { ...process.env, SWAPGATE_CACHE: setup.folder.path(".cache") },
    });
    const [stderr, , [code]] = await Promise.all([
      text(child.stderr),
      text(child.stdout),
      once(child, "close"),
    ]);
    expect(stderr).toMatch(/Cannot write r\.jsonl.*\nFree some disk space.*\n.*--resume r\.jsonl/);
    expect(code).toBe(3);
    await expectResumable(setup);
  });

  test("outlasts a restart of the server", async () => {
    const setup = await setUp(({ count }) => (count === 3 ? { send: () => setup.server.close() } : ANSWER));
    expect((await setup.folder.run(setup.fresh)).code).toBe(3);
    await standInServer({ models: ["smol", "old"], port: setup.server.port, reply: () => ANSWER });
    await expectResumable(setup);
  });

  test.each(Object.entries(FAULTS))("never takes %s for an answer", async (_fault, reply) => {
    const setup = await setUp(({ count }) => (count < 3 ? ANSWER : reply));
    const { code, stderr } = await setup.folder.run([...setup.fresh, "--stall-timeout", "1"]);
    expect(code, stderr).toBe(3);
    expect(stderr).not.toMatch(/Unexpected|\n +at /);
    expect(setup.results().filter(({ error }) => !error).length).toBeLessThanOrEqual(2);
  });

  test("reads a character that is split between two packets", async () => {
    async function send(response, pieces) {
      const bytes = Buffer.from(pieces.join(""));
      const middle = bytes.indexOf("☕") + 1;
      response.write(bytes.subarray(0, middle));
      await sleep(5);
      response.end(bytes.subarray(middle));
    }
    const { folder, fresh } = await setUp(() => ({ text: ANSWER, send }));
    expect((await folder.run(fresh)).code).toBe(0);
    expect(folder.read(RECORD)).not.toContain("\ufffd");
  });

  test("refuses a record that another process is writing", async () => {
    const { promise, release } = gate();
    const { folder, server, fresh, again } = await setUp(() => promise.then(() => ANSWER));
    const first = folder.start(fresh);
    await until(() => server.prompts.length > 0);
    expect(await folder.run(again)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Another swapgate"),
    });
    release();
    expect((await first.done).code).toBe(0);
  });
});

const RESULTS = { run: 8, compare: 8, bench: 8, ablate: 16, guard: 8 };

function gate() {
  let release;
  const promise = new Promise((resolve) => {
    release = resolve;
  });
  return { promise, release };
}
