import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { standInServer } from "../support/server.js";

const ID = "1234567890123456789";
const NEXT = "1234567890123456788";

/** Each check, as JSON. The prompt is the answer that the server gives. */
const CHECKS = {
  json_equals: `{"id": ${ID}}`,
  json_like: `{"id": {"$any": [1, ${ID}]}}`,
  json_schema: `{"properties": {"id": {"const": ${ID}}}}`,
  number: ID,
  expect_call: `{"name": "get", "arguments": {"id": ${ID}}}`,
  expect_calls: `[{"name": "get", "arguments": {"id": ${ID}}}]`,
};

function rowsOf(format) {
  return Object.entries(CHECKS).flatMap(([field, check]) =>
    Object.entries({ same: ID, other: NEXT }).map(([which, id]) => {
      const isCall = field.startsWith("expect_call");
      const prompt = isCall ? `call ${id}` : field === "number" ? `It is ${id}.` : `{"id": ${id}}`;
      return {
        id: `${format}-${field}-${which}`,
        prompt,
        field,
        check,
        tools: isCall ? '[{"name": "get"}]' : "",
      };
    }),
  );
}

const asJson = ({ id, prompt, field, check, tools }) =>
  `{"id": "${id}", "prompt": ${JSON.stringify(prompt)}, "${field}": ${check}${tools && `, "tools": ${tools}`}}`;

function asCsv({ id, prompt, field, check, tools }) {
  const cells = [id, prompt, tools, ...Object.keys(CHECKS).map((name) => (name === field ? check : ""))];
  return cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",");
}

function reply({ prompt }) {
  const [, id] = /^call (\d+)/.exec(prompt) ?? [];
  if (!id) return prompt;
  // The stand-in writes doubles, so the digits go in afterwards.
  const send = (response, pieces) => response.end(pieces.join("").replace(":7}", `:${id}}`));
  return { text: "", calls: [{ name: "get", arguments: { id: 7 } }], send };
}

test.each(["ollama", "openai-compatible"])(
  "ids that differ in the last digit differ in every format and check, on %s and after rescore",
  async (kind) => {
    const folder = project({
      "cases/a.yaml": rowsOf("yaml")
        .map((row) => `- ${asJson(row)}\n`)
        .join(""),
      "cases/b.json": `[${rowsOf("json").map(asJson)}]`,
      "cases/c.jsonl": rowsOf("jsonl").map(asJson).join("\n"),
      "cases/d.csv": [`id,prompt,tools,${Object.keys(CHECKS)}`, ...rowsOf("csv").map(asCsv)].join("\n"),
    });
    const server = await standInServer({ kind, reply });
    await folder.run(["run", "--model", "smol", "--host", server.url, "--out", "run.jsonl"]);
    await folder.run(["rescore", "run.jsonl", "--out", "again.jsonl"]);

    const ids = ["yaml", "json", "jsonl", "csv"].flatMap(rowsOf).map(({ id }) => id);
    const expected = Object.fromEntries(ids.map((id) => [id, id.endsWith("same") ? "pass" : "fail"]));
    for (const record of ["run.jsonl", "again.jsonl"]) {
      const results = folder.lines(record).filter(({ type }) => type === "result");
      expect(Object.fromEntries(results.map(({ id, status }) => [id, status]))).toEqual(expected);
      expect(folder.read(record)).toContain(`"arguments":{"id":${NEXT}}`);
    }
  },
);
