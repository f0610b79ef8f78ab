import { type Command, forEachChild, parse, type SyntaxNode, type Word as SyntaxWord } from "unbash";

export interface Word {
  /** Without its quotes. Expansions and placeholders stand as they were written. */
  value: string;
  /** Part of it is only known when the command runs. */
  dynamic: boolean;
}

export interface Script {
  /** The words of every simple command, those inside substitutions included. */
  commands: Word[][];
  functions: string[];
  errors: string[];
}

/** `<file>` and `<your name>`, which the shell would take for two redirections. */
const PLACEHOLDER = /(?<!<)<[A-Za-z](?:[\w ./:@|-]{0,60}[\w./])?>/g;
const SPECIAL = "<> |";
const STAND_INS = "\ue000\ue001\ue002\ue003";
const STATIC_PARTS = new Set(["Literal", "SingleQuoted", "AnsiCQuoted", "Glob"]);

export function parseScript(source: string): Script {
  const script: Script = { commands: [], functions: [], errors: [] };
  // A stack, because an answer can nest deeper than calls can.
  const pending: SyntaxNode[] = [
    parse(source.replace(PLACEHOLDER, (text) => swap(text, SPECIAL, STAND_INS))),
  ];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "Script") for (const { message } of node.errors ?? []) script.errors.push(message);
    if (node.type === "Function") script.functions.push(node.name.value);
    if (node.type === "Command" && node.name) script.commands.push([toWord(node.name), ...argumentsOf(node)]);
    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children.reverse()) pending.push(child);
  }
  return script;
}

function argumentsOf({ args }: Command): Word[] {
  return args.map((arg) => (arg.type === "Word" ? toWord(arg) : { value: restore(arg.text), dynamic: true }));
}

function toWord(word: SyntaxWord): Word {
  const value = restore(word.value);
  const parts = (word.parts ?? []).flatMap<SyntaxNode>((part) =>
    part.type === "DoubleQuoted" ? part.parts : [part],
  );
  return { value, dynamic: value !== word.value || parts.some(({ type }) => !STATIC_PARTS.has(type)) };
}

function restore(text: string): string {
  return swap(text, STAND_INS, SPECIAL);
}

function swap(text: string, from: string, to: string): string {
  return [...from].reduce((result, character, index) => result.replaceAll(character, to.charAt(index)), text);
}
