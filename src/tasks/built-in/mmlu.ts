import Papa from "papaparse";
import { z } from "zod";
import { readBytes } from "../../support/files/text.js";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { strip } from "../python/text.js";
import { LETTERS, type Row, type Task } from "../task.js";
import { MMLU_SUBJECTS } from "./mmlu-subjects.js";

const rowSchema = z.object({
  question: z.string(),
  choices: z.array(z.string()).length(4),
  answer: z.int().min(0).max(3),
});

/** Hendrycks et al., Measuring Massive Multitask Language Understanding (2021). */
export const mmlu: Task = {
  name: "mmlu",
  metrics: ["acc"],
  subjects: MMLU_SUBJECTS,
  description: (subject) =>
    `The following are multiple choice questions (with answers) about ${subject?.replaceAll("_", " ")}.\n\n`,
  shots: { default: 0, pick: "first" },
  open: published({
    repo: "cais/mmlu",
    commit: "c30699e8356da336a370243923dbaf21066bb9fe",
    folder: "mmlu",
    locate: (split, subject) => {
      const name = split === "scored" ? "test" : "dev";
      return {
        hub: `${subject}/${name}-00000-of-00001.parquet`,
        local: [`${name}/${subject}_${name}.csv`, `mmlu-${subject}-${name}.parquet`],
      };
    },
    readOriginal,
  }),
  question: (fields) => {
    const { question, choices, answer } = fieldsOf(rowSchema, fields);
    const stem = strip(question);
    const text = `${stem}\n${choices.map((choice, index) => `${LETTERS[index]}. ${choice}\n`).join("")}Answer:`;
    const options = choices.map((label, index) => ({ text, answer: LETTERS[index] ?? "", label }));
    return { type: "multiple_choice", stem, options, gold: answer };
  },
};

/** The authors' files have no header, and a carriage return inside a cell is part of the prompt. */
function readOriginal(path: string): Row[] {
  const { data } = Papa.parse<string[]>(readBytes(path).toString(), { delimiter: ",", skipEmptyLines: true });
  return data.map(([question, ...rest], index) => ({
    place: `${path}, row ${index + 1}`,
    fields: { question, choices: rest.slice(0, -1), answer: LETTERS.indexOf(rest.at(-1)?.trim() ?? "") },
  }));
}
