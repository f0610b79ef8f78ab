import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { VIEWS } from "../../src/api/views.js";
import { commandLine } from "../../src/cli/command-line.js";
import { readFiller } from "../../src/evals/context/filler.js";
import { renderSheet } from "../../src/report/formats/csv.js";
import { renderMarkdown } from "../../src/report/formats/markdown.js";
import { renderText } from "../../src/report/formats/text.js";
import { differenceOf } from "../../src/report/html/difference.js";
import { highlight } from "../../src/report/html/highlight.js";
import { printable } from "../../src/support/printable.js";
import { project } from "../support/cli.js";
import { fuzzing } from "../support/fuzz.js";
import { describeWith, ROOT } from "../support/needs.js";

const PARTS = [..."ab1 .,!?\n\t'\"\\|`*_[]<>&$=#;()~-é雨😀", "\r\n", "12.5", "word ", "\n\n", "\x1b"];
const texts = fc
  .array(fc.constantFrom(...PARTS), { maxLength: 40, size: "max" })
  .map((parts) => parts.join(""));
const withoutSpace = (text) => text.replace(/\s/g, "");

test("what two answers share is what is left when the marked differences are taken out", () => {
  const unmarked = (text, spans) =>
    spans.reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), text);
  const property = fc.property(texts, texts, texts, texts, (start, a, b, end) => {
    const [before, after] = [start + a + end, start + b + end];
    const found = differenceOf(before, after);
    if (!found) return;
    expect(withoutSpace(unmarked(before, found.before))).toBe(withoutSpace(unmarked(after, found.after)));
    expect(found.before.length + found.after.length > 0).toBe(before !== after);
  });
  fc.assert(property, fuzzing());
});

test("highlighting keeps the text, and marks something just when a quote is in it", () => {
  const property = fc.property(texts, fc.array(fc.constantFrom(...PARTS, "")), (text, quotes) => {
    const segments = highlight(text, quotes);
    expect(segments.map((each) => each.text).join("")).toBe(text);
    expect(segments.some(({ marked }) => marked)).toBe(quotes.some((quote) => quote && text.includes(quote)));
  });
  fc.assert(property, fuzzing());
});

test("a sheet reads back, with no cell that starts a formula", () => {
  const property = fc.property(fc.array(fc.tuple(texts, texts), { maxLength: 3 }), (rows) => {
    const { data } = Papa.parse(renderSheet({ columns: ["a", "b"], rows }).slice(0, -1), { delimiter: "," });
    const shown = (cell) => printable(cell).replace(/^(?=\s*[=+\-@]|\t)/, "'");
    expect(data.slice(1)).toEqual(rows.map((row) => row.map(shown)));
  });
  fc.assert(property, fuzzing());
});

test("a cell of Markdown keeps its text and its row, and starts no markup", () => {
  const property = fc.property(texts, (text) => {
    const blocks = [{ type: "table", columns: [{ title: "a" }], rows: [[text]] }];
    const [row, ...rest] = renderMarkdown({ title: "t", blocks }).split("\n").slice(4);
    const cell = row.slice(2, -2);
    expect([rest, cell.replace(/\\./g, "")]).toEqual([[""], expect.not.stringMatching(/[|`*[\]<>~$#\\]/)]);
    const entities = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
    const read = cell.replace(/\\(.)|&\w+;/g, (whole, character) => character ?? entities[whole]);
    expect(read).toBe(printable(text.replace(/\r?\n|\t/g, " ")).trim());
  });
  fc.assert(property, fuzzing());
});

test("filler is cut into pieces of at most 600 characters, and loses none", () => {
  const { write, path } = project();
  const runs = fc.array(fc.tuple(texts, fc.integer({ min: 1, max: 60 })), { maxLength: 4 });
  const property = fc.property(runs, (parts) => {
    const text = `x${parts.map(([part, times]) => part.repeat(times)).join("")}`;
    write("filler.txt", text);
    const { pieces } = readFiller([path("filler.txt")]);
    expect(withoutSpace(pieces.join(""))).toBe(withoutSpace(text));
    expect(pieces.filter((piece) => piece === "" || [...piece].length > 600)).toEqual([]);
  });
  fc.assert(property, fuzzing(50));
});

const RECORDS = [
  ...["run-baseline", "load", "guard", "bench-exact", "bench-bounded", "ablate-task", "ablate-cases"].map(
    (name) => `format-1/records/${name}`,
  ),
  ...["context", "quant-exact", "pick-unfinished"].map((name) => `records/${name}`),
].map((name) => {
  const lines = readFileSync(join(ROOT, `test/fixtures/${name}.jsonl`), "utf8")
    .trimEnd()
    .split("\n");
  const [header, ...rest] = lines.map((line) => JSON.parse(line));
  const { kind, report } = VIEWS.find((view) => view.kind.command === header.command);
  const results = rest.filter(({ type }) => type === "result").map((line) => kind.result.parse(line));
  return fc
    .subarray(results)
    .map(
      (some) => () =>
        report({ path: name, header: kind.header.parse(header), results: some, finished: false }),
    );
});

test("any part of a real record gives a report, in which no figure is made of nothing", () => {
  const property = fc.property(fc.oneof(...RECORDS), (reportOf) => {
    const report = reportOf();
    expect(renderText(report) + report.sheets.map(renderSheet)).not.toMatch(/NaN|Infinity|undefined/);
  });
  fc.assert(property, fuzzing(60));
});

describeWith(["sh"], "a printed command", () => {
  test("gives a shell the words that it was made of", () => {
    const property = fc.property(fc.array(texts, { minLength: 1, maxLength: 20 }), (words) => {
      const script = `swapgate() { printf '%s\\0' "$@"; }; ${commandLine("run", words, { maxMemory: words })}`;
      const read = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0");
      expect(read).toEqual(["run", ...words, "--max-memory", ...words, ""]);
    });
    fc.assert(property, fuzzing(20));
  });
});
