import { createRequire } from "node:module";
import type { Language } from "../language.js";

const require = createRequire(import.meta.url);

const SOURCE =
  "(?:dokument\\w*|unterlagen?|kontext\\w*|text(?:e|en|es)?|quellen?|notiz(?:en)?|passagen?|auszug\\w*|abschnitt\\w*|datei(?:en)?|informationen|wissensdatenbank|handbuch|\\w\\.(?:md|txt|pdf|html?|docx?))";
const NOT = "\\b(?:nicht|nichts|nirgend\\w*|kein\\w{0,2}|weder)\\b";
/** The verb and its negation can stand at the two ends of a clause. */
const GAP = "[^,;.]{0,100}?";
const SAID =
  "(?:erwahn|gesagt|genannt|angegeben|beschrieben|dokumentiert|spezifiziert|beantworte|vermerkt|verzeichnet|ersichtlich|aufgefuhrt|thematisiert|ermittel|entnehmen|ableiten|feststell|hervor\\b|bekannt\\b(?! (?:fur|als)))";
const HOLD = `(?:${SAID}|sag|nenn|enthalt|steh|find|gefunden|gib|geben|liefer|behandel|beschreib|vorhanden|verfugbar|vor\\b|mach|zeig)`;

export const de: Language = {
  code: "de",
  functionWords:
    "der die das den dem des ein eine einen einem einer er sie es ich wir ihr ihre sein seine mir dies diese dieser dieses ist sind war waren hat haben wird werden wurde wurden kann und oder aber dass als wenn dann danach von vom zu zum zur im in am an auf aus bei mit nach fur um uber bis nicht kein keine nur auch wie was wer wann wo welche welcher viele viel dazu daruber gibt sich",
  numerals: {
    load: () => require("n2words/de-DE"),
    variants: { ein: 1, eine: 1, einer: 1, einen: 1, einem: 1, zwo: 2, dreissig: 30, hundert: 100 },
    doubtful: ["ein", "eine", "einer", "einen", "einem"],
    implied: { einmal: 1, zweimal: 2, beide: 2, beiden: 2, dreimal: 3, anderthalb: 1.5, halfte: 50 },
  },
  sentences: {
    load: () => require("cldr-segments-full/segments/de/suppressions.json"),
    abbreviations: "Prof bzw ca bspw bzgl etc usw gem lt max min mind vgl Abb Bd Tsd Jh Mr Mrs",
    words: "Test PIN So am Ben Port App Alt Art Gebr",
  },
  refusals: {
    forms: [
      `\\b(?:ich (?:\\w+ )?weiss?|weiss? ich|wir wissen|wissen wir|ich kenne|kenne ich)\\b${GAP}${NOT}`,
      `\\b(?:ich (?:kann|konnte)|(?:kann|konnte) ich|wir konnen|konnen wir|lass?t sich|ich bin|bin ich)\\b${GAP}${NOT}${GAP}(?:${HOLD}|helfen|antwort|auskunft|bestimm|bestatig|sicher|in der lage)`,
      `\\b(?:ich (?:finde|sehe)|(?:finde|sehe) ich)\\b${GAP}${NOT}|\\b(?:ich habe|habe ich)\\b${GAP}${NOT}${GAP}(?:gefunden|zugriff|zugang)|\\b(?:ich habe|habe ich) (?:diese|die) (?:information|angabe)\\w* (?:leider )?nicht\\b`,
      `${NOT}${GAP}${SAID}`,
      `(?:(?<!(?:laut|gemass?) (?:\\w{1,12} )?)\\b${SOURCE}|\\bantwort|\\binformation|\\bangabe)${GAP}(?:\\b${HOLD}${GAP}${NOT}|${NOT}${GAP}\\b${HOLD})`,
      `\\b${HOLD}${GAP}(?:${SOURCE}${GAP}${NOT}|${NOT}${GAP}${SOURCE})|\\b(?:nichts?|keine[mr]) (?:in|der) (?:\\w+ ){0,2}${SOURCE}|\\bkein\\w{0,2} (?:der )?${SOURCE}`,
      `\\b(?:keine?|keinen|keinerlei|nicht genug\\w*|nicht ausreichend\\w*|fehl(?:t|en)(?: \\w+){0,3}) (?:\\w+ ){0,2}(?:information|angabe|hinweis|antwort|auskunft|aussage|ahnung|daten\\b|details|erwahnung|kenntnis|anhaltspunkt|eintrag)`,
      `\\b(?:ist|bleibt) (?:\\w+ ){0,2}(?:unbekannt|unklar)|^(?:unbekannt|unklar|nicht (?:gefunden|vorhanden)|weiss? (?:ich )?nicht)\\W{0,5}$|${SOURCE} schweig|(?:information|angabe)\\w* (?:\\w+ ){0,2}fehl|\\b(?:nicht moglich|unmoglich)\\b.{0,80}zu (?:beantworten|sagen|bestimmen|ermitteln)|reichen ${GAP}nicht aus`,
    ].map((form) => new RegExp(form)),
    sources: new RegExp(
      `\\b${SOURCE}\\b|\\b(?:antwort|frage|laut|nein|leider|bereitgestellt\\w*|vorliegend\\w*)\\b`,
    ),
    description: new RegExp(
      `(?:${SOURCE}\\W?|^sie|^es|^dort) (?:\\w+ (?:nur|lediglich|ausschliess?lich)|behandel|beschreib|befass|bezieh|handel|geht es|erwahn(?!\\w*,? dass))`,
    ),
    courtesy:
      /^(?:(?:es |das )?tut mir (?:\w+ )?leid|ich (?:entschuldige mich|bedaure|furchte)|entschuldig\w+(?: sie)?)\W{0,3}$|^(?:danke|vielen dank|ich hoffe,? (?:das|dies|ich konnte)\b.{0,30}(?:hilft|helfen)|ich bin (?:hier|da),? um)|(?:weitere|mehr|zusatzliche)n? (?:informationen|angaben|details|kontext) (?:finden sie|findest du|notig|erforderlich|notwendig|benotigt)|\b(?:geben sie|gib) (?:mir |bitte ){0,2}(?:mehr|weitere)|\b(?:(?:wenden|fragen|prufen|kontaktieren|schauen|erkundigen|teilen|lassen) sie|(?:wende|frag|frage|prufe|kontaktiere|schau) (?:dich|bitte|am besten)|(?:empfehle|konnen|konnten|sollten|kannst|bitte)\b.{0,80}(?:fragen|wenden|kontaktieren|prufen|nachsehen|nachschlagen|bereitstellen|konsultieren)|gerne?\b|fur weitere)/,
    guess:
      /\b(?:wahrscheinlich|vermutlich|wohl|vielleicht|ublicherweise|normalerweise|in der regel|ich (?:vermute|glaube|denke|schatze|nehme an)|meines wissens|durfte)\b/,
    contrast: /(?:(?<=, )|^)(?:aber|jedoch|allerdings|doch|dennoch|trotzdem|sondern)\b/,
    concession: /^(?:obwohl|auch wenn|da|weil)\b/,
    opener:
      /^(?:(?:also|daher|und) )?(?:(?:es|er|sie|(?:der|die|das) \w+) (?:ist|sind|war|waren|wurde|betragt|lautet|liegt)|(?:ist|sind|war) es) \w/,
    addition: /\b(?:weiter|ander|spater|neuer|zusatzlich)e\w{0,2}\b|\b(?:sonst|mehr)\b/,
  },
  results: {
    label: /(?:antwort|ergebnis|losung)(?: (?:ist|lautet|betragt)\b:?| ?[:=])/,
    correction: /\b(?:moment|korrektur|halt|ich meine|entschuldigung)\b ?[,:!.—-]/,
    step: /\b(?:also|daher|somit|folglich|damit|dann|jetzt|nun|insgesamt|zusammen|summe|ergibt|ergeben|macht|bleib\w+|ubrig|plus|minus|mal \d|geteilt)\b/,
    aside: /\b(?:weil|denn|(?<=, )da)\b|\bstand:? (?=\d{4})|\bprobe\**:\s*/,
    background: /(?:^|[.!?] |\n)(?:nachdem|bevor|anders als|obwohl|wahrend)\b[^.,;]*$/,
    denial:
      /\b(?:nicht|keine?|statt|anstatt|anstelle von|weder|keinesfalls) (?:(?:genau|etwa|bei|um|die|im jahr) )?$/,
    rejection: /^(?: \w+)? (?:ist|ware|sind) (?:falsch|nicht (?:richtig|korrekt)|es nicht)/,
    howMany: /\bwie ?(?:viele?|alt|lange?|hoch|weit)\b(?=(.{0,50}))/,
    ending: /\b(?:ende\w*|bis wann|starb|gestorben)\b/,
    when: /\bwann\b|\bwelche[ms] jahr\b/,
  },
};
