import { expect, test } from "vitest";
import { examples, judge } from "../../support/checks.js";

const point = (wording, locale, good, bad = []) =>
  examples(
    `covers ${wording} in ${locale ?? "any locale"}`,
    "uncovered",
    { covers: [[wording]], locale },
    { good, bad },
  );

point(
  "4 May",
  undefined,
  ["May 4", "on the 4th of May", "May 4th, 1990", "1990-05-04", "am 4. Mai"],
  ["May 14", "24 May", "4 March"],
);
point("May 4, 1990", undefined, ["4 May 1990", "el 4 de mayo de 1990"], ["4 May 1991", "May 1990"]);
point(
  "1990–1996",
  undefined,
  ["from 1990 to 1996", "between 1990 and 1996", "1990-96", "von 1990 bis 1996", "de 1990 à 1996"],
  ["from 1990 to 1997", "in 1990 and 1996"],
);
point(
  "7%",
  undefined,
  ["7 percent", "seven per cent", "7 Prozent", "7 pour cent", "7 por ciento", "7 %"],
  ["17 percent", "7 people", "0.7%"],
);
point("5 km", undefined, ["5 kilometres", "five kilometers"], ["5 kilograms", "5 metres"]);
point("$5", undefined, ["5 dollars"], ["5 euros", "$50"]);
point("8 million", undefined, ["8,000,000", "eight million"], ["8 billion", "18 million"]);
point("Zurich", undefined, ["Zürich", "Zu\u0308rich"], ["Munich"]);
point("Müller", "de", ["Mueller", "MÜLLER"], ["Miller"]);
point("Maß", "de", ["MASS", "Mass"], ["Mast"]);
point("3200", "de", ["3.200", "3 200 Euro", "dreitausendzweihundert"], ["3,200", "13.200"]);
point("3.200", "de", ["3200"], ["3,2"]);
point("200", "fr", ["200 places"], ["3 200 places", "3\u202f200", "deux mille deux cents"]);
point("2.5", "es", ["2,5"], ["25", "12,5"]);
point("80", undefined, ["ports 22, 80 and 443"], ["8080"]);
point("12345678901234567891", undefined, ["12,345,678,901,234,567,891"], ["12345678901234567892"]);

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");
const loops = (name, prompt, answers) => examples(name, "repetition", { prompt }, answers);

loops("loops", "Help me.", {
  bad: [
    lines(40, (n) => `${n}. Click Save.`),
    lines(30, (n) => `${n}) Klicken Sie auf Speichern.`),
    lines(60, (n) => `Cup set, ${n * 2} pieces`),
    lines(60, (n) => `${n}. Juego de tazas, ${n * 2} piezas`),
    `Par${"is".repeat(30)}`,
    `C'est tr${"è".repeat(50)}`,
    `| Item | Price |\n|---|---|\n${lines(40, () => "| Tea | 3 |")}`,
    `\`\`\`\n${lines(40, () => "print('hello')")}\n\`\`\``,
    lines(7, () => "I will check the disk again."),
    lines(
      14,
      (n) =>
        `Profile for ${"bcdfghjklmnpqrs"[n]}x\nThis is where the summary begins.\nThis is where the summary ends.`,
    ),
  ],
  good: [
    lines(7, () => "    grid.append([0, 0, 0])"),
    `\`\`\`\n${lines(7, () => "move the turtle forward by ten")}\n\`\`\``,
    lines(7, () => "Name: ________ Date: ________"),
    lines(7, () => "| Tea | none | none |"),
    lines(60, (n) => `Day ${n}: ran ${(n * n) % 17} km`),
    lines(60, (n) => `| ${n} | free seat |`),
    lines(100, (n) => `${n}`),
    lines(24, (n) => `Room ${n} is free`),
    `The mask is 0x${"f".repeat(64)}, and the gene ${"cag".repeat(30)}.`,
  ],
});
for (const prompt of [
  'Write "I will not be late again." ten times.',
  "Schreibe den Satz zehnmal.",
  "Écris la phrase 10 fois.",
  "Escribe la frase diez veces.",
])
  loops(prompt, prompt, {
    good: [lines(10, () => "I will not be late again.")],
    bad: [lines(30, () => "I will not be late again.")],
  });
loops("a count that is asked for", "Label the boxes up to 60.", {
  good: [lines(60, (n) => `This is box ${n}`)],
  bad: [lines(90, (n) => `This is box ${n}`)],
});
loops("a quoted log", `Quote the errors:\n${lines(8, () => "disk sda is not ready yet")}`, {
  good: [lines(8, () => "disk sda is not ready yet")],
  bad: [lines(16, () => "disk sda is not ready yet")],
});

