import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { packagePath } from "../../support/paths.js";
import { printable } from "../../support/printable.js";
import { DARK_CHART_CSS } from "./palette.js";

/** Each has a style sheet in assets/ and a script in src/browser/. */
type PageName = "report" | "review" | "curate";

/**
 * A whole page in one file. Its policy admits only its own script and style, by hash, so that even a slip
 * in escaping could run nothing and fetch nothing.
 */
export function htmlPage(name: PageName, title: string, body: Child): string {
  const sheets = ["base", ...(name === "report" ? [] : ["controls"]), name];
  const style = sheets.map((sheet) => readAsset("assets", `${sheet}.css`)).join("") + DARK_CHART_CSS;
  const script = readAsset("dist", "browser", `${name}.js`);
  const policy = [
    "default-src 'none'",
    `style-src ${hashSource(style)}`,
    `script-src ${hashSource(script)}`,
    ...(name === "report" ? [] : ["connect-src 'self'"]),
    `img-src ${name === "report" ? "data:" : "'self' data:"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy.join("; ")} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="referrer" content="same-origin" />
        <title>{title}</title>
        <link rel="icon" href="data:," />
        <style>{raw(style)}</style>
      </head>
      <body>
        {body}
        <script type="module">{raw(script)}</script>
      </body>
    </html>
  );
  return printable(`<!doctype html>\n${page}\n`.replaceAll("\r\n", "\n"));
}

/** A browser hashes inline text after making its line ends `\n`, whatever a checkout made of them. */
function readAsset(...path: string[]): string {
  return readFileSync(packagePath(...path), "utf8").replaceAll("\r\n", "\n");
}

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
