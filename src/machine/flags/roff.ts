/** A man page reduced to what a flag table needs. */
export interface ManText {
  synopsis: string;
  /** One line for each paragraph and each heading of a list. */
  lines: string[];
  version: string | null;
}

const CHARACTERS = new Map(
  Object.entries({ mi: "-", hy: "-", en: "-", aq: "'", dq: '"', lB: "[", rB: "]", or: "|", ba: "|" }),
);
const ESCAPE =
  /\\(?:[fF*n](?:\[[^\]]{0,80}\]|\(..|.)|m\[[^\]]{0,80}\]|s[+-]?\d|[hvwN]'[^']*'|\((..)|\[([^\]]{0,80})\]|(.))/g;
const ITALIC_WORD = /\\f(?:I|\(BI|\[B?I\])(?:\\,)?([A-Za-z](?:[\w.-]|\\-)*)/g;
const ARGUMENT = /"((?:[^"]|"")*)"?|((?:\\.|\S)+)/g;
const BREAKS = /^(?:[PLHTI]P|TQ|P|Pp|S[HhSs]|It|Bl|El|sp|br|in|ti|nf|fi|R[SE]|E[XE]|T[SE]|YS)$/;
const FONTS = /^(?:[BI]|[BIR]{2}|S[MBY])$/;
const MDOC_MACRO = /^[A-Z][a-z]{1,2}$/;

/** Reads the source of a page, in man or mdoc macros, so that `man` and groff need not be installed. */
export function readRoff(source: string): ManText {
  const page = new Page();
  const lines = source
    .replace(/\\".*/g, "")
    .replace(/(?<!\\)\\\n/g, "")
    .split("\n");
  for (const line of lines) {
    const [, macro, rest = ""] = /^[.']\s*(\S*)\s*(.*)/.exec(line) ?? [];
    if (macro === undefined) page.addText(line);
    else
      page.addRequest(
        macro,
        [...rest.matchAll(ARGUMENT)].map((match) => match[1] ?? match[2] ?? ""),
      );
  }
  page.endLine();
  const title = plain(/^\.TH .*/m.exec(source)?.[0] ?? "");
  return { synopsis: page.synopsis.join("\n"), lines: page.body, version: versionIn(title) };
}

class Page {
  readonly synopsis: string[] = [];
  readonly body: string[] = [];
  private section = this.body;
  private line = "";
  private inHeading = false;
  private filling = true;

  addText(text: string): void {
    if (/^\s|^$/.test(text)) this.endLine();
    this.add(text);
  }

  addRequest(macro: string, args: readonly string[]): void {
    if (FONTS.test(macro)) this.add(inFonts(macro, args));
    else if (macro === "OP") this.add(`[${args.join(" ")}]`);
    else if (BREAKS.test(macro)) this.startParagraph(macro, args);
    else if (MDOC_MACRO.test(macro)) this.add(mdoc([macro, ...args]));
  }

  endLine(): void {
    if (this.line.trim()) this.section.push(this.line.trim());
    this.line = "";
  }

  private startParagraph(macro: string, args: readonly string[]): void {
    this.endLine();
    if (/^S[Hh]$/.test(macro)) this.section = /SYNOPSIS|USAGE/i.test(args.join()) ? this.synopsis : this.body;
    else if (/^(?:nf|EX|fi|EE)$/.test(macro)) this.filling = macro === "fi" || macro === "EE";
    else if (macro === "TP" || macro === "TQ") this.inHeading = true;
    else if (/^(?:IP|It|S[Ss])$/.test(macro) && args.length > 0) {
      this.inHeading = true;
      this.add(macro === "IP" ? (args[0] ?? "") : macro === "SS" ? args.join(" ") : mdoc(args));
    }
  }

  private add(text: string): void {
    const continues = text.endsWith("\\c");
    this.line += continues ? plain(text) : `${plain(text)} `;
    if (continues || (this.filling && !this.inHeading)) return;
    this.inHeading = false;
    this.endLine();
  }
}

/** `.BI a b` joins its arguments in alternating fonts, and `.B a b` spaces them in one. */
function inFonts(macro: string, args: readonly string[]): string {
  if (macro.length === 1 || macro.startsWith("S")) return `\\f${macro.at(-1)}${args.join(" ")}\\fR`;
  return `${args.map((arg, index) => `\\f${macro[index % 2]}${arg}`).join("")}\\fR`.replace("\\c\\fR", "\\c");
}

export function versionIn(text: string): string | null {
  return /\d+(?:\.\d+)+(?:p\d+)?/.exec(text)?.[0] ?? /(?:systemd|less) (\d+)/.exec(text)?.[1] ?? null;
}

/** Italics mark a placeholder, which is kept as `<file>`. */
function plain(text: string): string {
  return text
    .replace(ITALIC_WORD, "<$1>")
    .replace(ESCAPE, (_escape, short?: string, long?: string, single?: string) => {
      if (single) return "-. ".includes(single) ? single : "~0".includes(single) ? " " : "";
      const name = short ?? long;
      return name ? (CHARACTERS.get(name) ?? " ") : "";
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
