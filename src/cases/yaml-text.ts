import type { KeyPath } from "../support/files/yaml.js";

/** Paths within a case, without their list indices. */
const TEXT = new RegExp(
  `^(${[
    "id|kind|job|(prompt|system)(_file)?|images|vars\\..*|settings\\.stop",
    "documents(\\..*)?|documents_layout\\..*",
    "messages\\.(role|content|images|name|tool_name|tool_call_id|tool_calls\\.id)",
    "tools(\\.function)?(\\.results)?\\.result",
    "must_(not_)?(include|match)|must_cite|equals|covers|allow_flags",
    "(good|bad)(\\.answer)?",
  ].join("|")})$`,
  "s",
);

/** Whether an unquoted `007` or `true` at this place of a case file means those very characters. */
export function holdsCaseText(keys: KeyPath): boolean {
  const path = keys
    .filter((key) => typeof key === "string")
    .join(".")
    .replace(/^(cases\.|defaults\.)?(follow_ups\.|suggested\.)?/, "");
  const isItemOfData = typeof keys.at(-1) === "number" && /\.(content|result)$/.test(path);
  return TEXT.test(path) && !isItemOfData;
}
