import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, it, onTestFinished, vi } from "vitest";
import { openEmbedded } from "../../src/models/embedded/open.js";
import { generate } from "../../src/models/generate.js";
import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { sha256OfFile } from "../../src/support/hash.js";
import { scratchCache, useHub } from "../support/hub.js";
import { describeWith, ROOT } from "../support/needs.js";
import { writeScriptedModel, writeTinyModel } from "../support/tiny-model.js";

const HELLO = [{ role: "user", content: "Hello" }];

async function open(name) {
  const model = await openEmbedded(name, { threads: 1 });
  onTestFinished(() => model.close());
  const ask = (input, settings, rest) =>
    generate(model, { input, settings: { ...DEFAULT_SETTINGS, ...settings }, ...rest });
  return { model, ask };
}

const isAlive = (pid) =>
  /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());

describeWith(["model"], "the embedded engine", () => {
  it("identifies a file by its content without starting, and notices a change", async () => {
    const path = await writeTinyModel(scratchCache().path("m.gguf"));
    const { model } = await open(path);
    expect(model.identity).toMatchObject({
      digest: `sha256:${await sha256OfFile(path)}`,
      quantization: "F32",
    });
    expect(await model.placement()).toEqual({ gpuShare: null, reportedMb: null, pid: null });
    const onProgress = vi.fn();
    await openEmbedded(path, { onProgress });
    expect(onProgress).not.toHaveBeenCalled();
    utimesSync(await writeTinyModel(path, { seed: 2 }), 1, 1);
    expect((await open(path)).model.identity.digest).toBe(`sha256:${await sha256OfFile(path)}`);
  });

  it("streams reasoning, exact text and tool calls from a model on the hub", async () => {
    const emoji = Buffer.from("🙂");
    const call = '<tool_call>{"name":"f","arguments":{"x":1}}</tool_call>';
    const pieces = [
      "<think>",
      "hmm",
      "</think>",
      "find",
      " .",
      " -name ",
      emoji.subarray(0, 2),
      emoji.subarray(2),
      call,
    ];
    const template = '{{ tools[0].function.name }} <tool_call>{"name"} <think> {{ messages[0].content }}';
    const path = await writeScriptedModel(scratchCache().path("m.gguf"), pieces, template);
    await useHub({ "org/scripted": { "m-Q8_0.gguf": readFileSync(path) } });
    const { ask } = await open("hf:org/scripted");
    const tools = [{ name: "f" }];
    expect(await ask(HELLO, {}, { tools })).toMatchObject({
      reasoning: "hmm",
      answer: "find . -name 🙂",
      toolCalls: [{ name: "f", arguments: { x: 1 } }],
      finish: "tool_calls",
      promptTokens: 'f <tool_call>{"name"} <think> Hello'.length,
      outputTokens: pieces.length + 1,
    });
    expect(await ask(HELLO, { stop: [". -"] }, { tools })).toMatchObject({
      answer: "find ",
      finish: "stop",
      outputTokens: 6,
    });
  });

  it("keeps to the context, the seed, a schema and an abort", async () => {
    const { model, ask } = await open(await writeTinyModel(scratchCache().path("m.gguf")));
    await expect(ask("x".repeat(256), { context: 256 })).rejects.toMatchObject({ fault: "context_overflow" });
    expect(await ask("x".repeat(250), { context: 256 })).toMatchObject({ finish: "length", outputTokens: 6 });

    const sampled = async (seed) =>
      (await ask("abc", { temperature: 1, seed, max_tokens: 20 }, { cold: true })).answer;
    expect(await sampled(1)).toBe(await sampled(1));
    expect(await sampled(1)).not.toBe(await sampled(2));

    const format = {
      required: ["kind", "sizes"],
      properties: {
        kind: { anyOf: [{ const: "a" }, { const: "b" }] },
        sizes: { items: { $ref: "#/definitions/flag" }, minItems: 1, maxItems: 2 },
      },
      definitions: { flag: { type: "boolean" } },
    };
    const { answer, finish } = await ask("abc", {}, { format });
    expect(finish).toBe("stop");
    expect(new Ajv({ strict: false }).validate({ type: "object", ...format }, JSON.parse(answer))).toBe(true);

    const abort = new AbortController();
    const drain = async () => {
      for await (const _ of model.stream({ input: "abc", settings: DEFAULT_SETTINGS, signal: abort.signal }))
        abort.abort("enough");
    };
    await expect(drain()).rejects.toBe("enough");
    expect((await ask("abc", { max_tokens: 2 })).outputTokens).toBe(2);

    const { pid } = await model.placement();
    expect(await model.unload()).toBe(true);
    expect(isAlive(pid)).toBe(false);
  });

  it("says plainly that a file is damaged", async () => {
    const home = scratchCache();
    home.write("page.gguf", "<html>Not found</html>");
    await expect(open(home.path("page.gguf"))).rejects.toThrow("page.gguf is damaged or is not a GGUF model");
    const cut = await writeTinyModel(home.path("cut.gguf"));
    truncateSync(cut, statSync(cut).size >> 1);
    await expect(open(cut)).rejects.toThrow("it is cut short");

    const damage = {
      "not-numbers": { change: (name, values) => (name === "output" ? values.fill(Number.NaN) : values) },
      "no-layers": { metadata: { "llama.block_count": 9999 } },
    };
    for (const [name, how] of Object.entries(damage)) {
      const { model } = await open(await writeTinyModel(home.path(`${name}.gguf`), how));
      await expect(model.load(DEFAULT_SETTINGS)).rejects.toMatchObject({
        message: expect.stringContaining(`${name}.gguf`),
        remedy: expect.stringContaining("damaged"),
      });
    }
  });

  it("leaves no orphan when its parent is killed during an evaluation", async () => {
    const path = await writeTinyModel(scratchCache().path("m.gguf"));
    const script = `
      const model = await (await import("./dist/models/embedded/open.js")).openEmbedded(process.argv[1], { threads: 1 });
      const settings = ${JSON.stringify({ ...DEFAULT_SETTINGS, context: 32000 })};
      await model.load(settings);
      setTimeout(async () => console.log(String((await model.placement()).pid)), 300);
      for (;;) for await (const _ of model.stream({ input: "x ".repeat(15000), settings, cold: true }));`;
    const parent = spawn(process.execPath, ["--input-type=module", "-e", script, path], { cwd: ROOT });
    const pid = String(await once(parent.stdout, "data")).trim();
    expect(isAlive(pid)).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(() => isAlive(pid), { timeout: 3000 }).toBe(false);
  });

  it("says how to add node-llama-cpp where it is missing", () => {
    const home = scratchCache();
    for (const part of [
      "dist/support",
      "dist/models/embedded/install.js",
      "node_modules/zod",
      "package.json",
    ])
      cpSync(join(ROOT, part), home.path(part), { recursive: true });
    const script =
      'import("./dist/models/embedded/install.js").then((m) => m.requireEngine()).catch((e) => console.log(e.remedy))';
    const { stdout } = spawnSync(process.execPath, ["-e", script], {
      cwd: home.dir,
      encoding: "utf8",
      env: {},
    });
    const { optionalDependencies } = JSON.parse(home.read("package.json"));
    expect(stdout).toContain(`npm install node-llama-cpp@${optionalDependencies["node-llama-cpp"]}`);
  });
});
