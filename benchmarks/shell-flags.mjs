// How often the shell check calls a real flag invented, and how often it catches an invented one.
// Usage: node benchmarks/shell-flags.mjs --tldr FOLDER [--pages m-z] [--except FOLDER] --nl2bash FILE
//   [--limit N] [--alarms]
// The commands are read as text. None is ever run.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { checkShell } from "../dist/checks/shell/check.js";
import { findSystemProgram } from "../dist/machine/flags/help.js";
import { openFlagTables } from "../dist/machine/flags/tables.js";

const { values: options } = parseArgs({
  options: {
    tldr: { type: "string" },
    pages: { type: "string", default: "a-z" },
    except: { type: "string" },
    nl2bash: { type: "string" },
    limit: { type: "string", default: "Infinity" },
    alarms: { type: "boolean" },
  },
});
if (!options.tldr && !options.nl2bash) {
  console.error("Give --tldr (a folder of tldr pages), --nl2bash (a file with one command a line), or both.");
  process.exit(2);
}

const INVENTIONS =
  `skip-tmp ignore-hidden max-age-days human-sizes recursive-all no-confirm sort-by-size show-progress-bar
  only-changed older-than follow-redirects keep-newest output-json case-fold top-level safe-mode largest fastest`.split(
    /\s+/,
  );
const PLACEHOLDER = /\{\{(.*?\}*)\}\}/g;

/** An example in its first and its last spelling: `{{[-r|--recursive]}}` gives `-r` and `--recursive`. */
function spellings(example) {
  const spell = (index) =>
    example.replace(PLACEHOLDER, (_all, text) => {
      const choices = /^\[.*\|.*\]$/.test(text) ? text.slice(1, -1).split("|") : text.split(/(?<! )\|(?! )/);
      return choices.filter((choice) => choice !== "...").at(index);
    });
  return [...new Set([spell(0), spell(-1)])];
}

function pagesIn(folder) {
  return readdirSync(folder, { recursive: true }).filter((file) => /^(?:common|linux)\/.*\.md$/.test(file));
}

function tldrExamples(folder) {
  const firstLetter = new RegExp(`^[${options.pages}]`);
  const excepted = new Set(options.except ? pagesIn(options.except) : []);
  const pages = pagesIn(folder).filter((file) => firstLetter.test(basename(file)) && !excepted.has(file));
  return pages.sort().flatMap((file) => {
    const text = readFileSync(join(folder, file), "utf8");
    const program = /^# (.*)/.exec(text)?.[1] ?? basename(file, ".md");
    const examples = [...text.matchAll(/^`(.*)`$/gm)].map((match) => match[1]);
    // The examples that do not name the program are key presses.
    return examples
      .flatMap(spellings)
      .filter((command) => placeOf(program, command) > 0)
      .map((command) => ({ program, command }));
  });
}

/** The end of the page's program, and of docker's subcommands, in a command. */
function placeOf(program, command) {
  const subcommands = program === "docker" ? "(?: container| image)? \\w+" : "";
  const match = new RegExp(`(?<![^ (])${program.replace(/\W/g, "\\$&")}${subcommands}(?= |$)`).exec(command);
  return match ? match.index + match[0].length : 0;
}

function withInvention({ program, command }, index) {
  const flag = `${program === "find" ? "-" : "--"}${INVENTIONS[index % INVENTIONS.length]}`;
  const place = placeOf(program, command);
  return { flag, command: `${command.slice(0, place)} ${flag}${command.slice(place)}` };
}

const share = (count, total) =>
  total === 0 ? "none" : `${count}/${total} (${((100 * count) / total).toFixed(1)}%)`;
const having = (results, prefix) =>
  results.filter(({ codes }) => codes.some((code) => code.startsWith(prefix)));

function check(commands, tables) {
  return commands.map((command) => ({
    command,
    codes: checkShell(command, tables, []).findings.map(({ code }) => code),
  }));
}

function outcomes(results) {
  const failed = [...having(results, "invented_flag"), ...having(results, "invalid_shell")];
  if (options.alarms)
    for (const { command, codes } of failed) console.error(`${codes.join(", ")}\t${command}`);
  return {
    "called invented": share(having(results, "invented_flag").length, results.length),
    "invalid shell": share(having(results, "invalid_shell").length, results.length),
    unverified: share(having(results, "unverified_flag").length, results.length),
  };
}

const fails = ({ codes }) => codes.some((code) => /^(?:invented_flag|invalid_shell)/.test(code));

function measureExamples(examples, tables) {
  const commandsOf = (items) => items.map(({ command }) => command);
  const results = check(commandsOf(examples), tables);
  // A command that fails already cannot show whether the invention was noticed.
  const altered = examples.map(withInvention).filter((_example, index) => !fails(results[index]));
  const missed = check(commandsOf(altered), tables).filter(
    ({ codes }, index) =>
      !codes.some((code) => code.startsWith("invented_flag") && code.endsWith(altered[index].flag)),
  );
  if (options.alarms) for (const { command } of missed) console.error(`missed\t${command}`);
  return {
    ...outcomes(results),
    "inventions caught": share(altered.length - missed.length, altered.length),
    "inventions unverified": share(having(missed, "unverified_flag").length, altered.length),
  };
}

const examples = options.tldr ? tldrExamples(options.tldr) : [];
const onPath = new Set(
  process.env.PATH.split(":").flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : [])),
);

/** Where a page's program is installed, whether or not the check has a table for it. */
function placeInstalled({ program }) {
  const [name] = program.split(" ");
  if (findSystemProgram(name)) return "system";
  return onPath.has(name) ? "elsewhere" : undefined;
}

const measureTldr = (place) => (tables) =>
  measureExamples(
    examples.filter((example) => placeInstalled(example) === place).slice(0, Number(options.limit)),
    tables,
  );

function measureNl2bash(tables) {
  const commands = readFileSync(options.nl2bash, "utf8")
    .trimEnd()
    .split("\n")
    .slice(0, Number(options.limit));
  const figures = outcomes(check(commands, tables));
  const before = process.cpuUsage();
  check(commands, tables);
  const { user, system } = process.cpuUsage(before);
  return { ...figures, "CPU ms a repeated check": ((user + system) / 1000 / commands.length).toFixed(3) };
}

const scratch = mkdtempSync(join(tmpdir(), "swapgate-bench-"));
process.env.SWAPGATE_CACHE = scratch;
const table = {};
for (const [column, manPath] of [
  ["with man pages", ""],
  ["without", scratch],
]) {
  process.env.MANPATH = manPath;
  const tables = openFlagTables();
  for (const [name, measure] of [
    ["tldr, system programs", options.tldr && measureTldr("system")],
    ["tldr, others on PATH", options.tldr && measureTldr("elsewhere")],
    ["nl2bash", options.nl2bash && measureNl2bash],
  ].filter(([, measure]) => measure)) {
    if (options.alarms) console.error(`# ${name}, ${column}`);
    for (const [figure, value] of Object.entries(measure(tables)))
      table[`${name}: ${figure}`] = { ...table[`${name}: ${figure}`], [column]: value };
  }
}
rmSync(scratch, { recursive: true });
console.table(table);
