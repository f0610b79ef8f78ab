import { z } from "zod";
import { readText } from "../../support/files/text.js";
import { published } from "../data/published.js";
import { fieldsOf } from "../data/rows.js";
import { sizeOf, strip } from "../python/text.js";
import type { Row, Task } from "../task.js";

const rowSchema = z.object({ page: z.string() });

const PAIRED = [/\([^)]*\)/g, /\[[^\]]*\]/g, /\{[^}]*\}/g, /"[^"]*"/g, /'[^']*'/g];

/** Merity et al., Pointer Sentinel Mixture Models (2016). */
export const wikitext: Task = {
  name: "wikitext",
  metrics: ["word_perplexity", "byte_perplexity", "bits_per_byte"],
  shots: { default: 0, pick: "first" },
  open: published({
    repo: "EleutherAI/wikitext_document_level",
    commit: "647234772b9554e208af6c826f23b99e3cac88c8",
    folder: "wikitext2",
    locate: () => ({ hub: "wikitext-2-raw-v1/wikitext-2-raw-v1-test.parquet", local: ["wiki.test.raw"] }),
    readOriginal: splitArticles,
  }),
  question: (fields) => {
    const { page } = fieldsOf(rowSchema, fields);
    return { type: "loglikelihood_rolling", text: detokenize(page), ...sizeOf(page) };
  },
};

function splitArticles(path: string): Row[] {
  return readText(path)
    .split(/\n(?= = [^=\n].* = $)/m)
    .filter((page) => page.trim() !== "")
    .map((page, index) => ({ place: `${path}, article ${index + 1}`, fields: { page } }));
}

/** Undoes the corpus's tokenization as the harness does, oddities included. The order matters. */
function detokenize(page: string): string {
  let text = page.replaceAll("s '", "s'").replace(/\/' \d\//g, "/'[0-9]/");
  for (const mark of "-,.") text = text.replaceAll(` @${mark}@ `, mark);
  for (const mark of ":;.!?,") text = text.replaceAll(` ${mark} `, `${mark} `);
  for (const pair of PAIRED) {
    text = text.replace(pair, (span) => span.charAt(0) + strip(span.slice(1, -1)) + span.slice(-1));
  }
  return text
    .replaceAll("= = = =", "====")
    .replaceAll("= = =", "===")
    .replaceAll("= =", "==")
    .replaceAll(" ° ", "°")
    .replaceAll(" \n", "\n")
    .replaceAll("\n ", "\n")
    .replaceAll(" N ", " 1 ")
    .replaceAll(" 's", "'s");
}
