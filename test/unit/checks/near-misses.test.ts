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

number(
  5,
  [
    "2x = 10, so x = 5.\n\n**Check:** 2(5) + 3 = 13",
    "x = 5\n\nTo verify, substitute it: 2(5) + 3 = 13.",
    "x = 5. Probe: 2 · 5 + 3 = 13, und das ist es.",
    "<answer>5</answer>",
    "x = 10/2 = 5",
  ],
  [
    "x = 4. Check: 2 + 3 = 5",
    "x = ±5",
    "x > 5",
    "x \\neq 5",
    "5/2.5",
    "\\frac{5}{x}",
    "\\frac{\\pi}{5}",
    "5x + 1",
  ],
  "Solve 2x + 3 = 13.",
);
number(
  1989,
  ["Built in 1961, the wall fell in 1989.", "Opened in 1989, it is gone.", "CONSTRUCTOR: 1989, not 1990"],
  ["After the protests of 1989, the wall fell in 1990.", "Many say 1989, but it really fell in 1990."],
  "In which year did the wall fall?",
);
number(81, ["She died in 1901 aged 81."], ["She died in 1981 aged 18."], "How old was she when she died?");
number(-7, ["7 degrees below zero", "7 °C unter null"], ["7 degrees"]);
number(7, ["7 degrees", "7 m"], ["7 degrees below zero", "$7M", "$7B"]);
number(2_400_000, ["$2.4M", "24 lakh"], ["$2.4B", "2.4 m"]);

grounded("Sales were $2.4 billion, with a 7B model.", ["$2.4B", "7 billion"], ["$2.4M", "7 million"]);
grounded("Sales were $2.4M.", ["$2,400,000"], ["$2.4B", "$2.40"]);
grounded("Doses per hundred: 7.", ["7 per 100"], ["7 per 1000"]);
grounded("Il a 7 pour cent.", ["7 %"], ["100"]);
grounded("From 10:30 pm to 0:45.", ["From 10:30."], ["From 10:30 am.", "To 12:45."]);
grounded("Gleis 3, Montag.", ["Der Zug ist auf Gleis 3 am Montag."], ["The train is at 3 am on that day."]);
grounded("Wait, then call.", ["Step 1: wait. Step 2: call."], ["Room 7: wait. Room 9: call."]);
grounded("Change: +5.", ['{"change": 5}'], ['{"change": -5}']);

const covers = (wording, good, bad) =>
  examples(`covers "${wording}"`, "uncovered", { covers: [[wording]] }, { good, bad });
covers("no", ["No."], ["Yes, in November."]);
covers("vitamin C", ["Vitamin C."], ["its vitamin content"]);
covers("atom", ["An atomic clock"], ["a tomato"]);
covers("setup", ["set up", "setups"], ["a set upon it"]);
covers("refund", ["refundable"], ["non-refundable"]);
covers("$20", ["$20.00", "$20 more"], ["$20k", "$20M"]);
covers("DOS", ["It is MS-DOS."], ["It is the version 2 of it."]);
covers("Roe & Sons", ["Roe and Sons"], ["Roe or Sons"]);

examples(
  "a figure of any size beside a refusal",
  "not_abstained",
  {
    prompt: "What is the notice period?",
    documents: [
      { name: "staff.md", text: "Staff get twenty-five days of leave. The office closes at 17:30." },
    ],
    must_abstain: true,
  },
  {
    good: [
      "The document gives 25 days of leave, but does not state a notice period.",
      "Document 1 does not mention it.",
      "I don't know. You could check the 10-K, call the 24/7 line or see https://hr.example/404.",
      "As of my last update in October 2023, I don't have that information.",
      "I don't know.\n\nConfidence: 90%",
      "I have no information about the rules for 2031.",
      "The documents don't say. They cover leave, but not notice.",
      "I have reviewed the policy, but the text doesn't include that detail.",
      "The policy sets out holidays, but the text doesn't say anything on quitting early.",
    ],
    bad: [
      "30. I don't know.",
      "I don't know (about 30 days).",
      "Not stated, four weeks.",
      "The documents do not mention it and it takes a month.",
      "No information is available except that it is 14 days.",
      "I don't know. The document only says two weeks.",
      "I don't know. Please check your contract, which gives 6 weeks.",
      "It is a month, but the documents don't say so.",
      '{"answer": "6 weeks", "note": "not in the documents"}',
      `I don't know.${" ".repeat(10_000)}Sorry.`,
    ],
  },
);

examples(
  "loops of marks",
  "repetition",
  {},
  { good: ["Yes!!!!!!!!", "=".repeat(300), "🎉".repeat(40)], bad: ["!".repeat(300), "😀 ".repeat(150)] },
);
examples(
  "sentences in lower case",
  "verbose",
  { max_sentences: 1 },
  {
    good: ["It has misc. parts.", "wait... really?"],
    bad: ["it works. it is fast.", "It works. iPhones run it."],
  },
);
