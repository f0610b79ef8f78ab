import { createRequire } from "node:module";
import type { Language } from "../language.js";

const require = createRequire(import.meta.url);

const SOURCE =
  "(?:documents?|documentation|contextes?|textes?|sources?|notes?|passages?|extraits?|fichiers?|informations?|manuel|\\w\\.(?:md|txt|pdf|html?|docx?))";
/** "Ne … que" means "only". */
const NE =
  "\\b(?:ne |n')(?!(?:\\w{1,20} ){1,2}(?<!(?:pas|rien|part) )qu[e'])(?:(?:le|la|les|en|y|me|vous|se) |l'){0,2}";
const GAP = "[^,;.]{0,60}?";
const SAY =
  "(?:di(?:t|sent|re)\\b|mentionn|precis|indiqu|specifi|evoqu|parl\\w* (?:\\w+ )?d[eu']|abord|repond|decri|determin|documente|renseign)";
const HOLD = `(?:${SAY}|cont(?:ien|enu)|fourni|donn|figur|trouv|permet|inclu|trait|couvr|appara|present|disponible|comport|cit)`;

export const fr: Language = {
  code: "fr",
  functionWords:
    "le la les l un une des du de d il elle ils elles je j nous vous on ce c cet cette ces son sa ses leur est sont etait ete a ont avait et ou mais que qu qui quel quelle quand combien comment dans sur pour par avec sans au aux en y ne n pas se s donc puis ensuite cela",
  numerals: {
    load: () => require("n2words/fr-FR"),
    variants: {
      une: 1,
      "vingt et une": 21,
      "quatre vingt": 80,
      septante: 70,
      huitante: 80,
      nonante: 90,
      cents: 100,
    },
    doubtful: ["un", "une", "cents"],
    implied: { premiere: 1, dizaine: 10, quinzaine: 15, vingtaine: 20, centaine: 100, moitie: 50 },
  },
  sentences: {
    load: () => require("cldr-segments-full/segments/fr/suppressions.json"),
    abbreviations: "Mme Mmes Mlle Dr Pr Me Mgr St Ste av bd cf env ex etc art chap vol tél",
    words: "All DC jeu mer quart",
  },
  refusals: {
    forms: [
      `\\b(?:je|nous) ${NE}(?:sais|savons|connais|trouve|vois|dispose|disposons|saurais|suis pas (?:sur|certain|en mesure|capable)|(?:peux|pouvons|puis|parviens|arrive) ${GAP}(?:${HOLD}|aider|confirmer|savoir)|(?:ai|avons) ${GAP}(?:trouv|acces|information|reponse|idee|detail|donnee|element))`,
      `\\b(?:j'ignore|je l'ignore|(?:impossible|pas possible|incapable) (?:de |d')(?:le |vous )?(?:${SAY}|savoir|trouver))`,
      `(?:${SOURCE}|\\breponse|\\brien)${GAP}${NE}(?:\\w+ ){0,4}?${HOLD}`,
      `${NE}(?:\\w+ ){0,4}?${SAY}`,
      `${NE}${GAP}\\b(?:pas|nulle part|rien)\\b${GAP}\\bdans (?:\\S{1,40} ){0,3}?\\S{0,60}?${SOURCE}`,
      `\\b(?:aucune?|pas d'|pas de|pas assez d'|pas suffisamment d'|manque d') ?(?:\\w+ )?(?:information|mention|reponse|indication|donnee|idee|precision|detail|element|trace|renseignement)`,
      `\\b(?:est|reste) inconnu|n'est pas connu|^(?:inconnue?|introuvable|non (?:precise|mentionne|indique|specifie|trouve)e?)\\W{0,5}$|informations? (?:\\w+ ){0,2}(?:insuffisante|absente|manquante)`,
    ].map((form) => new RegExp(form)),
    sources: new RegExp(`\\b${SOURCE}\\b|\\b(?:reponse|question|selon|non|malheureusement|fournis?)\\b`),
    description: new RegExp(
      `(?:${SOURCE}\\W?|^ils?|^elles?) (?:fournis? )?(?:\\w+ (?:seulement|uniquement|simplement)|ne \\w+ qu|trait|port|parl|concern|decri|abord|mentionn(?!\\w* qu))`,
    ),
    courtesy:
      /^(?:je suis )?(?:(?:vraiment|sincerement|tres) )?(?:desolee?|navree?|je regrette|pardon)\W{0,3}$|^(?:merci|j'espere (?:que cela|que ca|avoir|vous)|je suis la pour)|(?:informations|details|contexte) (?:supplementaires? )?(?:serai(?:en)?t|sont|est) (?:necessaire|utile)|\b(?:veuillez|n'hesitez pas|contactez|consultez|demandez|verifiez|adressez|(?:pouvez|pourriez|devriez|conseille|recommande|suggere|invite)\b.{0,20}(?:contacter|consulter|demander|verifier|adresser|fournir|preciser)|si vous (?:avez|pouvez|souhaitez|me)|pour plus d)/,
    guess:
      /\b(?:probablement|sans doute|vraisemblablement|peut-etre|generalement|en general|habituellement|je (?:pense|crois|suppose|dirais)|a ma connaissance)\b/,
    contrast: /\b(?:mais|cependant|toutefois|neanmoins|pourtant|en revanche|cela dit)\b/,
    concession: /^(?:bien qu|meme si|comme |puisqu)/,
    opener:
      /^(?:(?:donc|et) )?(?:c'est|c'etait|ce sont|il s'agit|(?:il|elle|l[ea] \w+) (?:est|etait|a|fut))\b/,
    addition: /\b(?:autres?|ulterieure?s?|supplementaires?|davantage)\b/,
  },
  results: {
    label: /\b(?:reponse|resultat|solution)(?: finale?)?(?: est(?: de)?\b ?:?|\s?[:=])/,
    correction: /\b(?:attendez|correction|pardon|je veux dire)\b ?[,:!.—-]/,
    step: /\b(?:donc|ainsi|alors|puis|ensuite|maintenant|finalement|total|en tout|somme|donne|fait|font|reste\w*|soit|egale?|fois \d|divise\w*)\b/,
    aside: /\b(?:parce qu|puisqu|(?<=, )car\b|verification\** ?:\s*)/,
    background: /(?:^|[.!?] |\n)(?:apres|avant|contrairement|bien qu\w*|alors qu\w*|malgre)\b[^.,;]*$/,
    denial: /\b(?:pas|non|ni|au lieu de|plutot que) (?:(?:de|en|a|exactement|etre) ){0,2}$/,
    rejection: /^(?: \w+)? (?:est (?:faux|incorrect)|n'est pas (?:correct|la bonne))/,
    howMany: /\b(?:combien|nombre d|quel age)(?=(.{0,50}))/,
    ending: /\b(?:fin|termine\w*|jusqu|morte?)\b/,
    when: /\bquand\b|\bquelle annee\b/,
  },
};
