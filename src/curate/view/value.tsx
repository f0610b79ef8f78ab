import type { JSX } from "hono/jsx/jsx-runtime";
import { stringify } from "yaml";
import { exactNumberTags } from "../../support/files/yaml-parse.js";

const STYLE = { customTags: exactNumberTags, lineWidth: 0, aliasDuplicateObjects: false };
const ONE_LINE = 60;

/** A field's value, much as its file has it. */
export function Value({ value, tone = "" }: { value: unknown; tone?: string }): JSX.Element {
  const line = stringify(value, { ...STYLE, collectionStyle: "flow", flowCollectionPadding: false }).trim();
  const text = line.length <= ONE_LINE ? line : stringify(value, STYLE).trimEnd();
  return <div class={`value ${tone}`}>{typeof value === "string" ? value : text}</div>;
}
