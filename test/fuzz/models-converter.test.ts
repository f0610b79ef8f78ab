import { readFileSync } from "node:fs";
import { gguf } from "@huggingface/gguf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { convert } from "../../src/models/convert/convert.js";
import { listTensors } from "../../src/models/convert/safetensors.js";
import { tokenizerMetadata, tokenizerSchema } from "../../src/models/convert/tokenizer.js";
import { Unconvertible } from "../../src/models/convert/unconvertible.js";
import { InputError } from "../../src/support/errors.js";
import { project } from "../support/cli.js";
import { fuzzing } from "../support/fuzz.js";
import { mutatedJson, oddWords } from "../support/mutations.js";
import { tinyRepository } from "../support/tiny-model.js";

const REPOSITORY = tinyRepository();
const VALUES = Float32Array.of(1, -2, 0.5, 4, 5, 6, 7, 8);
const HEADER = {
  a: { dtype: "F32", shape: [2, 3], data_offsets: [0, 24] },
  b: { dtype: "F32", shape: [2], data_offsets: [24, 32] },
};

function safetensors(header) {
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat(
    [BigUint64Array.of(BigInt(text.length)), text, VALUES].map((part) =>
      Buffer.from(part.buffer, part.byteOffset, part.byteLength),
    ),
  );
}

test("a damaged safetensors file is refused, or gives only values that it holds", async () => {
  const { path, write } = project();
  const whole = safetensors(HEADER);
  const files = fc.oneof(
    mutatedJson(HEADER).map(safetensors),
    fc.nat(whole.length).map((length) => whole.subarray(0, length)),
    fc.tuple(fc.nat(whole.length - 33), fc.nat(255)).map(([at, byte]) => Buffer.from(whole.with(at, byte))),
  );
  async function valuesIn(bytes) {
    write("w", bytes);
    const tensors = await listTensors(path("w"));
    const read = await Promise.all(
      tensors.map((each) =>
        each.read(
          0,
          each.shape.reduce((a, b) => a * b, 1),
        ),
      ),
    );
    return read.flatMap((values) => [...values]);
  }
  expect(await valuesIn(whole)).toEqual([...VALUES]);
  const property = fc.asyncProperty(files, async (bytes) => {
    const values = await valuesIn(bytes).catch((error) =>
      error instanceof Unconvertible ? [] : Promise.reject(error),
    );
    expect(values.filter((value) => !VALUES.includes(value))).toEqual([]);
  });
  await fc.assert(property, fuzzing(40));
});

test("every token of a vocabulary keeps its text and its id", () => {
  const words = fc.oneof(oddWords, fc.constantFrom("__proto__", "7", "Ġthe"));
  const property = fc.property(fc.uniqueArray(words, { minLength: 1 }), (tokens) => {
    const file = JSON.parse(REPOSITORY["tokenizer.json"]);
    file.added_tokens = [];
    file.model.vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
    const metadata = tokenizerMetadata(
      tokenizerSchema.parse(file),
      { eos_token: tokens.at(-1) },
      tokens.length,
    );
    expect(metadata["tokenizer.ggml.tokens"]).toEqual(tokens);
    expect(metadata["tokenizer.ggml.eos_token_id"]).toBe(tokens.length - 1);
  });
  fc.assert(property, fuzzing(40));
});

test("a repository with one odd value is refused by name, or becomes a file that another reader opens", async () => {
  const { path, write } = project(REPOSITORY);
  const source = { paths: Object.keys(REPOSITORY), download: async (name) => path(name) };
  const withHeads = (heads) => ({
    ...JSON.parse(REPOSITORY["config.json"]),
    num_attention_heads: 2 * heads,
    num_key_value_heads: heads,
  });
  const changes = fc.oneof(
    fc.constantFrom(1, 32).map((heads) => ["config.json", withHeads(heads)]),
    ...["config.json", "tokenizer.json", "tokenizer_config.json"].map((name) =>
      mutatedJson(JSON.parse(REPOSITORY[name])).map((json) => [name, json]),
    ),
  );
  const property = fc.asyncProperty(changes, async ([name, json]) => {
    write(name, JSON.stringify(json));
    const refusal = await convert("org/tiny", source, { path: path("out.gguf"), type: "F16" }, {}).catch(
      (error) => error,
    );
    write(name, REPOSITORY[name]);
    if (refusal) return void expect(refusal).toBeInstanceOf(InputError);
    const { metadata, tensorInfos, tensorDataOffset } = await gguf(path("out.gguf"), {
      allowLocalFile: true,
    });
    const { offset, shape } = tensorInfos.at(-1);
    expect(readFileSync(path("out.gguf")).length).toBe(
      Number(tensorDataOffset + offset + 2n * shape[0] * shape[1]),
    );
    // llama.cpp rotates a head's rows in pairs, and holds each count in 32 bits.
    expect(metadata["llama.rope.dimension_count"] % 2).toBe(0);
    if (name === "config.json") expect(metadata["llama.context_length"]).toBe(json.max_position_embeddings);
  });
  await fc.assert(property, fuzzing(10));
});
