/** How a program reads its arguments, where that differs from getopt and its documents do not show it. */
export interface Dialect {
  /** Every argument is text, as for `echo`. */
  text?: boolean;
  /** Flags are whole words after one dash, and never bundles of letters. */
  words?: boolean;
  /** Whether flags may be cut short. `any` takes the first match, and applies to subcommands too. */
  abbreviations?: "none" | "unique" | "any";
  /** `--no-X` undoes any `--X`. */
  negates?: boolean;
  /** Real arguments that are documented as a pattern, or not at all. */
  accepts?: RegExp;
  /** A part of a flag that is not its name, as in ffmpeg's `-c:v`. */
  suffix?: RegExp;
  /** Letters that take the rest of their word as a value, though documented without one. */
  attached?: string;
  /** What follows this many operands is for a script, a container or another machine. */
  endsAfter?: number;
  /** Subcommands that are installed separately, so their absence here proves nothing. */
  plugins?: RegExp;
  /** A subcommand does not accept the flags of the program itself. */
  separate?: boolean;
}

const NUMBER = /^-\d+$/;
const SIGNAL = /^-(?:\d+|(?:SIG)?[A-Z]{3,6}[12]?|(?:sig)?(?:hup|int|quit|kill|term|stop|cont|usr[12]))$/;
const CONTAINER_ALIASES = /^--(?:net|net-alias|dns-opt)$/;

const GROUPS: [programs: string, dialect: Dialect][] = [
  ["echo, printf, test, [, expr, :, true, false, let, exit, return, shift, break, continue", { text: true }],
  ["set, source, ., eval, trap, alias, getopts", { text: true }],
  [
    "sh, bash, dash, ash, ksh, zsh, python, python3, node, perl, ruby, php, awk, gawk, mawk",
    { endsAfter: 1 },
  ],
  ["chroot, screen, tmux, ip", { endsAfter: 1 }],
  ["ssh", { endsAfter: 2 }],
  ["head, tail", { accepts: /^-\d+[bcklmqvf]*$/ }],
  ["grep, egrep, fgrep, zgrep, uniq, fold, fmt, split, expand, unexpand, diff, ps", { accepts: NUMBER }],
  ["gzip, bzip2, xz, zstd, pigz, lz4, zip, nice, renice, journalctl, history, cal", { accepts: NUMBER }],
  ["seq", { accepts: /^-[\d.]+$/ }],
  ["kill, pkill, killall", { accepts: SIGNAL }],
  ["chmod", { accepts: /^-[rwxXstugo]+(?:[,+=-][ugoa+=rwxXst,-]*)?$/ }],
  ["find", { words: true, abbreviations: "none", accepts: /^-(?:newer[aBcm][aBcmt]|O\d)$/ }],
  ["ffmpeg, ffprobe", { words: true, abbreviations: "none", suffix: /:.*|(?<=^-)\//, negates: true }],
  ["ip", { words: true, abbreviations: "any", suffix: /(?<=^-)-/ }],
  ["wget", { attached: "n", negates: true }],
  ["curl, apt, apt-get, apt-cache", { negates: true }],
  ["rsync", { abbreviations: "none", negates: true }],
  ["jq, rclone, restic, ollama, kubectl, podman, docker", { abbreviations: "none" }],
  ["git", { abbreviations: "unique", negates: true, separate: true }],
  ["git", { plugins: /^(?:lfs|svn|gui|annex|flow|crypt|filter-repo|subtree|send-email)$/ }],
  ["git log, git show, git diff, git rev-list", { abbreviations: "none" }],
  ["git log, git show, git shortlog, git rev-list, git reflog, git format-patch", { accepts: NUMBER }],
  ["git bisect, git submodule", { endsAfter: 2 }],
  ["docker", { separate: true, plugins: /^(?:compose|buildx|scout|init|model|sbom|debug|desktop)$/ }],
  [
    "docker run, docker create, docker exec, docker container run, docker container create, " +
      "docker container exec, docker service create, docker compose run, docker compose exec, " +
      "docker-compose run, docker-compose exec, podman run, podman create, podman exec",
    { endsAfter: 1, accepts: CONTAINER_ALIASES },
  ],
];

const DIALECTS = new Map<string, Dialect>();
for (const [programs, dialect] of GROUPS) {
  for (const program of programs.split(", ")) DIALECTS.set(program, { ...DIALECTS.get(program), ...dialect });
}

/** A subcommand such as `git log` starts from its program's dialect. */
export function dialectOf(command: string): Dialect {
  return { ...DIALECTS.get(command.split(" ", 1)[0] ?? ""), ...DIALECTS.get(command) };
}
