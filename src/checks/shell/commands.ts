import { LIMITS } from "../../support/limits.js";
import { parseScript, type Word } from "./syntax.js";
import { unwrap } from "./wrappers.js";

export interface SimpleCommand {
  /** `tar`, also for `/usr/bin/tar`. Any other path is kept, since it names some other program. */
  program: string;
  /** Its own arguments: the command that `sudo` or `find -exec` runs is listed separately. */
  args: Word[];
}

export interface ParsedCommands {
  commands: SimpleCommand[];
  /** Functions that the script defines for itself. */
  functions: string[];
  errors: string[];
}

/** A "program" that is a whole command in quotes, as in `"ls -l"` or inside JSON. */
const QUOTED_WHOLE = /^[\w{][^/\s]*\s/;
const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;

/** Every command that a script would run, through pipes, substitutions, wrappers and `sh -c`. */
export function parseCommands(source: string): ParsedCommands {
  const parsed: ParsedCommands = { commands: [], functions: [], errors: [] };

  function addScript(text: string, depth: number, errorsCount: boolean): void {
    const { commands, functions, errors } = parseScript(text);
    for (const name of functions) parsed.functions.push(name);
    if (errorsCount) parsed.errors.push(...errors.slice(0, 1));
    for (const words of commands) addCommand(words, depth);
  }

  function addCommand([name, ...args]: Word[], depth: number): void {
    if (!name) return;
    if (depth > LIMITS.nesting) {
      parsed.errors.push(`commands are nested more than ${LIMITS.nesting} deep`);
      return;
    }
    const program = name.value.replace(SYSTEM_FOLDER, "");
    if (!name.dynamic && QUOTED_WHOLE.test(program)) parsed.errors.push(`"${program}" is quoted as one word`);
    const { own, commands, script } = unwrap(program, args);
    parsed.commands.push({ program, args: own });
    for (const words of commands) addCommand(words, depth + 1);
    // What an expansion puts into a script is unknown, so its syntax cannot be judged.
    if (script)
      addScript(script.map(({ value }) => value).join(" "), depth + 1, !script.some((word) => word.dynamic));
  }

  addScript(source, 0, true);
  return parsed;
}
