import type { JSX } from "hono/jsx/jsx-runtime";
import { stringify } from "yaml";
import { YAML_STYLE } from "../../support/files/yaml-parse.js";

const ONE_LINE = 60;

/** A field's value, much as its file has it. */
export function Value({ value, tone = "" }: { value: unknown; tone?: string }): JSX.Element {
  const line = stringify(value, {
    ...YAML_STYLE,
    collectionStyle: "flow",
    flowCollectionPadding: false,
  }).trim();
  const text = line.length <= ONE_LINE ? line : stringify(value, YAML_STYLE).trimEnd();
  return <div class={`value ${tone}`}>{typeof value === "string" ? value : text}</div>;
}
