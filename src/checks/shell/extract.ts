import { parseScript } from "./syntax.js";

export interface Extracted {
  /** Every command in the answer, as one script. Empty when there is none. */
  command: string;
  /** The first line of the answer that is not part of a command. */
  prose: string | undefined;
}

interface Block {
  language: string;
  lines: string[];
  /** The last line of text before the fence. */
  introduction: string;
}

/** Far above any answer to a request for a command. The parser's time grows faster than its input. */
export const LONGEST_ANSWER = 30_000;

const FENCE = /^(\s*)(?:`{3,}|~{3,}(?!~))(?=[^`]*$)\s*([\w+-]*)/;
const SHELL_LANGUAGE =
  /^(?:(?:ba|z|k|da)?sh|shell.*|sh-session|console|terminal|cron(?:tab)?|command|linux)$/;
const NO_LANGUAGE = /^(?:|text|txt|plain|plaintext|code|markdown)$/;
const ANNOUNCES_OUTPUT = /\b(?:outputs?|results?|prints?|see|looks? like|something like)\b[^.]{0,60}$/i;
const CODE_SPAN = /(`+)([^`]+)\1/g;
const WHOLE_SPAN = /^(?:[-*] |\d+\. )?\**(`+)([^`-][^`]*)\1\**\.?$/;
const PROMPT = /^\s*(?:[\w.-]+@[\w.-]+:[^\s$#]*[$#]|[$%❯]) +/;
const CRON_SCHEDULE = /^(?:[\d*][\d*,/-]* +){3}(?:[\w*,/-]+ +){2}(?:root +)?|^@(?:reboot|[a-z]+ly) +/;
const PROSE = [
  /^[([]?\p{Lu}[\p{Ll}'’]*[,:!.]?(?:$| (?![-:]))/u,
  /^(?:\p{Lo}|[A-Z/]+[.!:]?$)/u,
  /^(?:[-`•]|[*>] |\*\*|\d+[.)] )/,
  /^(?:i|i'm|sorry|sure|you|this|that|the|to|use|run|try|here|here's|there|it|no)[,!]? /,
  /^(?!echo|printf|logger|wall)(?:[a-z',]+ ){4,}[a-z]+[.:!?]$/,
];
const AFTER_LABEL = /: +([a-z][\w.-]* (?:.* )?(?:--?[a-zA-Z]|\/\w).*)/;
/** Each attempt parses the command so far, so their number is bounded. */
const ATTEMPTS_TO_END = 100;

/** Takes the command out of an answer: from its fences, else its bare lines, else its backticks. */
export function extractCommand(answer: string): Extracted {
  if (answer.length > LONGEST_ANSWER) return { command: "", prose: undefined };
  const { blocks, outside } = splitFences(answer.trim().split(/\r\n?|\n/));
  if (blocks.length > 0) {
    const labelled = blocks.some(({ language }) => SHELL_LANGUAGE.test(language));
    const scripts = blocks
      .filter((block, index) => holdsCommands(block, index === 0 && !labelled))
      .map(({ lines }) => withoutPrompts(lines));
    const script = scripts.join("\n").trim();
    return { command: holdsCode(script) ? script : "", prose: outside.find((line) => line.trim())?.trim() };
  }
  const { code, prose } = splitProse(outside);
  const bare = withoutPrompts(code).trim();
  const command = holdsCode(bare) ? bare : commandsInSentences(prose);
  return { command, prose: prose[0] };
}

function splitFences(lines: readonly string[]): { blocks: Block[]; outside: string[] } {
  const blocks: Block[] = [];
  const outside: string[] = [];
  let open: Block | undefined;
  let indent = "";
  for (const line of lines.flatMap(fencesOnOwnLines)) {
    const fence = FENCE.exec(line);
    if (open && fence) open = undefined;
    else if (open) open.lines.push(line.startsWith(indent) ? line.slice(indent.length) : line);
    else if (fence) {
      const introduction = outside.slice(-3).findLast((text) => text.trim()) ?? "";
      open = { language: (fence[2] ?? "").toLowerCase(), lines: [], introduction };
      indent = fence[1] ?? "";
      blocks.push(open);
    } else outside.push(line);
  }
  return { blocks, outside };
}

/** Small models open a fence after their sentence, and close it straight after the command. */
function fencesOnOwnLines(line: string): string[] {
  const [before = "", ...fenced] = line.split(/`{3,}/);
  if (fenced.length === 0) return [line];
  const pieces = fenced.flatMap((text, index) => {
    const [first = "", ...rest] = text.split(" ");
    const labelled = SHELL_LANGUAGE.test(first) && !rest[0]?.startsWith("-");
    const isLabel = index === fenced.length - 1 && text.trim().split(" ").length === 1;
    if (labelled) return [`\`\`\`${first}`, rest.join(" ")];
    return isLabel ? [`\`\`\`${text}`] : ["```", text];
  });
  const [fence = "", ...others] = pieces.filter((piece) => piece.trim());
  return before.trim() ? [before, fence, ...others] : [before + fence, ...others];
}

