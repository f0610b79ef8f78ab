import { createRequire } from "node:module";
import type { Language } from "../language.js";

const require = createRequire(import.meta.url);

const SOURCE =
  "(?:documents?|documentation|docs|notes?|contexts?|passages?|sources?|texts?|excerpts?|articles?|materials?|files?|records?|information|data|snippets?|search results|knowledge base|manual|\\w\\.(?:md|txt|pdf|html?|docx?))";
const NOT = "(?:\\bnot|n't|\\bcannot|\\bnever|\\bneither|\\bunable to|\\bfails? to)";
/** The only words that may stand between a negation and the verb that it governs. */
const FILLER =
  "(?:(?:be|been|able to|appear to|seem to|going to|in a position to|\\w+ly|ever|even|anywhere) ){0,3}";
/** Only a text or a speaker does these. A pier can provide, include or hold something too. */
const SAY =
  "(?:say|mention|specify|tell|discuss|describe|indicate|reveal|explain|clarify|answer|talk about|state|name)\\b";
const HOLD = `(?:${SAY}|(?:contain|includ|provid|cover|list|giv|record|detail|address|document|hold|referenc|refer to|show|note|ha[sv]|offer|confirm|identif|support|allow (?:me|us|for)|go into|touch on))`;
const SAID =
  "(?:said|mentioned|specified|stated|documented|recorded|discussed|described|indicated|revealed|explained|answered|addressed|noted|referenced|disclosed|determined|known|identified|inferred|given|listed)\\b";
const HELD = `(?:${SAID}|(?:named|present|available|provided|included|covered|contained|found|shown|written|detailed|appear|something)\\b)`;
const KNOWLEDGE =
  "(?:information|info|mention|records?|details?|answers?|indication|references?|data|entry|evidence(?= (?:in|from) )|knowledge|context|idea|clue)\\b";

