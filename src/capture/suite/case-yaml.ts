import { Document, isCollection, isPair, isScalar, Scalar, visit } from "yaml";
import { exactNumberTags } from "../../support/files/yaml-parse.js";
import type { JsonObject } from "../../support/json.js";

/** Characters that would act on a terminal or an editor, or be lost, if they stood in the file as they are. */
const HIDDEN = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;
/** Fields whose content is clearer on one line. */
const INLINE_FIELDS = ["parameters", "arguments", "settings", "required", "any_of", "properties"];

/** A case as an item of a list, with no indentation. Every text reads back as it was. */
export function caseYaml(written: JsonObject): string {
  const document = new Document([written], {
    customTags: exactNumberTags,
    aliasDuplicateObjects: false,
    compat: "yaml-1.1",
  });
  visit(document, {
    Scalar(place, node, path) {
      if (typeof node.value !== "string") return;
      const mayBeBlock = place !== "key" && !path.some((outer) => isCollection(outer) && outer.flow);
      if (isFragile(node.value) || (!mayBeBlock && node.value.includes("\n")))
        node.type = Scalar.QUOTE_DOUBLE;
    },
    Collection(_, node, path) {
      const parent = path.at(-1);
      if (isPair(parent) && isScalar(parent.key) && INLINE_FIELDS.includes(String(parent.key.value)))
        node.flow = true;
    },
  });
  return document
    .toString({ lineWidth: 0, blockQuote: "literal", doubleQuotedAsJSON: true })
    .replace(HIDDEN, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Blanks at either end of a block are too easily changed by an editor, and a bare `<<` merges maps. */
function isFragile(text: string): boolean {
  const hasBlankEnd = /^\s/.test(text) || !/^\n?$/.test(text.slice(text.trimEnd().length));
  return hasBlankEnd || text === "<<" || text.search(HIDDEN) >= 0;
}
