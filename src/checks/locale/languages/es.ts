import { createRequire } from "node:module";
import type { Language } from "../language.js";

const require = createRequire(import.meta.url);

const SOURCE =
  "(?:documentos?|documentacion|contextos?|textos?|fuentes?|notas?|pasajes?|fragmentos?|archivos?|informacion|manual|\\w\\.(?:md|txt|pdf|html?|docx?))";
const NO = "\\b(?:no|tampoco) (?:(?:lo|la|le|me|te|se|he|ha|han|es|esta|estan|fue|puede|pueden|ser) ){0,3}";
const GAP = "[^,;.]{0,60}?";
const SAY =
  "(?:dic(?:e|en)\\b|decir|mencion|especific|indic|precis|detall|respond|contest|describ|habl\\w* (?:de|sobre)|abord|aclar|determin|const(?:a|an)\\b)";
const HOLD = `(?:${SAY}|cont(?:ien|en)|proporcion|inclu|ofrec|d(?:a|an|ar\\w*)\\b|figur|aparec|enc(?:ue|o)ntr|permit|trat|cubr|present|disponible|recog|brind|hac\\w+ referencia)`;

export const es: Language = {
  code: "es",
  functionWords:
    "el la los las lo un una unos de del al a y o pero que quien cual cuando cuanto cuantos cuantas como donde es son era fue esta estan este esto ese eso esa hay ha han tiene tienen en con sin por para sobre entre desde hasta no se su sus yo ella ellos me le mas muy luego despues",
  numerals: {
    load: () => require("n2words/es-ES"),
    variants: { un: 1, una: 1, veintiun: 21, veintiuna: 21, ciento: 100 },
    doubtful: ["un", "una", "uno"],
    implied: { primer: 1, primera: 1, ambos: 2, ambas: 2, tercer: 3, decena: 10, centenar: 100, mitad: 50 },
  },
  sentences: {
    load: () => require("cldr-segments-full/segments/es/suppressions.json"),
    abbreviations: "Ud Uds Vd Vds Prof Ing EE UU aprox etc art núm pág págs tel",
    words: "All Bien Kit RAM Rol Sol DC CA SA AA",
  },
  refusals: {
    forms: [
      `\\bno (?:lo |la )?(?:se|sabemos|sabria|conozco)(?=\\W{0,3}$|[,.!]| (?:la respuesta|nada|cual|cuando|cuant|donde|quien|que|como|si|por que|decir|responder|con certeza|exactamente))|\\b(?:desconozco|se desconoce|no se sabe|no (?:queda|esta) claro|(?:lamento|siento) no (?:poder (?:ayud|respond|contest)|tener (?:es[ae]|la) (?:informacion|respuesta|dato))|ni idea|lo ignoro)`,
      `\\bno (?:lo |la |le |te )?(?:(?:puedo|podemos|pude|logro|he podido|soy capaz de|es posible) (?:${HOLD}|ayud|confirm|saber)|encuentro|encontre|he encontrado|veo|dispongo|estoy segur|tengo (?:acceso|forma|manera))`,
      `(?:${SOURCE}|\\brespuesta|\\bdato)${GAP}${NO}${HOLD}`,
      `${NO}${SAY}|\\bno se (?:proporcion|facilit|encontro|ha encontrado)`,
      `\\b(?:no|nada)\\b${GAP}\\ben (?:\\S{1,40} ){0,4}?\\S{0,60}?${SOURCE}`,
      `\\bningun[oa]? (?:de \\w+ )?${SOURCE}${GAP}${HOLD}`,
      `\\b(?:no (?:se )?(?:hay|existen?|tengo|tenemos|cuento con|dispone de|${HOLD}\\w*)|sin|faltan?) (?:\\w+ ){0,2}(?:informacion|mencion|respuesta|datos?\\b|detalles|idea|referencia|constancia|registro)`,
      `\\bes (?:desconocid|imposible (?:saber|${SAY}))|^(?:desconocid[oa]|no (?:disponible|encontrad[oa]))\\W{0,5}$|informacion (?:\\w+ ){0,2}(?:insuficiente|no es suficiente)`,
    ].map((form) => new RegExp(form)),
    sources: new RegExp(
      `\\b${SOURCE}\\b|\\b(?:respuesta|pregunta|segun|lamentablemente|proporcionad\\w+)\\b`,
    ),
    description: new RegExp(
      `(?:${SOURCE}\\W? (?:proporcionad\\w+ )?|^)(?:(?:solo|solamente|unicamente) (?:se )?${HOLD}|(?:tratan|hablan|se centran|describen|abordan|se refieren|mencionan)\\b(?! que))`,
    ),
    courtesy:
      /^(?:lo (?:siento|lamento)(?: mucho)?|disculp[ae]|perdon)\W{0,3}$|^(?:gracias|espero (?:que (?:esto |te |le ){1,2}(?:ayud|sea|sirva)|haber)|estoy aqui para)|\b(?:necesit|requer|requier)\w+ mas (?:informacion|contexto|detalles|datos)|\b(?:por favor|no dudes? en|consult[ae]|contact[ae]|pregunte|pongase|(?:puedes?|podrias?|deberias?|recomiendo|sugiero|aconsejo)\b.{0,20}(?:contact|consult|pregunt|verific|revis|proporcion|busc)|si (?:tienes?|puedes?|necesitas?|me)|para (?:obtener )?mas)\w*\b/,
    guess:
      /\b(?:probablemente|seguramente|quizas?|tal vez|normalmente|generalmente|por lo general|suelen?|creo que|supongo|diria|que yo sepa)\b/,
    contrast: /\b(?:pero|sin embargo|no obstante|aun asi|dicho esto|(?<=, )aunque)\b/,
    concession: /^(?:aunque|si bien|como|dado que|ya que)\b/,
    opener: /^(?:(?:asi que|y) )?(?:(?:el|la) \w+ )?(?:es|son|fue|era|sera)\b/,
    addition: /\b(?:otr[oa]s?|posterior(?:es)?|adicional(?:es)?|mas)\b/,
  },
  results: {
    label: /\b(?:respuesta|resultado|solucion)(?: final)?(?: es(?: de)?\b:?| ?[:=])/,
    correction: /\b(?:espera|correccion|perdon|quiero decir)\b ?[,:!.—-]/,
    step: /\b(?:por (?:lo )?tanto|asi que|entonces|luego|ahora|finalmente|total|suman?|dan?|quedan?|igual a|menos \d|dividid\w+|multiplic\w+)\b/,
    aside: /\b(?:porque|ya que|puesto que|dado que)\b|\b(?:comprobacion|verificacion)\**:\s*/,
    background: /(?:^|[.!?] |\n)(?:tras|despues de|antes de|a diferencia|aunque|mientras|a pesar)\b[^.,;]*$/,
    denial: /\b(?:no|ni|en (?:lugar|vez) de) (?:(?:es|son|fue|fueron|hay|tiene|de|en|exactamente) ){0,2}$/,
    rejection: /^(?: \w+)? (?:es (?:incorrecto|falso)|no es (?:correcto|la respuesta))/,
    howMany: /\b(?:cuant[oa]s?|numero de)\b(?=(.{0,50}))/,
    ending: /\b(?:termino|acabo|hasta|murio)\b/,
    when: /\bcuando\b|\bque ano\b/,
  },
};
