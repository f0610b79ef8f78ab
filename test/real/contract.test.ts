import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "../../dist/models/connect.js";
import { generate } from "../../dist/models/generate.js";
import { DEFAULT_SETTINGS } from "../../dist/models/settings.js";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { startLlamaServer, startOllama } from "../support/real-servers.js";
import { testModelGguf } from "../support/test-model.js";

const CONTEXT = 512;
const FRANCE = [{ role: "user", content: "What is the capital of France?" }];
const onLlamaServer = (gguf) => startLlamaServer(gguf, ["-c", String(CONTEXT)]);

const BACKENDS = [
  { kind: "ollama", needs: ["ollama"], start: (gguf) => startOllama({ smol: gguf }), name: () => "smol" },
  { kind: "llama-server", needs: ["llama-server"], start: onLlamaServer, name: () => undefined },
  {
    kind: "openai-compatible",
    needs: ["llama-server"],
    start: onLlamaServer,
    name: () => undefined,
    forced: true,
  },
  { kind: "embedded", needs: [], start: () => undefined, name: (gguf) => gguf },
];

for (const { kind, needs, start, name, forced } of BACKENDS) {
  describeWith(["model", ...needs], `the model contract on ${kind}`, () => {
    let server;
    let target;
    let model;
    const settings = { ...DEFAULT_SETTINGS, context: CONTEXT, max_tokens: 12 };
    const ask = (input, changes = {}, extra = {}) =>
      generate(model, { input, settings: { ...settings, ...changes }, ...extra });

    beforeAll(async () => {
      const gguf = await testModelGguf();
      server = await start(gguf);
      target = { model: name(gguf), host: server?.url, backend: forced ? kind : undefined, threads: 1 };
      model = await connect(target);
    });
    afterAll(async () => {
      await model?.close();
      await server?.stop();
    });

    test("says what it is, and loads with the context asked for", async () => {
      expect(model.server.kind).toBe(kind);
      if (!forced)
        expect(model.identity).toMatchObject({
          digest: expect.stringMatching(/^sha256:[\da-f]{64}$/),
          quantization: "F16",
        });
      expect((await model.load(settings)).context).toBe(CONTEXT);
    });

    test("streams an answer through the chat template, with real token counts", async () => {
      const reply = await ask(FRANCE);
      expect(reply.answer).toMatch(/^The capital of France is Paris/);
      expect(reply.arrivalsMs.length).toBeGreaterThan(5);
      expect(reply.promptTokens).toBeGreaterThan(12);
      expect(reply.tokensPerSecond).toBeGreaterThan(0);
    });

    test("continues raw text, and stops at the token limit", async () => {
      const reply = await ask("one, two, three, four,", { max_tokens: 4 });
      expect(reply).toMatchObject({
        answer: " five, six,",
        finish: "length",
        promptTokens: 8,
        outputTokens: 4,
      });
    });

    test("stops before a stop string", async () => {
      expect(await ask(FRANCE, { stop: [" is"] })).toMatchObject({
        answer: "The capital of France",
        finish: "stop",
      });
    });

    test("constrains output to a schema", async () => {
      const format = {
        type: "object",
        properties: { city: { enum: ["Paris"] } },
        required: ["city"],
        additionalProperties: false,
      };
      expect(JSON.parse((await ask(FRANCE, { max_tokens: 40 }, { format })).answer)).toEqual({
        city: "Paris",
      });
    });

    test("refuses a prompt that does not fit, even when only an old turn is too long", async () => {
      const history = [
        { role: "user", content: "word ".repeat(CONTEXT) },
        { role: "assistant", content: "Yes." },
      ];
      await expect(ask([...history, ...FRANCE])).rejects.toMatchObject({ fault: "context_overflow" });
    });

    test("can be aborted, and answers again afterwards", async () => {
      const abort = new AbortController();
      const read = async () => {
        const request = {
          input: "1, 2, 3,",
          settings: { ...settings, max_tokens: 400 },
          signal: abort.signal,
        };
        for await (const _ of model.stream(request)) abort.abort(new Error("enough"));
      };
      await expect(read()).rejects.toThrow("enough");
      expect((await ask(FRANCE)).answer).toContain("Paris");
    });

    test("runs the gate, and finds the model's memory", async () => {
      await model.unload();
      const folder = project({
        "cases/a.jsonl": [{ id: "a", messages: FRANCE, must_include: "Paris", settings: { stop: ["."] } }],
      });
      const flags = Object.entries(target).flatMap(([flag, value]) =>
        value ? [`--${flag}`, String(value)] : [],
      );
      const summary = (await folder.run(["run", ...flags, "--context", String(CONTEXT), "--json"])).json();
      expect(summary.usable_for).toEqual(["general"]);
      expect(summary.peak_memory_mb).toBeGreaterThan(250);
      if (kind === "ollama" && process.platform === "linux") {
        expect(Math.abs(summary.peak_memory_mb / runnerHighWaterMb(server.pid()) - 1)).toBeLessThan(0.1);
      }
    });
  });
}

function runnerHighWaterMb(serverPid) {
  const runner = execFileSync("pgrep", ["-P", String(serverPid)], { encoding: "utf8" }).trim();
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${runner}/status`, "utf8"))[1]) / 1024;
}
