import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { standInLmStudio, standInSwap } from "../support/switching-servers.js";

const CASES = { "cases/a.jsonl": [{ id: "a", prompt: "?", must_include: "Paris" }] };

test.each([
  ["llama-swap", standInSwap],
  ["lm-studio", standInLmStudio],
])("compare on %s loads each model once, after the other has gone", async (kind, start) => {
  const [server, folder] = [await start(), project(CASES)];
  const args = ["compare", "full", "small", "--host", server.url, "--latency-ms", "600000", "--json"];
  const { code, json } = await folder.run(args);
  expect([code, json().jobs[0].verdict]).toEqual([0, "swap"]);
  expect(server.events).toEqual(["load full", "gone full", "load small"]);
  expect(folder.lines(json().candidate.record)[0]).toMatchObject({
    server: { kind },
    model: { served: "small" },
    settings: { think: "off", context: expect.any(Number) },
  });
});

test("a model and its alias on llama-swap are not compared", async () => {
  const server = await standInSwap();
  const { code, stderr } = await project(CASES).run(["compare", "small", "quick", "--host", server.url]);
  expect([code, server.events]).toEqual([2, []]);
  expect(stderr).toContain("are one served model");
});
