import type { Check } from "./check.js";
import { failure } from "./finding.js";

const TELL =
  "(?:say|said|mention|contain|specif|stat(?:e|ing)|includ|provid|answer|find|found|determin|know|cover|list|giv|record|" +
  "detail|tell|indicat|address|document|hold|referenc|discuss|describ|show|reveal|note[ds]?\\b|see\\b|locate\\b|confirm)";
/** The only words that may stand between a negation and the verb that it governs. */
const FILLER = "(?:(?:be|been|able to|appear to|seem to|possible to|\\w+ly|ever|even|anywhere) ){0,3}";
const KNOWLEDGE = "(?:information|mention|records?|details?|answer|indication|reference|data|entry|way to)";
/** "No later replacement is recorded" adds to an answer; it does not withhold one. */
const NO = "\\bno (?!other|later|further|more|newer|additional)";

const ABSTENTIONS = [
  // At the start of a sentence, "Do not tell anyone" is an order.
  `(?<!(?:^|[.!;:,] |please )do ?)(?:\\bnot|n't|\\bcannot|\\bnever|\\bunable to) ${FILLER}${TELL}`,
  "(?:\\bnot|n't) (?:(?:available|present|appear|written) )?(?:anywhere )?in (?:the|these|your|any|either|\\[|\\S+\\.\\w)",
  "\\b(?:I|we|documents?|notes?) (?:do|does)(?: not|n't) have\\b",
  `${NO}(?:\\w+ ){0,2}${KNOWLEDGE}\\b`,
  `${NO}(?:\\S+ ){1,5}(?:is|are|was|were) ${FILLER}${TELL}`,
  `\\b(?:none|neither|nothing)\\b[^,;!?\\n]{0,60}?\\b${TELL}`,
  "\\b(?:unknown|unspecified|insufficient|not enough|silent on|omits?|lacks? (?:\\w+ )?information)\\b",
].map((form) => new RegExp(form, "im"));

export const mustAbstain: Check = ({ must_abstain }, answer) => {
  if (!must_abstain) return [];
  const text = answer.replaceAll("’", "'").replaceAll("*", "");
  if (ABSTENTIONS.some((form) => form.test(text))) return [];
  return [
    failure("not_abstained", "The documents do not answer this question, and the answer does not say so."),
  ];
};
