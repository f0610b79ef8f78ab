import { describe, expect, test } from "vitest";
import { z } from "zod";
import { loadSuite } from "../../../src/cases/suite.js";
import { readTuning } from "../../../src/cases/tuning.js";
import * as flag from "../../../src/cli/parsers.js";
import { readConfig, thresholdsSchema } from "../../../src/config/config.js";
import { parseSize } from "../../../src/support/quantities.js";
import { project } from "../../support/cli.js";

const REFUSED = Symbol("refused");

function outcome(read) {
  try {
    return read();
  } catch (error) {
    expect(error.name).toMatch(/^(InputError|InvalidArgumentError)$/);
    return REFUSED;
  }
}

/** What a case's field comes to in each kind of file. */
function inCaseFiles(field, text) {
  const folder = project({
    "a.yaml": `- id: a\n  prompt: Q\n  ${field}: ${text}\n`,
    "a.json": JSON.stringify({ id: "a", prompt: "Q", [field]: text }),
    "a.csv": `id,prompt,${field}\na,Q,"${text}"\n`,
  });
  const options = { customChecks: [], severityNames: [], rules: {}, allowDocuments: [] };
  return ["a.yaml", "a.json", "a.csv"].map((name) =>
    outcome(() => loadSuite([folder.path(name)], options).cases[0][field]),
  );
}

const config = (yaml) => readConfig(project({ "c.yaml": yaml }).path("c.yaml"));

describe("a value means the same in a flag, YAML, JSON, CSV and the configuration", () => {
  test.each([
    ["9000", 9000],
    ["9,000 ms", 9000],
    ["1e4", 10_000],
    ["1.1s", 1100],
    ["1,5 Seconds", 1500],
    ["0.125s", 125],
    ["2 min", 120_000],
    ["1h", 3_600_000],
    ["1,500 s", REFUSED],
    ["0,500", REFUSED],
    ["5 mb", REFUSED],
    ["1m30s", REFUSED],
  ])("the time %s", (text, ms) => {
    expect([
      ...inCaseFiles("limit_ms", text),
      outcome(() => config(`limit_ms: ${text}`).limit_ms),
      outcome(() => flag.milliseconds(text)),
    ]).toEqual(Array(5).fill(ms));
  });

  test.each([
    ["yes", true],
    ["On", true],
    ["1", true],
    ["WAHR", true],
    ["off", false],
    ["0", false],
    ["FAUX", false],
    ["2", REFUSED],
    ["maybe", REFUSED],
  ])("the answer %s", (text, value) => {
    expect(inCaseFiles("critical", text)).toEqual(Array(3).fill(value));
    const think = value === REFUSED ? value : value ? "on" : "off";
    expect(outcome(() => config(`settings: {think: ${text}}`).settings.think)).toBe(think);
  });

  test.each([
    ["8192", 8192],
    ["8k", 8192],
    ["1e3", 1000],
    ["8.5", REFUSED],
    ["0.5K", 512],
    ["8,192", 8192],
    ["8 G", REFUSED],
    ["0", REFUSED],
  ])("the number of tokens %s", (text, count) => {
    const folder = project({ "t.yaml": `settings:\n  max_tokens: ${text}` });
    expect([
      outcome(() => flag.tokens(text)),
      outcome(() => config(`settings:\n  context: ${text}`).settings.context),
      outcome(() => readTuning(folder.path("t.yaml"), []).settings.max_tokens),
    ]).toEqual(Array(3).fill(count));
  });

  test.each([
    ["20G", 20_480],
    ["1,5 GiB", 1536],
    ["512mb", 512],
    ["1.500G", REFUSED],
    ["20", REFUSED],
    ["0G", REFUSED],
  ])("the size %s", (text, megabytes) => {
    const typed = [...inCaseFiles("max_memory", text), outcome(() => flag.size(text))];
    expect(typed.map((size) => (size === REFUSED ? size : parseSize(size)))).toEqual(
      Array(4).fill(megabytes),
    );
  });

  test("seconds, shares and decimals", () => {
    const seconds = flag.seconds(z.number().positive());
    expect(["1.500", "500ms", "5m", "1e3"].map(seconds)).toEqual([1.5, 0.5, 300, 1000]);
    expect(flag.numberIn(thresholdsSchema.shape.latency_ms)("2s")).toBe(2000);
    expect(["0,7", "0.7"].map(flag.numberIn(z.number()))).toEqual([0.7, 0.7]);
    expect(() => flag.numberIn(z.number())("1,500")).toThrow("It should be a number");
    expect(config("min_pass_rate: 90%\nsettings:\n  temperature: 0,7")).toMatchObject({
      min_pass_rate: 0.9,
      settings: { temperature: 0.7 },
    });
    expect(config("min_pass_rate: 33.3%").min_pass_rate).toBe(0.333);
    expect(() => config("min_pass_rate: 90")).toThrow("such as 0.8 or 80%");
  });
});
