import { z } from "zod";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { multipleChoice, type Task } from "../task.js";

const rowSchema = z.object({
  question: z.string(),
  choices: z.object({ text: z.array(z.string()), label: z.array(z.string()) }),
  answerKey: z.string(),
});

/** Clark et al., Think you have Solved Question Answering? Try ARC (2018). */
export function arc(level: "Easy" | "Challenge"): Task {
  return {
    name: `arc_${level.toLowerCase()}`,
    metrics: ["acc", "acc_norm"],
    shots: { default: 0, pick: "random" },
    open: published({
      repo: "allenai/ai2_arc",
      commit: "210d026faf9955653af8916fad021475a3f00453",
      folder: "arc",
      locate: (split) => {
        const name = split === "scored" ? "test" : "train";
        const file = `ARC-${level}-${name}.jsonl`;
        return { hub: `ARC-${level}/${name}-00000-of-00001.parquet`, local: [file, file.toLowerCase()] };
      },
    }),
    question: (fields) => {
      const { question, choices, answerKey } = fieldsOf(rowSchema, fields);
      return multipleChoice(`Question: ${question}\nAnswer:`, choices.text, choices.label.indexOf(answerKey));
    },
  };
}
