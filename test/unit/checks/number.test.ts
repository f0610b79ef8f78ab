import { readNumber } from "../../../src/support/exact-number.js";
import { examples } from "../../support/checks.js";

const asks = (prompt, number, locale, good, bad = []) =>
  examples(
    `${locale ?? "no locale"}: ${prompt} ${number}`,
    "wrong_number",
    { prompt, number, locale },
    { good, bad },
  );

asks(
  "How many years did the queen rule?",
  31,
  undefined,
  [
    "Thirty-one.",
    "She ruled for 31 years, from 1702 to 1733.",
    "From 1702 to 1733, she ruled for 31 years.",
    "Crowned at 19, she ruled for 31 years.",
    "31 years (11,322 days).",
    "It is 31 rather than 30.",
    "Not 30, but 31.",
    "1733 - 1702 = 31",
    "31, because 1733 - 1702 leaves 31.",
    "She ruled for 31 years. Her son ruled for 4.",
    "Some say 30, others 32.\n\n**Answer:** 31\n\nSee chapter 7.",
    "The answer is 30. Wait, it is 31.",
    "1. Crowned in 1702.\n2. Died in 1733.\n3. So she ruled **31** years.",
  ],
  [
    "It is 30 rather than 31.",
    "It was not 31.",
    "31 is wrong; it was 30.",
    "30 or 31.",
    "31 or 32 years.",
    "Between 31 and 35 years.",
    "29-31 years.",
    "Crowned at 31, she ruled for 12 years.",
    "She ruled for 12 years (until she was 31).",
    "The answer is 31. Wait, it is 30.",
    "I first got 31.\nAnswer: 30",
    "Thirty-one and a half.",
    "It could be 29, 30, or 31.",
    "It could be 31, 32, or 33.",
    "31, 32, 33, 34",
    "One hundred and thirty-one.",
    "-31",
  ],
);
asks(
  "When was the tower completed?",
  1889,
  undefined,
  ["The tower was begun in 1887 and completed in 1889.", "On 31 March 1889, at 300 metres."],
  ["The tower was begun in 1889 and completed in 1891."],
);
asks(
  "Which port does it use?",
  8920,
  undefined,
  ["It moved from port 8096 to 8920.", "It was 8096. It is now 8920."],
  ["It moved from 8920 to 8096."],
);
asks(
  "How long does the meeting last?",
  90,
  undefined,
  ["There are 3 parts. The meeting lasts 90 minutes."],
  ["There are 90 slides. The meeting lasts 30 minutes."],
);
asks(
  "A box holds 6 eggs. Ann has 4 boxes and eats 3 eggs. How many eggs are left?",
  21,
  undefined,
  [
    "She has 24 eggs. After eating 3, she has 21.",
    "4 × 6 = 24, and 24 - 3 = 21 eggs in the 4 boxes.",
    "21 eggs are left of the 24.",
    "21 eggs.\n\nWorking: 4 * 6 = 24, 24 - 3 = 21.",
    "#### 21",
  ],
  ["She has 21 eggs. After eating 3, she has 18.", "21 + 3 = 24", "Answer: 21 - 3 = 18"],
);
asks(
  "How many moons has it?",
  1,
  undefined,
  ["One.", "It has one moon.", "Only one."],
  ["I cannot say which one.", "No one knows.", "1/2"],
);
asks("What share?", 0.75, undefined, ["3/4", "\\frac{3}{4}", "0.75, or 75%"], ["3/5"]);
asks(
  "How many?",
  9,
  undefined,
  ["nine", "Neun.", "Il y en a neuf.", "Hay nueve."],
  ["nineteen", "ninety-nine"],
);
asks(
  "Wie viel kostet es?",
  6400,
  "de",
  ["6.400", "Es kostet 6.400,00 €.", "sechstausendvierhundert", "6.400 statt 7.000 Euro", "Antwort: 6 400"],
  ["6,400", "7.000 statt 6.400 Euro", "Nicht 6.400."],
);
asks("How much?", 6.4, undefined, ["6.400"], ["6,400"]);
asks("Wie viele Katzen hat sie?", 1, "de", ["Sie hat eine Katze.", "Eins."], ["Das ist eine gute Frage."]);
asks(
  "Quelle est la part ?",
  0.125,
  "fr",
  ["0,125", "C'est 0,125 et non 0,25.", "La réponse est 0,125 (sur 8 parts)."],
  ["125", "0,25 plutôt que 0,125", "Ce n'est pas 0,125."],
);
asks(
  "Combien d'habitants ?",
  3200,
  "fr",
  ["3 200", "En 2020, il y avait 3\u202f200 habitants.", "trois mille deux cents"],
  ["3,200", "200"],
);
asks(
  "¿Cuántos habitantes tiene?",
  3e6,
  "es",
  ["3 millones", "Tiene tres millones de habitantes desde 2010.", "3.000.000"],
  ["3 mil", "3 mil millones", "Son 2 millones, no 3 millones."],
);
asks("¿Cuánto?", 1200, "es-MX", ["1,200"], ["1.200"]);
asks("Wie viel?", 2e12, "de", ["2 Billionen"], ["2 Milliarden"]);
asks(
  "Which id?",
  readNumber("12345678901234567891"),
  undefined,
  ["12345678901234567891", "12,345,678,901,234,567,891"],
  ["12345678901234567892"],
);
asks("Which id?", 1234567890123, undefined, ["1234567890123"], ["1234567890124"]);
asks(
  "In which year did the war end?",
  1945,
  undefined,
  ["The war lasted from 1939 to 1945."],
  ["The war lasted from 1945 to 1950."],
);
asks(
  "?",
  31,
  undefined,
  ["10 are red.\n21 are blue.\nThere are 31 balls.", "31. Some say 30.", "Total: 31\nChecked on 2024-01-05"],
  ["31 are red.\n21 are blue.\nThere are 52 balls."],
);

const halves = ["2 1/2", "2½", "\\boxed{2\\frac{1}{2}}", "2 and a half", "two point five", "zwei Komma fünf"];
asks("How much flour is left?", 2.5, undefined, halves, ["2 1/4", "two point five five"]);
asks("How much flour is left?", 2, undefined, ["Answer: 2 m²", "2 (1/2 of the bag)"], halves);
asks(
  "How far is it?",
  3100,
  undefined,
  ["Answer: 3.1 × 10^3", "\\boxed{3.1 \\times 10^{3}}", "3.1 × 10³ m"],
  ["3.1 × 10⁻³"],
);
asks("¿Cuántos habitantes tiene?", 2_500_000, "es", ["2 millones 500 mil"], ["2 millones"]);
asks(
  "How many crates are there?",
  31,
  undefined,
  [
    "Answer: 31 crates - 4 of them red",
    "Answer: 27 crates + 4 crates = 31 crates",
    "I think it is 31.",
    "There are 31¹.",
  ],
  [
    "Answer: 31²",
    "\\boxed{31^{2}}",
    "\\boxed{\\sqrt{31}}",
    "\\boxed{31\\pi}",
    "Answer: 31 x 10^3",
    "Answer: 31 crates + 4 crates = 35 crates",
    "Answer: 31 plus 4, which is 35",
    "Answer: 31 − 4 = 27",
    "I don't think it is 31.",
  ],
);
