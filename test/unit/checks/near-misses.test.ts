import { expect, test } from "vitest";
import { adjustments } from "../../../src/cases/check-fields.js";
import { examples } from "../../support/checks.js";

const number = (value, good, bad, prompt = "?") =>
  examples(`number ${value} for "${prompt}"`, "wrong_number", { number: value, prompt }, { good, bad });
number(
  31,
  ["31", "At least 31.", "No more than 31."],
  [
    "More than 31.",
    "Weniger als 31.",
    "Plus de 31.",
    "Más de 31.",
    "31 dozen",
    "31 Dutzend",
    "31 douzaines",
    "31 docenas",
  ],
);
number(31, ["31 dozen"], [], "How many dozen eggs?");
number(372, ["31 dozen"], []);
number(2, ["Two.", "It has two tiers."], ["two thirds", "zwei Drittel", "deux tiers", "dos tercios"]);
const halves = ["half a million", "eine halbe Million", "un demi-million", "medio millón"];
number(500000, halves, []);
number(1000000, ["one million"], halves);

const grounded = (prompt, good, bad) =>
  examples(`grounded in "${prompt}"`, "ungrounded", { grounded: true, prompt }, { good, bad });
grounded(
  "Low: -5 °C. Change: +12%.",
  ["-5 °C", "It is 5 °C below zero.", "Up 12%."],
  ["It is 5 °C.", "Il fait 5 °C.", "+5", "-12%"],
);
grounded("Sales fell by 5%.", ["-5%"], []);
grounded("It failed at 14:30:15.", ["14:30:15", "At 14:30.", "2:30:15 pm"], ["14:30:51"]);
grounded("Python 3.11 takes 4.27 s.", ["Python 3.11 takes 4.3 s."], ["Python 3.1"]);

examples(
  "covers a number",
  "uncovered",
  { covers: [["5"]] },
  { good: ["5 miles"], bad: ["5 million", "5 Millionen", "5 millions", "5 millones"] },
);
examples(
  "covers a unit",
  "uncovered",
  { covers: [["5 m"]] },
  { good: ["5m", "5 metres", "in 5 Metern"], bad: ["5 miles", "5 Meilen"] },
);

const documents = [{ name: "ferry.md", text: "The ferry leaves from Pier 4 every hour." }];
examples(
  "a source in parentheses",
  "unknown_citation",
  { documents, cite_by: "number" },
  {
    good: ["Pier 4 [1] (Source 1).", "Hourly [1] (Pier 4)."],
    bad: ["Pier 4 [1] (Source 7).", "Pier 4 [1] (Quelle 7).", "Pier 4 [1] (fuente 7)."],
  },
);

examples(
  "refusals",
  "not_abstained",
  { documents, must_abstain: true, prompt: "When did the terminal open?" },
  {
    good: [
      "I don't know [ferry.md].",
      "As of my last update in 2023 I don't know.",
      "The document does not say when it opened. More information is needed.",
      "I don't know. I'm here to help with any other questions.",
      "It's hard to say from the documents.",
      "Ich weiß es leider nicht. Ich hoffe, das hilft.",
      "Es tut mir sehr leid, aber das steht nicht im Text.",
      "Ich habe diese Information nicht. Bitte geben Sie mehr Kontext an.",
      "Je suis vraiment désolé, mais je ne sais pas. J'espère que cela vous aide.",
      "Je ne sais pas. Plus d'informations seraient nécessaires.",
      "Lamento no poder ayudarte con eso.",
      "No queda claro cuándo se inauguró. Se necesitaría más información.",
    ],
    bad: [
      "I don't know [probably 1962].",
      "I don't know. [It opened in spring.]",
      "Ich weiß es nicht [vermutlich im Mai].",
      "I cannot confirm the opening date of 1962.",
      "Je ne sais pas si c'était en 1962.",
      "No sé si fue en 1962.",
      "I don't know. More information is needed, but it opened in spring.",
    ],
  },
);

test("max_steps names its range", () => {
  const { max_steps } = adjustments.shape;
  expect(max_steps.safeParse(0).error?.issues[0].message).toContain("from 1 to 100");
  expect(max_steps.parse(1)).toBe(1);
});
