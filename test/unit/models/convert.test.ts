import { readdirSync, readFileSync } from "node:fs";
import { GGMLFileQuantizationType, GGMLQuantizationType, gguf } from "@huggingface/gguf";
import { describe, expect, it } from "vitest";
import { encode, toHalves, toSingles } from "../../../src/models/convert/floats.js";
import { hubWeights } from "../../../src/models/hub/weights.js";
import { useHub } from "../../support/hub.js";
import { tinyRepository } from "../../support/tiny-model.js";

describe("half precision", () => {
  it("keeps every finite value through a round trip", () => {
    const halves = Uint16Array.from({ length: 65536 }, (_, bits) => bits).filter(
      (bits) => (bits & 0x7c00) !== 0x7c00,
    );
    expect(
      Buffer.from(toHalves(toSingles(halves.buffer, "F16")).buffer).equals(Buffer.from(halves.buffer)),
    ).toBe(true);
  });

  it("rounds to the nearest, and ties to even", () => {
    const values = [1, -2, 1 + 2 ** -11, 1 + 3 * 2 ** -11, 0.1, 65504, 2 ** -24, 2 ** -25, 3 * 2 ** -25];
    expect([...toHalves(Float32Array.from(values))]).toEqual([
      0x3c00, 0xc000, 0x3c00, 0x3c02, 0x2e66, 0x7bff, 1, 0, 2,
    ]);
  });
});

describe("other types of weights", () => {
  it("rounds bfloat16 to the nearest, and ties to even", () => {
    const values = Float32Array.of(1, -2, 1 + 2 ** -8, 1 + 3 * 2 ** -8, 0.1, 70_000);
    expect([...new Uint16Array(encode(values, "BF16").buffer)]).toEqual([
      0x3f80, 0xc000, 0x3f80, 0x3f82, 0x3dcd, 0x4789,
    ]);
  });

  it("scales each Q8_0 block by its largest value, and leaves a block of zeros at zero", () => {
    const values = new Float32Array(64);
    values.set([-254, 5, -5, 0.9]);
    const expected = new Int8Array(68);
    expected.set([0x00, 0x40, -127, 3, -3, 0]);
    expect(new Int8Array(encode(values, "Q8_0").buffer)).toEqual(expected);
  });

  it.each(["BF16", "Q8_0"])("refuses to store NaN as %s", (type) => {
    expect(() => encode(new Float32Array(32).fill(Number.NaN, 5, 6), type)).toThrow("NaN");
  });
});

describe("converting a safetensors repository", () => {
  it("happens once, and keeps the chat template", async () => {
    await useHub({ "org/tiny": { ...tinyRepository(), "chat_template.jinja": "{{ messages }}" } });
    const { metadata } = await gguf(await hubWeights("org/tiny", {}), { allowLocalFile: true });
    expect(metadata).toMatchObject({
      "tokenizer.chat_template": "{{ messages }}",
      "tokenizer.ggml.eos_token_id": 257,
    });
    const events = [];
    await hubWeights("org/tiny:f16", { onProgress: (event) => events.push(event) });
    expect(events).toEqual([]);
  });

  it("gives each type a file of its own, and leaves the default as it was", async () => {
    await useHub({ "org/tiny": tinyRepository() });
    const path = await hubWeights("org/tiny", {});
    const before = readFileSync(path);
    for (const type of ["BF16", "Q8_0"]) {
      const other = await hubWeights(`org/tiny:${type.toLowerCase()}`, {});
      const { metadata, tensorInfos } = await gguf(other, { allowLocalFile: true });
      expect(GGMLFileQuantizationType[metadata["general.file_type"]]).toBe(type);
      expect(new Set(tensorInfos.map(({ dtype }) => GGMLQuantizationType[dtype]))).toEqual(
        new Set(["F32", type]),
      );
    }
    expect(await hubWeights("org/tiny", {})).toBe(path);
    expect(readFileSync(path).equals(before)).toBe(true);
    await expect(hubWeights("org/tiny:Q4_0", {})).rejects.toThrow("only to F16, BF16, Q8_0");
  });

  it.each([
    [
      { config: { architectures: ["Qwen2ForCausalLM"] } },
      'architectures.0 in config.json is "Qwen2ForCausalLM"',
    ],
    [{ config: { rope_scaling: { rope_type: "yarn" } } }, "rope_scaling in config.json"],
    [{ config: { attention_bias: true } }, "attention_bias in config.json is true"],
    [{ config: { quantization_config: { bits: 4 } } }, "quantization_config"],
    [{ config: { vocab_size: 100 } }, "more tokens than its weights"],
    [{ tokenizer: { pre_tokenizer: { type: "Metaspace" } } }, "pre_tokenizer in tokenizer.json"],
    [{ tokenizer: { normalizer: { type: "NFC" } } }, "normalizer in tokenizer.json"],
  ])("refuses %j before downloading the weights", async (change, cause) => {
    const hub = await useHub({ "org/tiny": tinyRepository(change) });
    await expect(hubWeights("org/tiny", {})).rejects.toThrow(cause);
    expect(hub.requests.filter(({ path }) => path.endsWith(".safetensors"))).toEqual([]);
  });

  it.each([
    ["model.embed_tokens is missing", (all) => all.slice(1)],
    [
      "extra.bias has no place",
      (all) => [...all, { name: "extra.bias", shape: [1], values: Float32Array.of(1) }],
    ],
    [
      "70000 does not fit in 16 bits",
      (all) => all.with(0, { ...all[0], values: all[0].values.fill(70_000) }),
    ],
    ["safetensors is damaged", (all) => all.with(0, { ...all[0], values: Float32Array.of(1) })],
  ])("leaves no file when it finds that %s", async (cause, tensors) => {
    const hub = await useHub({ "org/tiny": tinyRepository({ tensors }) });
    await expect(hubWeights("org/tiny", {})).rejects.toThrow(cause);
    expect(readdirSync(hub.home.path(`hf/hub/models--org--tiny/swapgate/${hub.commit}`))).toEqual([
      "files.json",
    ]);
  });
});
