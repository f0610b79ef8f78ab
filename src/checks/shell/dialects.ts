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
  /** Subcommands have flags of their own, `instead` of the program's or `besides` them. */
  subcommandFlags?: "instead" | "besides";
  /** Its documents leave out whole families of flags, so none can be called invented. */
  open?: boolean;
  /** What follows the value of one of these flags is for the script that it names. */
  lastFlags?: RegExp;
  /** Flags that take a name, and then any text. */
  pairs?: RegExp;
}

const NUMBER = /^-\d+$/;
const SIGNAL =
  /^-(?:\d+|(?:SIG)?[A-Z]{3,6}(?:[12]|[+-]\d+)?|(?:sig)?(?:hup|int|quit|kill|term|stop|cont|usr[12]))$/;

const GROUPS: [programs: string, dialect: Dialect][] = [
  ["echo, printf, test, [, expr, :, true, false, let, exit, return, shift, break, continue", { text: true }],
  ["set, source, ., eval, trap, alias, getopts, local, typeset, builtin", { text: true }],
  [
    "sh, bash, dash, ash, ksh, zsh, python, python3, node, perl, ruby, php, awk, gawk, mawk",
    { endsAfter: 1 },
  ],
  ["chroot, screen, tmux, ip netns, ip vrf", { endsAfter: 1 }],
  ["ssh", { endsAfter: 2 }],
  ["head, tail", { accepts: /^-\d+[bcklmqvf]*$/ }],
  ["grep, egrep, fgrep, zgrep, uniq, fold, fmt, split, expand, unexpand, diff, ps", { accepts: NUMBER }],
  [
    "gzip, bzip2, xz, zstd, pigz, lz4, zip, nice, renice, journalctl, history, cal, last",
    { accepts: NUMBER },
  ],
  ["seq", { accepts: /^-[\d.]+$/ }],
  ["kill, pkill, killall, skill, fuser", { accepts: SIGNAL }],
  ["chmod", { accepts: /^-[rwxXstugo]+(?:[,+=-][ugoa+=rwxXst,-]*)?$/ }],
  ["find", { words: true, abbreviations: "none", accepts: /^-(?:newer[aBcm][aBcmt]|O\d)$/ }],
  ["ffmpeg, ffprobe", { words: true, abbreviations: "none", suffix: /:.*|(?<=^-)\//, negates: true }],
  ["ip", { words: true, abbreviations: "any", suffix: /(?<=^-)-/ }],
  ["stty, nslookup, chattr, java, perl, npm, gcc, g++, cc, clang, ld", { open: true }],
  ["python, python3", { lastFlags: /^-[a-zA-Z]*[cm]/ }],
  [
    "dpkg",
    {
      accepts: /^--(?:force|no-force|refuse)-(?:all|overwrite|depends|conf(?:new|old|def|miss)|remove-\w+)$/,
    },
  ],
  ["openssl", { words: true, abbreviations: "none", suffix: /(?<=^-)-/, subcommandFlags: "instead" }],
  ["openssl req, openssl x509, openssl dgst", { accepts: /^-(?:md5|sha1|sha224|sha256|sha384|sha512)$/ }],
  ["openssl enc, openssl genrsa, openssl genpkey", { accepts: /^-aes-?(?:128|192|256)(?:-cbc|-ctr)?$/ }],
  ["ip, rclone, restic", { subcommandFlags: "besides" }],
  ["git, docker", { accepts: /^-h$/ }],
  ["jq", { pairs: /^--arg(?:json)?$/ }],
  ["wget", { attached: "n", negates: true }],
  ["curl, apt, apt-get, apt-cache", { negates: true }],
  ["rsync", { abbreviations: "none", negates: true }],
  ["jq, rclone, restic, podman, docker", { abbreviations: "none" }],
  ["git", { abbreviations: "unique", negates: true, subcommandFlags: "instead" }],
  ["git", { plugins: /^(?:lfs|svn|gui|annex|flow|crypt|filter-repo|subtree|send-email)$/ }],
  ["git log, git show, git rev-list", { abbreviations: "none" }],
  ["git bisect, git submodule", { endsAfter: 2 }],
  [
    "docker",
    { subcommandFlags: "instead", plugins: /^(?:compose|buildx|scout|init|model|sbom|debug|desktop)$/ },
  ],
  [
    "docker run, docker create, docker exec, docker container run, docker container create, " +
      "docker container exec, docker service create, docker compose run, docker compose exec, " +
      "docker-compose run, docker-compose exec, podman run, podman create, podman exec",
    { endsAfter: 1 },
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