export const en: Language = {
  code: "en",
  functionWords:
    "the a an this that these those there it its he she they we you i me my our your his her their them is are was were be been has have had do does did will would can could of to in on at for from by with about as and or but if so than then which what who when where why how many much not no any all some each only also",
  numerals: {
    load: () => require("n2words/en-US"),
    variants: { hundred: 100 },
    doubtful: ["one"],
    implied: { once: 1, single: 1, twice: 2, both: 2, half: 50 },
  },
  sentences: {
    load: () => require("cldr-segments-full/segments/en/suppressions.json"),
    abbreviations:
      "Dr St Jr Sr Gen Gov Sen Inc Ltd Co Corp Ave Rd Fig Vol Apr Jul Oct approx ca cf al incl vol fig v",
    words:
      "Act All As By Cap Card Do Go Hat In Is Jam Job Joe Link Long On Or Pro To Up OK Ok PC Id Hz Kb Mb Gb AD AA AB DC Min exec",
  },
  refusals: {
    forms: [
      `\\b(?:i|we)\\b[^,;.]{0,25}?${NOT} ${FILLER}(?:${HOLD}|(?:know|find|see|locate|determine|help|assist|verify|access|aware|sure|certain|possess|share|respond|recall|comment|speculate|guess|predict|get|infer)\\b)`,
      `\\b(?:i|we)(?:'m| am| are)? (?:unsure|unaware|uncertain|lack|(?:must |have to )?decline|(?:have|found|see) (?:no|nothing))\\b`,
      `(?:(?<!(?:according to|per) (?:\\w{1,12} ){0,2})${SOURCE}\\b|(?:^|, )they|^it(?= does(?: not|n't) ${SAY}))[^,;.]{0,40}?${NOT} ${FILLER}${HOLD}`,
      `(?:\\bdoes(?: not|n't) ${FILLER}(?:say|mention|specify|state)\\b|^(?:does(?: not|n't)|do(?: not|n't)(?= (?:say|mention|specify|know)))\\s${FILLER}(?:${HOLD}|know))`,
      `${NOT} ${FILLER}${SAID}(?<!never said)(?! as\\b|(?<=known) (?:for|to)\\b(?! me))`,
      `${NOT} ${FILLER}(?:${HELD} )?(?:anywhere )?(?:in|within|from|among|by|part of) (?:\\S{1,40} ){0,4}?\\S{0,60}?${SOURCE}\\b`,
      `\\b(?:answer|information|details?|data)\\b[^,;.]{0,60}?(?:${NOT} ${FILLER}${HELD}|\\b(?:missing|unavailable|absent)\\b)`,
      `^(?:(?:no, )?(?:(?:that|this) is(?: not|n't)|not) (?:${HELD}|sure|clear)|n/a|unknown|unanswerable|unclear|none found)(?: (?:in|from) .{0,60})?\\W{0,5}$`,
      `(?:\\bno|${NOT} (?:\\w+ ){0,2}(?:any|enough|sufficient)|\\binsufficient|\\blacks?) (?:\\w+ ){0,2}${KNOWLEDGE}(?! (?:is|are|was|were) (?:required|needed|lost|sent|stored|collected|shared|deleted)| loss)`,
      `\\bno (?:\\S{1,40} ){1,6}(?:is|are|was|were|has|have|can|could) ${FILLER}${HELD}(?<!(?:available|included|covered|present)(?! in))`,
      `\\b(?:none|neither|nothing|nowhere)\\b[^,;!?]{0,40}?(?:${SOURCE}[^,;!?]{0,30}? ${HOLD}|\\b(?:say|mention|specif|discuss))`,
      `${SOURCE} (?:\\w+ ){0,2}(?:(?:is|are) silent|omits?|lacks?|(?:says?|gives?|lists?|names?|contains?|has|have|mentions?|provides?) nothing|(?:gives?|lists?|names?|contains?|provides?) no)\\b`,
      `(?:\\bnothing (?:about|on|regarding|in the)|\\b(?:is|are|remains?|'s) (?:unknown|unspecified|unclear|unanswerable|not clear)|(?:\\bimpossible|(?:^|\\bit's |\\bit is )(?:hard|difficult)(?= to (?:say|tell|know|determine)(?:\\W{0,3}$| (?:from|based|without|when|what|who|where|which)))|${NOT} possible|\\bno way) to (?:${SAY}|know|determine|provide)|^(?:sorry, )?(?:unable to|cannot|can't|could(?: not|n't)) (?:${SAY}|find|determine|help|provide))`,
      `\\b(?:outside|beyond) (?:of )?(?:the scope|my knowledge|what the)|\\b(?:missing|absent) from (?:\\w+ ){0,3}${SOURCE}`,
    ].map((form) => new RegExp(form)),
    sources: new RegExp(`\\b${SOURCE}\\b|\\b(?:answer|question|provided|given|based|according|available)\\b`),
    description: new RegExp(
      `(?:${SOURCE}\\W?|^they|^it|^both|^one|the other) (?:(?:provided|given|you \\w+|do|does|instead|\\w+ly) ){0,3}(?:(?:only|just|merely) (?:${HOLD}|say|state|mention)|(?:discuss|cover|focus|describe|deal|talk|concern|relate|(?:is|are) (?:unrelated|irrelevant|not (?:relevant|related))|(?:is|are) (?:\\w+ )?about|mention|list|name|(?:contain|provide|give|include)s? (?:\\w+ )?(?:information|details))(?!\\w* that))`,
    ),
    courtesy:
      /^(?:(?:so|and|therefore),? )?(?:(?:i'm|i am) (?:\w+ )?(?:sorry|afraid)(?: (?:about|for|i could|i can) ?.{0,40})?\W{0,3}$|(?:sorry|unfortunately|apologies|i apologi[sz]e|my apologies)(?: (?:about|for) .{0,40})?\W{0,3}$|thank|i(?:'ve| have)? (?:reviewed|checked|searched|read|looked (?:at|through)) (?:the|all|your)(?: \w+){1,3}\W{0,3}$|(?:that's a )?(?:good|great) question\W{0,3}$|confidence\b|(?:i )?hope |i understand (?:that )?you|(?:check|contact|consult|ask|refer|consider (?:ask|check|contact))|if you (?:can|could|have|need|provide|share|give|tell|want|would|'d)|to (?:answer|find|get|determine)[^,]{0,80}, (?:i|you|we) (?:would |will |may |might )?need)|\b(?:(?:please|you(?: (?:may|might|can|could|should|would|will)|'ll|'d)?(?: (?:want|need|wish|have) to)?|recommend|suggest|advise|best to|worth|try)(?: (?:that|you|also|try)){0,2} (?:check|contact|consult|ask|refer|look|visit|provid|shar|reach|search|clarif|speak|talk|call|rephras|upload|review)|(?:may|might|could|should) (?:be able to (?:help|tell|assist)|know|have (?:this|that|more|the) (?:information|details)|be (?:listed|found|available|documented))|you (?:can|could|may|might) find (?:it|this|that|more)|(?:more|additional|further) (?:context|information|details) (?:is|are|would be|will be) (?:needed|required|necessary|helpful)|i(?:'m| am) here to (?:help|assist)|i can only (?:answer|help|assist|use)\b|let me know|feel free|(?:happy|glad) to|i can (?:help|assist|try|look)|(?:would|will) (?:be (?:needed|required)|need (?:more|additional))|for (?:more|further) (?:information|details))/,
    guess:
      /\b(?:probably|likely|presumably|perhaps|maybe|usually|typically|generally|in general|my (?:best )?guess|i(?:'d| would)? (?:guess|think|believe|assume|estimate)|as far as i know)\b/,
    contrast:
      /\b(?:but|however|nevertheless|nonetheless|that said|(?<=, )(?:yet|though|although|except))\b|^(?:still|yet)\b/,
    concession: /^(?:although|though|even though|while|since|because)\b/,
    opener:
      /^(?:(?:so|and|therefore) )?(?:(?:it|he|she|they) \w+|the \w+(?: \w+)? (?:is|was|are|were|must|would|should|has|had|\w+ed))\b|^and it\b|^so (?!i\b|we\b)/,
    addition: /\b(?:other|later|further|newer|additional|else|more(?! than))\b/,
  },
  results: {
    label: /\b(?:answer|result|solution)(?: (?:is|would be|should be)\b:?| ?[:=])/,
    correction:
      /\b(?:wait|correction|i mean|on second thought|sorry|oops)\b ?[,:!.—-]|\bactually,|\bbut (?:\w+ ){0,2}(?:actually|really|in fact)\b/,
    step: /\b(?:(?<=[,.;:\n] ?|and )so|therefore|thus|hence|then|now|finally|altogether|together|in total|in all|totals?|sum|gives?|giving|makes?|making|leaves?|leaving|left|remain\w*|equals?|comes? to|results? in|plus|minus|times \d|add\w*|subtract\w*|multipl\w+|divid\w+)\b/,
    aside:
      /\b(?:because|given that|(?<=, )(?:since|as(?! (?:of|well|many|much))))\b|\b(?:as of|my (?:last|knowledge))\b|\b(?:check|verify|verification|to (?:check|verify)[^.:\n]{0,40})\**:\s*/,
    background:
      /(?:^|[.!?] |\n)(?:after|before|following|unlike|although|though|while|despite|\w+ed|built|born)\b[^.,;]*$/,
    denial:
      /(?:\bnot|n't|\bcannot|\bnever|\brather than|\binstead of|\bas opposed to|\bno longer|\bneither|\bnor) (?:(?:think|believe) (?:that )?(?:it's|(?:it|there) (?:is|was|are|were)) )?(?:(?:be|have|take|cost|equal|to|in|exactly|quite|the|at) ){0,2}$/,
    rejection: /^(?: \w+)? (?:is|was|would be) (?:wrong|incorrect|not (?:right|correct|the answer))/,
    howMany: /\b(?:how (?:many|much|old|long|far|tall|high)|number of)\b(?=(.{0,50}))/,
    ending: /\b(?:end(?:ed)?|until|die|finish(?:ed)?|stop(?:ped)?|closed?)\b/,
    when: /^when\b|\b(?:what|which|the) year\b|\bwhen (?:did|was|were|is|does|will)\b/,
  },
};
