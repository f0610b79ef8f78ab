import type { Word } from "./syntax.js";

/** A command's own arguments, apart from the commands and scripts that it runs. */
export interface Unwrapped {
  own: Word[];
  commands: Word[][];
  script?: Word[];
}

interface Wrapper {
  /** The flags whose value is the next word. They are listed here so that no table is needed to unwrap. */
  valued?: string;
  /** Operands before the command, such as timeout's duration. */
  operands?: number;
  /** The command is given to a shell, so one quoted word may hold a pipeline. */
  joins?: boolean;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    chronic: {},
    chrt: { valued: "-T -P -D", operands: 1 },
    command: {},
    doas: { valued: "-u -C" },
    env: { valued: "-u -C -a -S --split-string --unset --chdir --argv0" },
    eval: { joins: true },
    exec: { valued: "-a" },
    flock: { valued: "-w -E --wait --timeout --conflict-exit-code", operands: 1 },
    ionice: { valued: "-c -n -p -P -u --class --classdata --pid --pgid --uid" },
    nice: { valued: "-n --adjustment" },
    nohup: {},
    nsenter: { valued: "-t -S -G --target --setuid --setgid" },
    setsid: {},
    sshpass: { valued: "-p -f -d -P" },
    stdbuf: { valued: "-i -o -e --input --output --error" },
    strace: { valued: "-e -o -p -s -u -E -P" },
    sudo: { valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot" },
    "systemd-run": {
      valued: `-u -p -E -H -M --unit --property --setenv --host --machine --description --slice --uid --gid --nice
        --service-type --working-directory --timer-property --path-property --socket-property --on-active
        --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar`,
    },
    taskset: { operands: 1 },
    time: { valued: "-f -o --format --output" },
    timeout: { valued: "-s -k --signal --kill-after", operands: 1 },
    watch: { valued: "-n -q --interval --equexit", joins: true },
    xargs: {
      valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
    },
  }),
);

const TAKES_SCRIPT = new Set(["sh", "bash", "dash", "ash", "ksh", "zsh", "su", "runuser", "flock"]);
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);

export function unwrap(program: string, args: Word[]): Unwrapped {
  if (program === "find") return unwrapFind(args);
  const wrapper = WRAPPERS.get(program);
  const start = wrapper ? commandStart(args, wrapper) : args.length;
  const flag = TAKES_SCRIPT.has(program) ? scriptFlag(program, args.slice(0, start)) : -1;
  if (flag >= 0)
    return { own: args.slice(0, flag + 1), commands: [], script: args.slice(flag + 1, flag + 2) };
  const [own, inner] = [args.slice(0, start), args.slice(start)];
  if (wrapper?.joins && inner[0]?.value.includes(" ")) return { own, commands: [], script: inner };
  return { own, commands: [inner] };
}

function scriptFlag(program: string, args: readonly Word[]): number {
  const flag = args.findIndex(({ value }) => /^(?:-[a-z]*c|--command)$/.test(value));
  // In `bash backup.sh -c file`, the flag is the script's.
  const followsFile = program.endsWith("sh") && args.slice(0, flag).some(({ value }) => /[./]/.test(value));
  return followsFile ? -1 : flag;
}

function commandStart(args: readonly Word[], { valued = "", operands = 0 }: Wrapper): number {
  const flags = valued.split(/\s+/);
  let operandsLeft = operands;
  for (let index = 0; index < args.length; index++) {
    const word = args[index]?.value ?? "";
    if (word.startsWith("-")) index += takesNextWord(word, flags) ? 1 : 0;
    else if (!/^\w+=/.test(word) && operandsLeft-- === 0) return index;
  }
  return args.length;
}

function takesNextWord(word: string, valued: readonly string[]): boolean {
  if (word.startsWith("--")) return valued.includes(word);
  return [...word].findIndex((letter) => valued.includes(`-${letter}`)) === word.length - 1;
}

function unwrapFind(args: readonly Word[]): Unwrapped {
  const own: Word[] = [];
  const commands: Word[][] = [];
  let inner: Word[] | undefined;
  for (const word of args) {
    if (inner && word.value !== ";" && word.value !== "+") {
      inner.push(word);
      continue;
    }
    own.push(word);
    inner = FIND_ACTIONS.has(word.value) ? [] : undefined;
    if (inner) commands.push(inner);
  }
  return { own, commands };
}
