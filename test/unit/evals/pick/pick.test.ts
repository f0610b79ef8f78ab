import { expect, test } from "vitest";
import { choose } from "../../../../src/evals/pick/choose.js";
import { estimateMemory } from "../../../../src/models/memory-estimate.js";

const timed = (model, size_bytes, times) => ({
  model,
  size_bytes,
  outcomes: times.map((ms, id) => ({ id: String(id), passed: ms > 0, ms: Math.abs(ms) })),
});
const namesOf = ({ pick, ties }) => [pick.model, ...ties.map(({ model }) => model)];

test("by speed, times that the cases cannot tell apart go to the incumbent, and then to the smaller", () => {
  const finalists = [
    timed("slow", 1, [900, 950, 880, 910, 990, 940]),
    timed("small", 2, [520, 480, 530, 470, 510, 500]),
    timed("large", 3, [480, 510, 470, 520, 490, 495]),
  ];
  expect(namesOf(choose(finalists, "speed", null))).toEqual(["small", "large"]);
  expect(namesOf(choose(finalists, "speed", "large"))).toEqual(["large", "small"]);
  expect(namesOf(choose(finalists, "speed", "slow"))).toEqual(["small", "large"]);
});

test("a case that one of them failed is timed for none", () => {
  const finalists = [timed("careful", 1, [100, 100, 5000]), timed("hasty", 2, [200, 200, -1])];
  expect(namesOf(choose(finalists, "speed", null))).toEqual(["careful"]);
});

test("by size, a model is a tie only while the paired test cannot tell it from the pick", () => {
  const passing = (count) => Array.from({ length: 40 }, (_, place) => (place < count ? 1 : -1));
  const finalists = [
    timed("pick", 1, passing(33)),
    timed("near", 2, passing(36)),
    timed("better", 3, passing(40)),
  ];
  expect(namesOf(choose(finalists, "size", "better"))).toEqual(["pick", "near"]);
});

const llama = {
  block_count: 32,
  embedding_length: 4096,
  "attention.head_count": 32,
  "attention.head_count_kv": 8,
};

test.for([
  ["grouped attention", {}, 4096],
  ["a context beyond the trained one", { context_length: 8192 }, 1024],
  [
    "heads given by layer",
    { "attention.head_count_kv": Array.from({ length: 32 }, (_, n) => (n % 2) * 8) },
    2048,
  ],
  ["a hybrid model", { full_attention_interval: 4 }, 1024],
  ["a sliding window", { "attention.sliding_window": 512, "attention.sliding_window_pattern": 2 }, 2048 + 64],
  ["a compressed key", { "attention.kv_lora_rank": 512, "rope.dimension_count": 64 }, 1152],
  ["a header without layers", { block_count: -1 }, 0],
])("the cache at 32K for %s", ([, changes, megabytes]) => {
  const fields = Object.entries({ ...llama, ...changes }).map(([name, value]) => [`x.${name}`, value]);
  const metadata = { "general.architecture": "x", ...Object.fromEntries(fields) };
  expect(estimateMemory(0, metadata, 32_768).likelyMb - estimateMemory(0, null, 32_768).likelyMb).toBe(
    megabytes,
  );
});
