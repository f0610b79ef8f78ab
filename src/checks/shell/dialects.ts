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
  /** Subcommands have flags of their own, `instead` of the program's or `besides` them, or have `none`. */
  subcommandFlags?: "instead" | "besides" | "none";
  /** Flags of which its documents leave out whole families, so that none can be called invented. */
  open?: RegExp;
  /** One dash and two are the same. */
  eitherDash?: boolean;
  /** Operands that are followed by a name, and then by the arguments of what it names. */
  runs?: RegExp;
  /** What follows one of these flags is for the script, program or mode that it names. */
  lastFlags?: RegExp;
  /** Flags that take a name, and then any text. */
  pairs?: RegExp;
}

const ONE_DASH = /^-[^-]/;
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
  [
    "chroot, screen, tmux, fakeroot, valgrind, lli, runcon, setpriv, unshare, prlimit, choom, uclampset",
    { endsAfter: 1 },
  ],
  ["getopt, systemd-cat, systemd-inhibit, systemd-socket-activate, npx", { endsAfter: 1 }],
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
  ["jmap, jstat, jinfo, javac, javadoc", { open: /^-\w+:|^-[JXA]/ }],
  ["ip", { words: true, abbreviations: "any", eitherDash: true, subcommandFlags: "none", runs: /^exec$/ }],
  ["stty, nslookup, chattr, route, java, perl, gcc, g++, cc, c++, cpp, ld, as", { open: ONE_DASH }],
  ["gcc, g++, cc, c++", { words: true, abbreviations: "none", accepts: /^-(?:[OlLIDU]|W[alp],)/ }],
  ["clang, clang++, chromium, chromium-browser, google-chrome", { open: /^-/ }],
  ["java", { lastFlags: /^(?:-jar|-m|--module)$/ }],
  ["gdb, ld, sqlite3, terraform, llc, lli, opt", { eitherDash: true }],
  ["gdb", { lastFlags: /^--?args$/ }],
  ["cmake", { lastFlags: /^(?:-E|-P|--build|--install|--workflow)$/ }],
  [
    "node",
    { negates: true, open: /^--(?:harmony|trace|max|min|stack|expose|allow|perf|log|gc|use)|^--\w*_/ },
  ],
  ["npm", { negates: true, abbreviations: "any", eitherDash: true, open: /^--(?:@|\/\/|\w*_)/ }],
  ["npm", { runs: /^(?:run|run-script|exec|x|init|create|explore)$/ }],
  ["pip, pip3", { abbreviations: "unique", subcommandFlags: "besides" }],
  ["gcloud", { negates: true }],
  ["kubectl, gcloud", { abbreviations: "none", subcommandFlags: "besides" }],
  [
    "kubectl",
    { plugins: /^(?:krew|ctx|ns|convert|neat|tree|stern|view-secret|oidc-login|node-shell|argo|cnpg)$/ },
  ],
  ["terraform", { words: true, abbreviations: "none", subcommandFlags: "instead" }],
  ["python, python3", { lastFlags: /^-[a-zA-Z]*[cm]/ }],
  [
    "dpkg",
    {
      accepts: /^--(?:force|no-force|refuse)-(?:all|overwrite|depends|conf(?:new|old|def|miss)|remove-\w+)$/,
    },
  ],
  ["openssl", { words: true, abbreviations: "none", eitherDash: true, subcommandFlags: "instead" }],
  ["openssl req, openssl x509, openssl dgst", { accepts: /^--?(?:md5|sha1|sha224|sha256|sha384|sha512)$/ }],
  ["openssl enc, openssl genrsa, openssl genpkey", { accepts: /^--?aes-?(?:128|192|256)(?:-cbc|-ctr)?$/ }],
  ["rclone, restic", { subcommandFlags: "besides" }],
  ["git, docker, kubectl, gcloud", { accepts: /^-h$/ }],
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

/** A subcommand such as `git log` starts from its program's dialect, but `docker swarm init` is no plugin. */
export function dialectOf(command: string): Dialect {
  return { ...DIALECTS.get(command.split(" ", 1)[0] ?? ""), plugins: undefined, ...DIALECTS.get(command) };
}
