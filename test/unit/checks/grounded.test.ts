import { examples } from "../../support/checks.js";

const from = (prompt, locale, good, bad = []) =>
  examples(
    `${locale ?? "no locale"}: ${prompt.slice(0, 60)}`,
    "ungrounded",
    { prompt, locale, grounded: true },
    { good, bad },
  );

from(
  "The mean was 61.4872, and 8,213,400 people paid $42.50 in 2019.",
  undefined,
  ["61.49", "61.5", "It was 61.", "8.2 million", "about 8 million", "over 8,000,000", "about $43"],
  [
    "61.48",
    "61.4873",
    "62",
    "8.3 million",
    "8 million",
    "8,200,000",
    "over 9 million",
    "under 8 million",
    "$43",
    "about 2020",
  ],
);
from("It needs version 3.12.", undefined, ["version 3.12"], ["version 3.1", "v3.1"]);
from(
  `date,value\n${Array.from({ length: 99 }, (_, n) => `2020-03-03,${480 + n * 3}.127`).join("\n")}`,
  undefined,
  ["It reached 501.13."],
  ["It reached over 500.", "It reached 501.14."],
);
from(
  "Order 12345678901234567891 weighs 0.12345678901234567891 and costs 9007199254740993 million.",
  undefined,
  ["12345678901234567891", '{"id": 12345678901234567891}', "9007199254740993 million"],
  [
    "12345678901234567892",
    '{"id": 12345678901234567892}',
    "about 12345678901234567890",
    "0.12345678901234567892",
    "9007199254740992 million",
  ],
);

const news = "On March 3 at 4.15pm, the city said that 8 million people and 1,200 firms owe 2.5 billion.";
for (const locale of ["de", undefined])
  from(
    news,
    locale,
    [
      "am 3. März um 16.15 Uhr",
      "3. März, 16:15 Uhr",
      "um 16 Uhr 15",
      "8 Millionen",
      "8 Mio. Menschen und 1.200 Firmen",
      "2,5 Milliarden",
      "2,5 Mrd.",
    ],
    [
      "am 3. Juli",
      "3. Juli war der Tag.",
      "am 4. März",
      "um 16.45 Uhr",
      "8 Milliarden",
      "Es sind 2,5 Billionen, die sie schulden.",
    ],
  );
from(
  news,
  "fr",
  ["le 3 mars à 16 h 15", "à 16h15", "8 millions", "1 200 entreprises", "1\u202f200", "2,5 milliards"],
  ["le 3 mai", "à 17 h 15", "8 milliards", "1 300"],
);
from(
  news,
  "es",
  ["el 3 de marzo a las 16:15", "a las 4:15 de la tarde", "8 millones", "2.500 millones", "2,5 mil millones"],
  ["el 3 de mayo", "a las 4:15 de la mañana", "8 mil", "2,5 billones"],
);
from(
  "Die Miete von 1.200 Euro ist am 06.02.2026 fällig, der Zins von 0,125 am 3. März um 14 Uhr.",
  "de-DE",
  [
    "1200 Euro",
    "1.200,00 €",
    "am 6. Februar 2026",
    "2026-02-06",
    "6.2.2026",
    "am 06.02.",
    "um 14:00",
    '{"miete": 1200, "zins": 0.125}',
  ],
  [
    "1,200 Euro",
    "1,2 Euro",
    "02.06.2026",
    "am 2. Juni 2026",
    "am 3. Juli",
    "125",
    "200 Euro",
    '{"miete": 1.200}',
  ],
);
from("Due 06.02.2026.", undefined, ["6 February 2026"], ["02.06.2026"]);
from("Due 06/02/2026.", undefined, ["6 February 2026", "June 2, 2026", "06/02/2026"], ["02/06/2026"]);
from("Due 06/02/2026.", "en-US", ["June 2, 2026"], ["6 February 2026"]);
from("Due 06/02/2026.", "en-GB", ["6 February 2026"], ["June 2, 2026"]);
from("Le 1er août, il y a 3 200 places.", "fr", ["le 1 août", "3200 places"], ["200 places", "le 1er avril"]);
from("Die Miete ist 1’250.50 Franken.", "de-CH", ["1250.50", "1'250.50"], ["250.50"]);
from('{"rate": 1.125}', "de", ["Der Satz ist 1,125."], ["Der Satz ist 1125."]);

from(
  "Il y a vingt places, quatre-vingt-dix-sept lits et deux mille trois cents livres.",
  undefined,
  ["20, 97, 2300"],
  ["21", "80", "17", "300"],
);
from(
  "It has three hundred and ten rooms, two dozen lifts and one and a half floors.",
  undefined,
  ["310, 24, 1.5"],
  ["300", "10", "12"],
);
from(
  "Es gibt zweiundvierzig Zimmer und dreitausendfünfhundert Bücher im dritten Stock.",
  "de",
  ["42, 3.500, 3"],
  ["40", "500"],
);
from(
  "Hay treinta y dos salas y dos millones quinientos mil libros.",
  "es",
  ["32 y 2.500.000"],
  ["30", "500"],
);

from(
  "Released: 2016, July. In office 2003-08.",
  undefined,
  ["July 2016", "from 2003 to 2008", "2003–08"],
  ["June 2016", "2009", "2003-09"],
);
from("She served from 2003 to 2008.", undefined, ["2003-08"], ["2003-07"]);
from(
  "The desk is always open. It sells tea and coffee.",
  undefined,
  [
    "It is open 24/7.",
    "It sells 1) tea and 2) coffee.",
    "| # | Item |\n|---|---|\n| 1 | tea |\n| 2 | coffee |",
    "1. Tea\n2. Coffee",
  ],
  [
    "It is open 24 hours.",
    "It sells tea (about 7) daily.",
    "| Cups | Item |\n|---|---|\n| 5 | tea |\n| 6 | coffee |",
    "42. That is all.",
  ],
);
from(
  "Call 555 0199www.desk.example/help or 0123help@desk.example",
  undefined,
  ["See www.desk.example/help", "Write to help@desk.example", "Call 0199"],
  ["See www.desk.example/sales", "Write to elp@desk.example"],
);
from(
  "Ticket INC0012345 is about flight LH 441.",
  undefined,
  ["INC0012345", "LH441", "It failed on sda1 over IPv6."],
  ["INC0012346", "LH442"],
);
