import { z } from "zod";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { capitalize, strip } from "../python/text.js";
import { multipleChoice, type Task } from "../task.js";

const rowSchema = z.object({
  activity_label: z.string(),
  ctx_a: z.string(),
  ctx_b: z.string(),
  endings: z.array(z.string()).length(4),
  // A number in the authors' files, and text on the hub.
  label: z.literal([0, 1, 2, 3, "0", "1", "2", "3"]),
});

/** Zellers et al., HellaSwag: Can a Machine Really Finish Your Sentence? (2019). */
export const hellaswag: Task = {
  name: "hellaswag",
  metrics: ["acc", "acc_norm"],
  shots: { default: 0, pick: "random_but_item" },
  open: published({
    repo: "Rowan/hellaswag",
    commit: "218ec52e09a7e7462a5400043bb9a69a41d06b76",
    folder: "hellaswag",
    locate: (split) =>
      split === "scored"
        ? { hub: "data/validation-00000-of-00001.parquet", local: ["hellaswag_val*.jsonl"] }
        : { hub: "data/train-00000-of-00001.parquet", local: ["hellaswag_train*.jsonl"] },
  }),
  question: (fields) => {
    const { activity_label, ctx_a, ctx_b, endings, label } = fieldsOf(rowSchema, fields);
    const text = clean(`${activity_label}: ${ctx_a} ${capitalize(ctx_b)}`);
    return multipleChoice(text, endings.map(clean), Number(label));
  },
};

/** Removes WikiHow's markup. The spaces that this leaves behind are part of the benchmark. */
function clean(text: string): string {
  return strip(text)
    .replaceAll(" [title]", ". ")
    .replace(/\[[^\]\n]*\]/g, "")
    .replaceAll("  ", " ");
}
