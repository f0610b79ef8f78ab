// The test models that only llama.cpp's converter takes, and where they are kept.
import { homedir } from "node:os";
import { join } from "node:path";

const TOOLS = process.env.SWAPGATE_CI_TOOLS ?? join(homedir(), ".cache/swapgate-ci");
const SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct";

export const CONVERTER = join(TOOLS, "converter/convert_hf_to_gguf.py");

export const CONVERTED = {
  tools: {
    repo: "ibm-granite/granite-4.0-350m",
    path: join(TOOLS, "models/granite-4.0-350m-Q8_0.gguf"),
    flags: ["--outtype", "q8_0"],
  },
  vision: {
    repo: SMOLVLM,
    path: join(TOOLS, "models/SmolVLM-256M-Instruct-Q8_0.gguf"),
    flags: ["--outtype", "q8_0"],
  },
  projector: {
    repo: SMOLVLM,
    path: join(TOOLS, "models/mmproj-SmolVLM-256M-Instruct-Q8_0.gguf"),
    flags: ["--outtype", "q8_0", "--mmproj"],
  },
};
