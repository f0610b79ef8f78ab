import { E2FSPROGS, GETOPT_PROGRAMS, LLVM, POSTGRES, WITH_SUBCOMMANDS } from "./programs.js";

/** How to ask one program or subcommand for its help. Nothing in it comes from an answer. */
export interface HelpCommand {
  program: string;
  /** The arguments of each run. */
  runs: string[][];
  /** The arguments that print its version, where any do. */
  version?: string[];
  /** The help leaves flags out, so without a man page it proves none invented. */
  partial?: boolean;
  /** The first operand is one of the subcommands that the help lists. */
  subcommands?: boolean;
  /** The subcommands that its help lists, and theirs in turn, are asked for their help too. */
  asksSubcommands?: boolean;
  /** Man pages to read in place of its own. */
  pages?: string[];
  /** It may use getopt_long, which lists every long flag, hidden ones too, when given an ambiguous one. */
  getopt?: boolean;
  /** Files beside the program whose change makes its table stale. */
  plugins?: string[];
}

type Options = Partial<HelpCommand>;

const BUILTINS = `bg cd command declare dirs disown exec export fg hash history jobs kill mapfile popd pushd pwd
  read readarray readonly shopt type ulimit umask unalias unset wait`;
const GIT = `add am apply archive branch cat-file checkout cherry-pick clean clone commit config count-objects
  describe fetch for-each-ref fsck gc grep init ls-files ls-remote ls-tree merge merge-base mv prune pull push rebase
  repack reset restore revert rm show-ref status switch tag bugreport check-attr check-ignore check-mailmap
  checkout-index cherry column commit-tree fmt-merge-msg for-each-repo
  hash-object interpret-trailers mailinfo merge-file merge-tree mktag mktree name-rev pack-objects
  pack-refs patch-id prune-packed range-diff read-tree replace rerere send-pack show-branch show-index stripspace
  symbolic-ref update-index update-ref update-server-info verify-commit verify-pack verify-tag
  write-tree`;
const GIT_PARTIAL = `annotate bisect blame bundle commit-graph difftool maintenance notes reflog remote rev-list rev-parse
  sparse-checkout stash submodule worktree`;
const GIT_WITH_DIFF = "diff diff-files diff-index diff-tree format-patch log shortlog show";
const TERRAFORM =
  "apply console destroy fmt graph import init output plan refresh show taint test untaint validate";
const COMPOSE = `build config cp create down events exec images kill logs ls pause port ps pull push restart rm run
  start stop top unpause up version`;
const COMPOSE_PLUGINS = ["/usr/local/lib", "/usr/local/libexec", "/usr/lib", "/usr/libexec"].map(
  (folder) => `${folder}/docker/cli-plugins/docker-compose`,
);
const RCLONE =
  "about bisync cat check copy copyto dedupe delete ls lsd lsf lsjson lsl mkdir mount move moveto ncdu purge rmdirs size sync tree";
const RESTIC =
  "backup check copy diff dump find forget init ls mount prune restore snapshots stats tag unlock";
const OPENSSL = `asn1parse ca ciphers cms crl crl2pkcs7 dgst dhparam dsa dsaparam ec ecparam enc genpkey genrsa ocsp passwd pkcs12
  pkcs7 pkcs8 pkey pkeyparam pkeyutl prime rand req rsa rsautl s_client s_server smime ts verify version x509`;

/** The only programs that swapgate ever runs to learn their flags, by the name of the table. */
export const ALLOW_LIST = new Map<string, HelpCommand>();

function allow(names: string, options: Options = {}, parent = ""): void {
  for (const name of names.split(/\s+/)) {
    const command = `${parent} ${name}`.trim();
    const [program = name, ...subcommands] = command.split(" ");
    const runs = (options.runs ?? [["--help"]]).map((args) => [...subcommands, ...args]);
    ALLOW_LIST.set(command, { program, version: ["--version"], ...options, runs });
  }
}

