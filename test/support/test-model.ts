import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { CONVERTED } from "../../scripts/converted-models.mjs";
import { hubWeights } from "../../src/models/hub/weights.js";
import { TEST_MODEL_REPO } from "./needs.js";

/** granite-4.0-350m, which calls tools. A suite that uses it needs "tool model". */
export const TOOL_MODEL = CONVERTED.tools.path;
/** SmolVLM-256M-Instruct, which reads images through its projector. A suite needs "vision model". */
export const VISION_MODEL = CONVERTED.vision.path;
export const VISION_PROJECTOR = CONVERTED.projector.path;

/** The test model as a 16-bit GGUF. It is converted once, into the hub cache. */
export function testModelGguf(): Promise<string> {
  return hubWeights(TEST_MODEL_REPO, {});
}

/** Writes the test model to `path` as Q8_0. */
export async function quantizedTestModel(path: string): Promise<string> {
  await promisify(execFile)("llama-quantize", [await testModelGguf(), path, "Q8_0", "1"]);
  return path;
}