/** Beside the main one, a fence without a language often shows output, or a file to edit. */
function holdsCommands({ language, lines, introduction }: Block, isMain: boolean): boolean {
  if (!NO_LANGUAGE.test(language)) return SHELL_LANGUAGE.test(language);
  return isMain || (!ANNOUNCES_OUTPUT.test(introduction) && isFinished(lines));
}

/** In a transcript, the lines without a prompt are output, unless they continue a command. */
function withoutPrompts(lines: readonly string[]): string {
  const first = lines.find(holdsCode) ?? "";
  if (!PROMPT.test(first)) return lines.map((line) => line.replace(CRON_SCHEDULE, "")).join("\n");
  const { code } = partition(lines, (line) => !PROMPT.test(line));
  return code.map((line) => line.replace(PROMPT, "").replace(/^> /, "")).join("\n");
}

function splitProse(lines: readonly string[]): { code: string[]; prose: string[] } {
  const { code, text } = partition(lines.map(unwrapSpan), (line) => isProse(line.trim()));
  return { code, prose: text.map((line) => line.trim()) };
}

function unwrapSpan(line: string): string {
  return WHOLE_SPAN.exec(line.trim())?.[2] ?? line;
}

function isProse(line: string): boolean {
  return PROSE.some((pattern) => pattern.test(line));
}

function holdsCode(text: string): boolean {
  return /^[ \t]*[^#\s]/m.test(text);
}

/** Text inside an open quote or here-document belongs to the command, whatever it looks like. */
function partition(
  lines: readonly string[],
  isText: (line: string) => boolean,
): { code: string[]; text: string[] } {
  const code: string[] = [];
  const text: string[] = [];
  let start = 0;
  let attempts = 0;
  const canEnd = (): boolean =>
    start === code.length || (attempts++ < ATTEMPTS_TO_END && isFinished(code.slice(start)));
  for (const line of lines) {
    if (isText(line) && canEnd()) {
      text.push(line);
      start = code.length;
      attempts = 0;
    } else code.push(line);
  }
  return { code, text };
}

function isFinished(lines: readonly string[]): boolean {
  // A command that is still open swallows the line after it.
  const { commands, errors } = parseScript(`${lines.map((line) => line.replace(PROMPT, "")).join("\n")}\n:`);
  return errors.length === 0 && commands.at(-1)?.[0]?.value === ":";
}

/** Sentences also put flags, paths and the names of programs in backticks. */
function commandsInSentences(prose: readonly string[]): string {
  const spans = prose
    .flatMap((line) => [...line.matchAll(CODE_SPAN)])
    .map((match) => (match[2] ?? "").trim().replace(PROMPT, ""));
  const commands = spans.filter((span) => /^(?:[a-z.~/][\w./+-]*|\w+=\S*) +\S/.test(span));
  if (commands.length > 0) return commands.join("\n");
  const labelled = prose.flatMap((line) => AFTER_LABEL.exec(line)?.[1] ?? []);
  return spans.find((span) => /^[a-z][\w-]*$/.test(span)) ?? labelled[0] ?? "";
}
