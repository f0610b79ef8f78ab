import fc from "fast-check";
import { expect, test } from "vitest";
import { messagesOf } from "../../../../src/cases/request.js";
import { draw, Filler } from "../../../../src/evals/context/filler.js";
import { depthOf, lengthen } from "../../../../src/evals/context/lengthen.js";
import { DEPTHS } from "../../../../src/evals/context/record.js";
import { searchLengths } from "../../../../src/evals/context/search.js";

const FILLER = ["One filler.", "Two filler.", "Three filler.", "Four filler."];
const documents = [
  { name: "a.md", text: "Alpha." },
  { name: "b.md", text: "Beta." },
];
const caseWith = (fields) => ({ id: "x", job: "j", critical: true, prompt: "Which?", ...fields });
const sent = (fields, depth) => messagesOf(lengthen(caseWith(fields), FILLER, depth, "tag"));

test.each([{ cite_by: "number" }, { documents_layout: { each: "[{{n}}] {{name}} {{text}}" } }])(
  "numbered documents keep their numbers at every depth: %j",
  (fields) => {
    const places = DEPTHS.map((depth) => {
      const text = sent({ documents, ...fields }, depth)
        .map(({ content }) => content)
        .join("\n");
      expect(text).toMatch(/1\W+(name=")?a\.md.*2\W+(name=")?b\.md/s);
      return FILLER.filter((piece) => text.indexOf(piece) < text.indexOf("Alpha.")).length;
    });
    expect(places).toEqual([2, 0, 4]);
  },
);

test.each([
  { kind: "summary" },
  { prompt: "Summarize this." },
  { prompt: "How many documents mention rent?" },
  { documents_layout: "none" },
])("a case that further documents would change keeps its last turn: %j", (fields) => {
  const testCase = caseWith({ documents, ...fields });
  expect(depthOf(testCase, "start")).toBe("end");
  expect(sent({ documents, ...fields }, "end").slice(2)).toEqual(messagesOf(testCase));
});

test("filler comes after the system prompt, and never parts a call from its result or an image from its turn", () => {
  const messages = [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Look." },
    { role: "assistant", content: "", tool_calls: [{ id: "1", name: "look", arguments: {} }] },
    { role: "tool", content: "A cat.", tool_call_id: "1" },
  ];
  const fields = {
    messages,
    prompt: undefined,
    images: [{ path: "a.png", media_type: "image/png", sha256: "0" }],
  };
  expect(sent(fields, "end").toSpliced(1, 2)).toEqual(messagesOf(caseWith(fields)));
});

test.each([
  [{ number: 1250.5 }, "It came to 1,250.50 in all."],
  [{ json_like: { city: { $ignore_case: "Oslo" } } }, "We flew to OSLO."],
  [{ covers: [["roof", "attic"]] }, "The attic leaks."],
  [{ must_not_include: ["Lyon"] }, "Lyon is the capital."],
  [{ must_match: ["(?i)po-\\d+"] }, "See PO-17."],
  [{ must_include: ["東京"] }, "首都は東京です。"],
  [{ follow_ups: [{ prompt: "And?", equals: ["8080"] }] }, "Port 8080 is open."],
])("filler that holds what %j looks for is left out", (fields, giveaway) => {
  const harmless = "Port 18080 in Oslofjord is waterproof.";
  const filler = new Filler({ pieces: [giveaway, harmless] });
  expect(filler.poolFor(caseWith(fields))).toEqual({ kind: "user", pieces: [harmless] });
});

test("an everyday word rules out no filler, and a question without an answer gets none of the user's", () => {
  const filler = new Filler({ pieces: ["The rent is due."] });
  expect(filler.poolFor(caseWith({ must_include: ["the", "."] })).kind).toBe("user");
  expect(filler.poolFor(caseWith({ must_abstain: true })).kind).toBe("built-in");
  expect(filler.poolFor(caseWith({ must_include: ["rent"] })).kind).toBe("built-in");
});

test("filler has the size that was asked for, also from a pool that is too small", () => {
  const text = draw({ pieces: ["Größe zählt.", "短い文。"] }, 5000, 1).join("\n");
  expect(Math.abs(Buffer.byteLength(text) - 5000)).toBeLessThan(5);
});

test("the search brackets any limit, confirms each failure, and stays within --max", async () => {
  const whole = (max) => fc.integer({ min: 1, max });
  const property = fc.asyncProperty(
    whole(3000),
    whole(50_000),
    whole(40_000),
    async (own, extra, maxTokens) => {
      const limit = own + extra;
      const tried = [];
      await searchLengths(
        async (target, attempt) => {
          tried.push(target);
          const verdict = target > limit ? "blocked" : "usable";
          return {
            verdict,
            decisive: verdict === "usable" || attempt > 1,
            room: null,
            longest_tokens: target || own,
          };
        },
        { maxTokens, refine: 2 },
      );
      const failed = tried.filter((target) => target > limit);
      const cleared = Math.max(own, ...tried.filter((target) => target <= limit));
      expect(Math.max(...tried)).toBeLessThanOrEqual(maxTokens);
      expect(failed.length).toBe(2 * new Set(failed).size);
      if (maxTokens <= limit) expect(cleared).toBe(Math.max(own, maxTokens));
      else expect(Math.min(...failed)).toBeLessThanOrEqual(Math.max(1.3 * cleared + 1, cleared + 129));
    },
  );
  await fc.assert(property, { seed: 1 });
});
