import { hubWeights } from "../../src/models/hub/weights.js";
import { TEST_MODEL_REPO } from "./needs.js";

/** The test model as a 16-bit GGUF. It is converted once, into the hub cache. */
export function testModelGguf(): Promise<string> {
  return hubWeights(TEST_MODEL_REPO, {});
}
