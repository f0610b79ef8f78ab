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
  /** Man pages to read in place of its own. */
  pages?: string[];
  /** It may use getopt_long, which lists every long flag, hidden ones too, when given an ambiguous one. */
  getopt?: boolean;
  /** Files beside the program whose change makes its table stale. */
  plugins?: string[];
}

type Options = Partial<HelpCommand>;

const COREUTILS = `b2sum base32 base64 basename cat chgrp chmod chown chroot cksum comm cp csplit cut date dd df
  dircolors dirname du env expand factor fmt fold groups head id install join ln ls md5sum mkdir mkfifo mknod mktemp
  mv nice nl nohup nproc numfmt od paste pr printenv readlink realpath rm rmdir seq sha1sum sha224sum sha256sum
  sha384sum sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee timeout touch tr truncate tsort
  tty uname unexpand uniq unlink users wc who whoami`;
const TEXT_AND_FILES = `bzip2 cmp column cpio diff egrep fgrep file gawk getfacl grep gzip hexdump iconv jq less
  locate make patch pigz rev rg rsync sed setfacl strings tar tree wget xargs`;
const SYSTEM = `blkid chage dmesg dpkg dpkg-query fallocate fdisk findmnt flock free fstrim fuser getent groupadd hostname
  ionice journalctl killall last logger losetup lsblk lscpu lsmem mkswap mount mountpoint passwd pgrep pkill pstree
  renice setsid smartctl ss su sudo swapoff swapon sysctl taskset time top umount uptime useradd userdel usermod
  vmstat w watch whereis wipefs`;
const BUILTINS = `bg cd command declare dirs disown exec export fg hash history jobs kill mapfile popd pushd pwd
  read readarray readonly shopt type ulimit umask unalias unset wait`;
const GIT = `add am apply archive branch cat-file checkout cherry-pick clean clone commit config count-objects
  describe fetch for-each-ref fsck gc grep init ls-files ls-remote ls-tree merge merge-base mv prune pull push rebase
  repack reset restore revert rm show-ref status switch tag`;
const GIT_PARTIAL = "bisect blame remote rev-list rev-parse submodule worktree";
const CONTAINER = `attach commit cp create diff exec export inspect kill logs pause port rename restart rm run start
  stats stop top unpause update wait`;
const COMPOSE = `build config cp create down events exec images kill logs ls pause port ps pull push restart rm run
  start stop top unpause up version`;
const DOCKER: Record<string, string> = {
  docker: `${CONTAINER} build events history images import info load login logout ps pull push rmi save search tag version`,
  "docker container": `${CONTAINER} ls prune`,
  "docker image": "build history import inspect load ls prune pull push rm save tag",
  "docker volume": "create inspect ls prune rm",
  "docker network": "connect create disconnect inspect ls prune rm",
  "docker system": "df events info prune",
  "docker builder": "prune",
  "docker compose": COMPOSE,
  "docker-compose": COMPOSE,
};
const COMPOSE_PLUGINS = ["/usr/local/lib", "/usr/local/libexec", "/usr/lib", "/usr/libexec"].map(
  (folder) => `${folder}/docker/cli-plugins/docker-compose`,
);
const RCLONE =
  "about bisync cat check copy copyto dedupe delete ls lsd lsf lsjson lsl mkdir mount move moveto ncdu purge rmdirs size sync tree";
const RESTIC =
  "backup check copy diff dump find forget init ls mount prune restore snapshots stats tag unlock";
const OPENSSL =
  "dgst dhparam ecparam enc genpkey genrsa passwd pkcs12 pkey rand req rsa s_client verify x509";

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

allow(`${COREUTILS} ${TEXT_AND_FILES} ${SYSTEM}`, { getopt: true });
allow("systemd-analyze systemd-run", { getopt: true });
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
allow("hostnamectl loginctl systemctl timedatectl", { subcommands: true, getopt: true });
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
allow("stash", { runs: [["-h"]], partial: true, pages: ["git-stash", "git-diff"] }, "git");
allow("reflog", { runs: [["-h"]], partial: true, pages: ["git-reflog", "git-log"] }, "git");
// These also take every flag of diff, which only this form of its help lists.
for (const name of ["diff", "format-patch", "log", "shortlog", "show"]) {
  const runs = [
    [name, "-h"],
    ["diff", "--no-index", "-h"],
  ];
  ALLOW_LIST.set(`git ${name}`, { program: "git", runs, version: ["--version"] });
}

for (const [group, members] of Object.entries(DOCKER)) {
  // The page docker-compose(1) describes the old program, whose flags differ from the plugin's.
  const plugin = group === "docker compose" && {
    version: ["compose", "version"],
    plugins: COMPOSE_PLUGINS,
    pages: [],
  };
  const [name = group, parent] = group.split(" ").reverse();
  allow(name, { subcommands: true, ...plugin }, parent);
  allow(members, { ...plugin }, group);
}

for (const name of BUILTINS.split(/\s+/)) {
  ALLOW_LIST.set(name, {
    program: "bash",
    runs: [["-c", `help ${name}`]],
    version: ["--version"],
    pages: [],
  });
}