allow(GETOPT_PROGRAMS, { getopt: true });
allow(WITH_SUBCOMMANDS, { subcommands: true, getopt: true });
allow(POSTGRES, { getopt: true });
allow("fuser", { runs: [[]], version: ["-V"] });
allow(E2FSPROGS, { runs: [["-?"]], version: undefined });
allow(LLVM, { runs: [["--help-hidden"]] });
allow("llvm-config llvm-nm llvm-objdump llvm-objcopy llvm-strings llvm-size llvm-readelf llvm-readobj");
allow("dpkg-deb dpkg-divert dpkg-buildpackage dpkg-architecture update-alternatives");
allow("ldd lsb_release pkg-config pkgconf sqlite3 ctest");
allow("apt-mark cmake dpkg-source gprof vim xxd", { partial: true });
allow("lz4", { runs: [["-H"]] });
allow("node python3");
allow("gcc g++ cc c++", { runs: [["--help"], ["--completion=-"]] });
allow("find");
allow("awk mawk", { runs: [["-W", "usage"], ["--help"]], version: ["-W", "version"] });
allow("bash");
allow("curl ps", { runs: [["--help", "all"]] });
allow("gunzip zcat", { program: "gzip", getopt: true });
allow("xz unxz", { runs: [["--long-help"]], getopt: true });
allow("zstd", { runs: [["-H"]] });
allow("netstat", { getopt: true, partial: true });
allow("ffmpeg ffprobe", { runs: [["-hide_banner", "-h", "full"]], version: ["-version"] });
allow("ssh", { runs: [[]], version: ["-V"] });
allow("scp sftp", { runs: [[]], version: undefined });
allow("ssh-keygen", { runs: [["-?"]], version: undefined });
allow("crontab nc", { runs: [["-h"]], version: undefined });
allow("nginx", { runs: [["-h"]], version: ["-v"] });
allow("gpg", { runs: [["--help"], ["--dump-options"]] });
allow("ping", { runs: [["-h"]], version: ["-V"] });
allow("dig lsof", { runs: [["-h"]], version: ["-v"] });
allow("unzip", { runs: [["-h"], ["-hh"]], version: ["-v"] });
allow("zip", { runs: [["-h"], ["-h2"], ["-so"]], version: ["-h"] });
allow("ip", { runs: [["-help"]], version: ["-V"], subcommands: true });
allow("iptables ip6tables", { partial: true, pages: ["iptables", "iptables-extensions"] });
allow("apt-get apt-cache", { subcommands: true, partial: true });
allow("apt", { subcommands: true, partial: true, pages: ["apt", "apt-get", "apt-cache"] });
allow("rclone", { runs: [["--help"], ["help", "flags"]], subcommands: true, pages: [] });
allow(RCLONE, {}, "rclone");
allow("restic", { subcommands: true, version: ["version"] });
allow(RESTIC, { version: ["version"] }, "restic");
allow("openssl", { runs: [["help"]], subcommands: true, version: ["version"] });
allow(OPENSSL, { runs: [["-help"]], version: ["version"] }, "openssl");

allow("git", { runs: [["-h"], ["help", "-a"]], subcommands: true, partial: true });
allow(GIT, { runs: [["-h"]] }, "git");
allow(GIT_PARTIAL, { runs: [["-h"]], partial: true }, "git");
// These also take every flag of diff, which only this form of its help lists.
for (const name of GIT_WITH_DIFF.split(" ")) {
  const runs = [
    [name, "-h"],
    ["diff", "--no-index", "-h"],
  ];
  ALLOW_LIST.set(`git ${name}`, { program: "git", runs, version: ["--version"] });
}

allow("docker", { runs: [["help"]], subcommands: true, asksSubcommands: true });
allow("docker-compose", { subcommands: true });
allow(COMPOSE, {}, "docker-compose");
// The page docker-compose(1) describes the old program, whose flags differ from the plugin's.
const composePlugin = { version: ["compose", "version"], plugins: COMPOSE_PLUGINS, pages: [] };
allow("compose", { subcommands: true, ...composePlugin }, "docker");
allow(COMPOSE, composePlugin, "docker compose");
allow("kubectl", {
  runs: [["help"], ["options"]],
  version: ["version", "--client"],
  subcommands: true,
  asksSubcommands: true,
});
allow("pip pip3", { runs: [["help"]], subcommands: true, asksSubcommands: true });
// Every setting of npm is a flag of every subcommand.
allow("npm", { runs: [["-l"], ["config", "ls", "-l"]], pages: [] });
allow("terraform", { runs: [["-help"]], version: ["-version"], subcommands: true });
allow(TERRAFORM, { runs: [["-help"]], version: ["-version"] }, "terraform");

for (const name of BUILTINS.split(/\s+/)) {
  ALLOW_LIST.set(name, {
    program: "bash",
    runs: [["-c", `help ${name}`]],
    version: ["--version"],
    pages: [],
  });
}

/**
 * How to ask for a subcommand that its parent's help lists. The form `docker help run` is used, because
 * no name can make it do anything but print.
 */
export function subcommandHelp(command: string): HelpCommand | undefined {
  const [program = "", ...subcommands] = command.split(" ");
  const root = ALLOW_LIST.get(program);
  if (!root?.asksSubcommands) return undefined;
  return { ...root, runs: [["help", ...subcommands]], subcommands: false };
}
