import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";

const CASES = [
  { id: "kept", prompt: "One?", must_include: "is" },
  { id: "lost", prompt: "Two?", must_include: "Paris" },
  { id: "won", prompt: "Three?", must_include: "Lyon" },
];
const LISTS = { full: { It: 0.5, " is": 0.3, " Paris": 0.1 }, small: { " is": 0.6, It: 0.2, " Paris": 0.1 } };
const KL = 0.5 * Math.log(0.5 / 0.2) + 0.3 * Math.log(0.3 / 0.6);

/** An Ollama whose files are out of reach, with a reference `full` and its quantization `small`. */
async function serve({ tokensOf = () => 7, onList = () => {} } = {}) {
  const loaded = new Set();
  const seen = { lists: [], mostLoaded: 0 };
  const nameOf = ({ model }) => model.replace(":latest", "");
  const routes = {
    "/api/ps": () => ({ models: [...loaded].map((name) => ({ name, context_length: 4096 })) }),
    "/api/generate": async (body) => {
      if (body.keep_alive === 0) loaded.delete(body.model);
      else loaded.add(body.model);
      seen.mostLoaded = Math.max(seen.mostLoaded, loaded.size);
      if (!body.logprobs) return { done: true };
      seen.lists.push([nameOf(body), body.prompt]);
      await onList(nameOf(body), body.prompt);
      const top_logprobs = Object.entries(LISTS[nameOf(body)]).map(([token, p]) => ({
        token,
        logprob: Math.log(p),
      }));
      return { logprobs: [{ top_logprobs }], prompt_eval_count: tokensOf(nameOf(body)) };
    },
    "/api/chat": (body, response) => {
      if (body._debug_render_only)
        return { _debug_info: { rendered_template: `<${body.messages[0].content}>` } };
      const content = nameOf(body) === "full" ? "It is Paris" : "It is Lyon";
      response.end(
        `${JSON.stringify({ message: { content }, done: true, prompt_eval_count: 7, eval_count: 4 })}\n`,
      );
    },
  };
  const server = await standInServer({ models: ["full", "small"], routes });
  return { seen, server, args: ["quant", "full", "small", "--host", server.url, "--out", "q.jsonl"] };
}

test("through a server, gives a lower bound on the reference's answers, says so, and lists the cases that changed", async () => {
  const { seen, args } = await serve();
  const folder = project({ "cases/all.jsonl": CASES });
  const { code, json, stderr } = await folder.run([...args, "--json", "--export", "out"]);
  expect(code, stderr).toBe(0);
  const [cost] = json().models;
  expect(cost).toMatchObject({
    model: "small",
    scoring: "bounded",
    regressed: ["lost"],
    fixed: ["won"],
    positions: 12,
  });
  expect(cost.kl.value).toBeCloseTo(KL, 4);
  expect(cost.same_top).toEqual({ value: 0, low: 0, high: 0 });
  const asked = seen.lists.filter(([model, prompt]) => model === "small" && prompt.startsWith("<One?>"));
  expect(asked.map(([, prompt]) => prompt.slice(6))).toEqual(["", "It", "It is", "It is Paris"]);
  expect(seen.mostLoaded).toBe(1);
  expect(folder.read("out/report.md")).toMatch(/divergence at least 0\.250.*lower bound/s);
  expect(folder.read("out/divergence.svg")).toContain("small (at least)");
});

test("resumes after Ctrl-C with only the passages that it lacks", async () => {
  let isHeld = true;
  const holds = (model, prompt) => model === "small" && prompt.startsWith("<Three?>");
  const { seen, args } = await serve({
    onList: (...list) => isHeld && holds(...list) && new Promise(() => {}),
  });
  const folder = project({ "cases/all.jsonl": CASES });
  const { child, done } = folder.start(args);
  await until(() => seen.lists.some((list) => holds(...list)));
  child.kill("SIGINT");
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining("quant --resume q.jsonl") });

  isHeld = false;
  seen.lists.length = 0;
  const { json } = await folder.run(["quant", "--resume", "q.jsonl", "--json"]);
  expect(json()).toMatchObject({ finished: true, models: [{ positions: 12, regressed: ["lost"] }] });
  expect(seen.lists.some(([, prompt]) => /^<(One|Two)/.test(prompt))).toBe(false);
});

test("scores a text through a server without cases, whatever its line ends", async () => {
  const { seen, args } = await serve();
  const folder = project({ "text.txt": `\uFEFF${"It is Paris\r\n".repeat(9)}` });
  const { json } = await folder.run([
    ...args,
    "--text",
    "text.txt",
    "--context",
    "8",
    "--chunks",
    "2",
    "--json",
  ]);
  expect(json().models).toMatchObject([{ scoring: "bounded", passages: 2, regressed: null, fixed: null }]);
  expect(seen.lists.some(([, prompt]) => /[\r\uFEFF]/.test(prompt))).toBe(false);
});

test("refuses a model that splits text otherwise, before it runs a case", async () => {
  const { server, args } = await serve({ tokensOf: (model) => model.length });
  const { code, stderr } = await project({ "cases/all.jsonl": CASES }).run(args);
  expect(code).toBe(2);
  expect(stderr).toContain("small splits text into other tokens than full");
  expect(server.requests.some(({ path }) => path === "/api/chat")).toBe(false);
});

test("refuses two names for llama-server's one model, and a reference alone", async () => {
  const { url } = await standInServer({ kind: "llama-server" });
  const folder = project({ "cases/all.jsonl": CASES });
  const [twice, alone] = await Promise.all([
    folder.run(["quant", "a", "b", "--host", url]),
    folder.run(["quant", "a"]),
  ]);
  expect(twice).toMatchObject({ code: 2, stderr: expect.stringContaining("with its one model") });
  expect(alone).toMatchObject({ code: 2, stderr: expect.stringContaining("at least one model") });
});
