/** A man page reduced to what a flag table needs. */
export interface ManText {
  synopsis: string;
  /** One line for each paragraph and each heading of a list. */
  lines: string[];
  version: string | null;
}

const CHARACTERS: Record<string, string> = {
  mi: "-",
  hy: "-",
  en: "-",
  aq: "'",
  dq: '"',
  lB: "[",
  rB: "]",
  or: "|",
  ba: "|",
};
const ESCAPE =
  /\\(?:[fF*n](?:\[[^\]]*\]|\(..|.)|m\[[^\]]*\]|s[+-]?\d|[hvwN]'[^']*'|\((..)|\[([^\]]*)\]|(.))/g;
const BREAKS = /^(?:[PLH]P|P|Pp|sp|br|RS|RE|El|Bl|in|ti|YS|TS|TE|)$/;
const SPACED = /^(?:B|I|SM|SB|SY)$/;
const JOINED = /^(?:BI|BR|IB|IR|RB|RI)$/;
const MDOC_MACRO = /^[A-Z][a-z]{1,2}$/;

/** Reads the source of a page, in man or mdoc macros, so that `man` and groff need not be installed. */
export function readRoff(source: string): ManText {
  const page = { synopsis: [] as string[], lines: [] as string[] };
  let section = page.lines;
  let paragraph = "";
  let inTag = false;
  let filled = true;

  function endLine(): void {
    if (paragraph.trim()) section.push(paragraph.trim());
    paragraph = "";
  }

  function add(text: string): void {
    paragraph += text.endsWith("\\c") ? plain(text) : `${plain(text)} `;
    if (text.endsWith("\\c") || (filled && !inTag)) return;
    inTag = false;
    endLine();
  }

  for (const line of source
    .replace(/\\".*/g, "")
    .replace(/(?<!\\)\\\n/g, "")
    .split("\n")) {
    const [, macro, rest = ""] = /^[.']\s*(\S*)\s*(.*)/.exec(line) ?? [];
    const args = [...rest.matchAll(/"((?:[^"]|"")*)"?|((?:\\.|\S)+)/g)].map(
      (match) => match[1] ?? match[2] ?? "",
    );
    if (macro === undefined) {
      if (/^\s|^$/.test(line)) endLine();
      add(line);
    } else if (/^(?:S[Hh])$/.test(macro)) {
      endLine();
      section = /SYNOPSIS|USAGE/i.test(rest) ? page.synopsis : page.lines;
    } else if (/^(?:T[PQ]|IP|It|S[Ss])$/.test(macro)) {
      endLine();
      inTag = macro !== "IP" || args.length > 0;
      if (args.length > 0 && !macro.startsWith("T")) add(macro === "IP" ? (args[0] ?? "") : mdoc(args));
    } else if (/^(?:nf|fi|EX|EE)$/.test(macro)) {
      endLine();
      filled = macro === "fi" || macro === "EE";
    } else if (BREAKS.test(macro)) {
      if (macro) endLine();
    } else if (SPACED.test(macro)) add(args.join(" "));
    else if (JOINED.test(macro)) add(args.join(""));
    else if (macro === "OP") add(`[${args.join(" ")}]`);
    else if (MDOC_MACRO.test(macro)) add(mdoc([macro, ...args]));
  }
  endLine();
  const title = plain(/^\.TH .*/m.exec(source)?.[0] ?? "");
  return { synopsis: page.synopsis.join("\n"), lines: page.lines, version: versionIn(title) };
}

export function versionIn(text: string): string | null {
  return /\d+(?:\.\d+)+(?:p\d+)?/.exec(text)?.[0] ?? /(?:systemd|less) (\d+)/.exec(text)?.[1] ?? null;
}

function plain(text: string): string {
  return text.replace(ESCAPE, (_escape, short?: string, long?: string, single?: string) => {
    if (single) return "-. ".includes(single) ? single : "~0".includes(single) ? " " : "";
    const name = short ?? long;
    return name ? (CHARACTERS[name] ?? " ") : "";
  });
}

/** `Op Fl o Ar file` is `[-o <file>]`. */
function mdoc(words: readonly string[]): string {
  let text = "";
  let closing = "";
  let macro = "";
  for (const word of words) {
    if (word === "Op") closing += "]";
    if (word === "Op" || word === "Oo") text += " [";
    else if (word === "Oc") text += "]";
    else if (word === "Fl") text += /[[-]$/.test(text) ? "-" : " -";
    else if (word === "Ns") text += "\0";
    else if (!MDOC_MACRO.test(word)) {
      if (macro === "Fl" && /^[\w\\?@#-]/.test(word)) text += text.endsWith("-") ? word : ` -${word}`;
      else text += macro === "Ar" && /^\w/.test(word) ? ` <${word}>` : ` ${word}`;
    }
    if (MDOC_MACRO.test(word)) macro = word;
  }
  return `${text.replace(/\0 ?/g, "").replaceAll("[ ", "[").trim()}${closing}`;
}
