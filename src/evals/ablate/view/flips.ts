import { entryList, section } from "../../../report/blocks.js";
import type { Block, Entry, Tone } from "../../../report/document.js";
import { countOf, excerpt } from "../../../support/text.js";
import type { AblateRecord, Answer } from "../record.js";
import { flipsOf, pairsOf, type VariantPair } from "../summary.js";

const SHOWN_IN_TEXT = 2;
/** A page with thousands of changed items would not be read. */
const LISTED = 100;
const QUESTION_CHARACTERS = 600;
const ANSWER_CHARACTERS = 200;

/** The items that a variant got right and the baseline wrong, and the other way round. */
export function flipBlocks(record: AblateRecord, variant: string, noun: string): Block[] {
  const { fixed, broken } = flipsOf(pairsOf(record, variant));
  function listed(pairs: VariantPair[], verb: string, tone: Tone): Block[] {
    const part = pairs.length > LISTED ? ` (the first ${LISTED}; --export has all in flips.csv)` : "";
    const entries = pairs.slice(0, LISTED).map((pair) => entryOf(pair, tone));
    return section(
      `${variant} ${verb} ${countOf(pairs.length, noun)}${part}`,
      entryList(entries, SHOWN_IN_TEXT),
    );
  }
  return [...listed(fixed, "fixed", "good"), ...listed(broken, "broke", "bad")];
}

function entryOf([before, after]: VariantPair, tone: Tone): Entry {
  const { item, question, expected } = after;
  return {
    tone,
    title: `${item}: ${excerpt(question, QUESTION_CHARACTERS)}`,
    lines: [
      ...(expected === null ? [] : [`Right answer: ${excerpt(expected, ANSWER_CHARACTERS)}`]),
      ...[before, after].map((answer) => `${answer.variant}: ${answerText(answer)}`),
    ],
    whole: {
      question,
      answers: [before, after].map(({ variant, output, prediction }) => ({
        label: variant,
        text: output ?? prediction ?? "",
      })),
    },
  };
}

function answerText({ prediction, failures = [] }: Answer): string {
  const text = excerpt(prediction || "(no answer)", ANSWER_CHARACTERS);
  return failures.length > 0 ? `${text} (failed: ${failures.join(", ")})` : text;
}
