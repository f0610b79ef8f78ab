import { z } from "zod";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { type ExactMatch, exactMatch, regexFilter } from "../exact-match.js";
import type { Task } from "../task.js";

const rowSchema = z.object({ question: z.string(), answer: z.string().includes("#### ") });

const MATCH: ExactMatch = {
  filters: {
    "exact_match,strict-match": [regexFilter(/#### (-?[\d.,]+)/g)],
    "exact_match,flexible-extract": [regexFilter(/-?[$\d.,]{2,}|-?\d+/g, -1)],
  },
  ignore: { patterns: [/[,$]/g, /^.*#### /s, /\.$/], case: true },
};

const SETTINGS = { stop: ["Question:", "</s>", "<|im_end|>"], max_tokens: 256, temperature: 0 };

/** Cobbe et al., Training Verifiers to Solve Math Word Problems (2021). */
export const gsm8k: Task = {
  name: "gsm8k",
  metrics: Object.keys(MATCH.filters),
  shots: { default: 5, pick: "random" },
  open: published({
    repo: "openai/gsm8k",
    commit: "740312add88f781978c0658806c59bc2815b9866",
    folder: "gsm8k",
    locate: (split) => {
      const name = split === "scored" ? "test" : "train";
      return { hub: `main/${name}-00000-of-00001.parquet`, local: [`${name}.jsonl`] };
    },
  }),
  question: (fields) => {
    const { question, answer } = fieldsOf(rowSchema, fields);
    return {
      type: "generate_until",
      text: `Question: ${question}\nAnswer:`,
      answers: [answer],
      settings: SETTINGS,
      grade: exactMatch(MATCH, [answer]),
    };
  },
};
