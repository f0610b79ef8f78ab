import { type Document, isMap, type Node, type Scalar, visit, type YAMLError } from "yaml";
import { InputError } from "../errors.js";

/** Text copied from a web page has these for spaces: in the indentation, after a dash or after a key. */
const NO_BREAK_SPACE = /^ *(?:- +)*(?:-|[\w$.-]+:)?\u00a0/;

const REMEDIES: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: 'Remove the "---" line, and write one list.',
  TAB_AS_INDENT: "Replace each tab at the start of a line with two spaces.",
  BAD_DQ_ESCAPE: "Put text with a backslash, such as a pattern or a path, in single quotes.",
};

/** Names the cause in people's terms where the parser's message would not. */
export function syntaxError(path: string, text: string, error: YAMLError, line: number): InputError {
  const lines = text.split("\n", line + 1);
  const spaced = [line, line - 1, line + 1].find((near) => NO_BREAK_SPACE.test(lines[near - 1] ?? ""));
  if (spaced) return noBreakSpace(`${path}:${spaced}`);
  return new InputError(
    `${path}:${line}: ${error.message}.`,
    REMEDIES[error.code] ??
      'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.',
  );
}

/** With no-break spaces, a list or a map can be valid YAML for one text, which a check would then look for. */
export function refuseNoBreakSpaces(
  document: Document,
  text: string,
  placeOf: (node: Scalar) => string,
): void {
  visit(document, {
    Scalar(_, node) {
      if (node.type !== "PLAIN" || !NO_BREAK_SPACE.test(node.source ?? "")) return;
      let before = (node.range?.[0] ?? 0) - 1;
      while (text[before] === " ") before -= 1;
      if (before < 0 || text[before] === "\n") throw noBreakSpace(placeOf(node));
    },
  });
}

/** To YAML, an unquoted `{{name}}` is a map whose key is a map. */
export function refuseBareBraces(document: Document, placeOf: (node: Node) => string): void {
  visit(document, {
    Pair(_, { key }) {
      if (!isMap(key)) return;
      throw new InputError(`${placeOf(key)}: YAML does not read {{…}} as text.`, "Put quotes around it.");
    },
  });
}

function noBreakSpace(place: string): InputError {
  return new InputError(
    `${place}: this line has a no-break space, which YAML does not take for a space.`,
    "Replace each no-break space (U+00A0) with a plain one.",
  );
}
