import { z } from "zod";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { strip } from "../python/text.js";
import type { Task } from "../task.js";

const rowSchema = z.object({
  sentence: z.string().includes("_"),
  option1: z.string(),
  option2: z.string(),
  answer: z.enum(["1", "2"]),
});

/** Sakaguchi et al., WinoGrande: An Adversarial Winograd Schema Challenge at Scale (2019). */
export const winogrande: Task = {
  name: "winogrande",
  metrics: ["acc"],
  shots: { default: 0, pick: "random_but_item" },
  open: published({
    repo: "allenai/winogrande",
    commit: "01e74176c63542e6b0bcb004dcdea22d94fb67b5",
    folder: "winogrande",
    locate: (split) =>
      split === "scored"
        ? { hub: "winogrande_xl/validation-00000-of-00001.parquet", local: ["dev.jsonl"] }
        : { hub: "winogrande_xl/train-00000-of-00001.parquet", local: ["train_xl.jsonl", "train_*.jsonl"] },
  }),
  question: (fields) => {
    const { sentence, option1, option2, answer } = fieldsOf(rowSchema, fields);
    const blank = sentence.indexOf("_");
    const [opening, ending] = [sentence.slice(0, blank), strip(sentence.slice(blank + 1))];
    const options = [option1, option2].map((label) => ({ text: opening + label, answer: ending, label }));
    return { type: "multiple_choice", stem: sentence, options, gold: Number(answer) - 1 };
  },
};