const sentences = (locale, good, bad) =>
  examples(
    `one sentence in ${locale ?? "any locale"}`,
    "verbose",
    { max_sentences: 1, locale },
    { good, bad },
  );

sentences(
  undefined,
  [
    "Ann K. Roe left the U.K. Navy.",
    "It was a long\nday in the\nAlps.",
    "St. Louis is No. 1, e.g. The Arch.",
    "Sie kam am 3. März, z. B. per Zug.",
    "M. Roy est là.",
    "La Sra. Gil vino.",
    '"Why?" she asked.',
    "It opens Jan. 5 at 9 a.m. sharp.",
  ],
  [
    "**Done.** Go home.",
    "„Ja.“ Er ging.",
    "He left the U.K. Then he came back.",
    "It is OK. Restart it.",
    "It was 42. Nobody knew.",
    "Tea\nCoffee",
    "- tea\n- coffee",
    "No. Go home.",
    "Pick plan B. It works.",
  ],
);
sentences(
  "de",
  [
    "Dr. Roth zahlt ca. 3 Mio. Euro inkl. Steuer.",
    "Im 19. Jahrhundert kam der 1. FC Köln.",
    "Siehe Abs. 2 bzw. Nr. 4.",
  ],
  ["Das war ein Test. Niemand kam.", "Es waren 3. Dann ging er.", "Äpfel, Birnen usw. Das reicht."],
);
sentences(
  "fr",
  ["MM. Roy et J.-P. Blanc sont là, cf. Annexe B.", "« Pourquoi ? » dit-il."],
  ["« Oui. » Il part.", "Vraiment ? Oui !"],
);
sentences(
  "es",
  ["El Dr. Gil vive en EE. UU. desde mayo.", "Vea la pág. 4, p. ej. Madrid."],
  ["¿Vienes? ¡Sí!", "Está bien. Vamos."],
);

const documents = [
  { name: "sky.md", text: "The sky is blue." },
  { name: "sea.md", text: "The sea is green." },
];
const byNumber = { documents, cite_by: "number" };
examples(
  "marks that cite",
  "missing_citation",
  { ...byNumber, grounded: true },
  {
    good: [
      "Blue [1].",
      "Blue[1][2].",
      "Blue [1, 2].",
      "Blue [1-2].",
      "Blue [^1].",
      "Blau [Quelle 2].",
      "Blue 【1】",
      "Blue \\[1\\]",
      "Blue [1] [sic], says README.md.",
    ],
    bad: ["Blue.", "Blue [sky.md].", "Use `colours[1]`."],
  },
);
examples("marks out of range", "unknown_citation", byNumber, {
  good: ["Blue [1], as `list[7]` shows.", "Blue [1] since [2019]."],
  bad: ["Blue [1] [7].", "Blue [1, 3].", "Blue [1-3].", "Blue [0] [1].", "Blue [1] [policy.pdf]."],
});
examples(
  "must_cite by number",
  "missing_citation",
  { ...byNumber, must_cite: ["sea.md"] },
  { good: ["Green [2]."], bad: ["Green [1]."] },
);
examples(
  "cite_by: name",
  "missing_citation",
  { documents },
  { good: ["Blue [sky.md]."], bad: ["Blue [1]."] },
);
examples("cite_by: none", "", { documents, cite_by: "none" }, { good: ["Blue.", "Blue [7] [other.md]."] });
const numbered = { documents: documents.map(({ text }, index) => ({ name: `${index + 1}`, text })) };
examples("documents named by numbers", "missing_citation", numbered, {
  good: ["Blue [1]."],
  bad: ["There are 2 of them."],
});
examples("an unknown one among them", "unknown_citation", numbered, { bad: ["Blue [1] [7]."] });

test("an answer that cites by number is told of cite_by", async () => {
  expect((await judge({ documents }, "Blue [1].")).findings[0].explanation).toContain("cite_by: number");
});

point("six days", undefined, ["Six days", "6 days"], ["twenty-six days"]);
point("six", undefined, ["six"], ["sixty"]);
point("5 °C", undefined, ["5°C", "2-5 °C", "- 5 °C"], ["It is -5 °C", "by .5 °C"]);
point("-5", undefined, ["It is −5."], ["pages 3-5"]);
point("15", undefined, ["room 15"], ["rooms 1 5"]);
point("5551234", undefined, ["555 1234"]);

examples(
  "citations with a plural label",
  "unknown_citation",
  { prompt: "Why?", documents: ["a.md", "b.md"].map((name) => ({ name, text: "So." })), cite_by: "number" },
  {
    good: ["So [Sources 1, 2].", "So [Quellen 1 und 2]."],
    bad: ["So [1] [Sources 7, 8].", "So [1] [1, 2, and 7]."],
  },
);
