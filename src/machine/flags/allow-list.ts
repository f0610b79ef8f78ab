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
  /** Real flags and subcommands that the documents leave out. */
  undocumented?: string;
}

type Options = Partial<HelpCommand>;

const COREUTILS = `b2sum base32 base64 basename cat chgrp chmod chown chroot cksum comm cp csplit cut date dd df
  dircolors dirname du env expand factor fmt fold groups head id install join ln ls md5sum mkdir mkfifo mknod mktemp
  mv nice nl nohup nproc numfmt od paste pr printenv readlink realpath rm rmdir seq sha1sum sha224sum sha256sum
  sha384sum sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee timeout touch tr truncate tsort
  tty uname unexpand uniq unlink users wc who whoami yes`;
const TEXT_AND_FILES = `bzip2 cmp column cpio diff egrep fgrep file gawk getfacl grep gunzip gzip hexdump iconv jq less
  locate make patch pigz rev rg rsync sed setfacl strings tar tree wget xargs xz unxz zcat`;
const SYSTEM = `blkid chage dmesg dpkg dpkg-query fallocate fdisk findmnt flock free fstrim getent groupadd hostname
  ionice journalctl killall last logger losetup lsblk lscpu lsmem mount mountpoint netstat pgrep pidof pkill pstree
  renice setsid smartctl ss su sudo swapoff swapon sysctl taskset time top umount uptime useradd userdel usermod
  vmstat w watch whereis wipefs`;
const BUILTINS = `bg cd command declare dirs disown exec export fg hash history jobs kill local mapfile popd pushd pwd
  read readarray readonly shopt type typeset ulimit umask unalias unset wait`;
const GIT = `add am apply archive bisect branch cat-file checkout cherry-pick clean clone commit config count-objects
  describe fetch for-each-ref fsck gc grep init ls-files ls-remote ls-tree merge merge-base mv prune pull push rebase
  repack reset restore revert rm show-ref status switch tag`;
const GIT_PARTIAL =
  "blame diff format-patch log reflog remote rev-list rev-parse shortlog show stash submodule worktree";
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
const APT_COMMANDS = `autoclean autopurge auto-remove build-dep changelog clean depends dist-upgrade download help info
  policy purge rdepends showsrc source full-upgrade`;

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

allow(`${COREUTILS} ${TEXT_AND_FILES} ${SYSTEM} find`);
allow("awk mawk", { runs: [["-W", "usage"], ["--help"]], version: ["-W", "version"] });
allow("bash", { runs: [["--help"], ["-c", "help -s set"]] });
allow("curl", { runs: [["--help", "all"]] });
allow("ps", { runs: [["--help", "all"]] });
allow("zstd", { runs: [["-H"]] });
allow("ffmpeg ffprobe", { runs: [["-hide_banner", "-h", "full"]], version: ["-version"] });
allow("ssh", { runs: [[]], version: ["-V"] });
allow("scp sftp", { runs: [[]], version: undefined });
allow("ping", { runs: [["-h"]], version: ["-V"] });
allow("dig lsof", { runs: [["-h"]], version: ["-v"] });
allow("unzip", { runs: [["-h"], ["-hh"]], version: ["-v"] });
allow("zip", { runs: [["-h"], ["-so"]], version: ["-h"] });
allow("ip", { runs: [["-help"]], version: ["-V"], subcommands: true });
allow("hostnamectl loginctl timedatectl", { subcommands: true });
allow("systemctl", { subcommands: true, undocumented: "condrestart force-reload reload-or-try-restart" });
allow("apt-get apt-cache", { subcommands: true, partial: true, undocumented: APT_COMMANDS });
allow("apt", {
  subcommands: true,
  partial: true,
  undocumented: APT_COMMANDS,
  pages: ["apt", "apt-get", "apt-cache"],
});

allow("git", { runs: [["-h"], ["help", "-a"]], subcommands: true, partial: true });
allow(GIT, { runs: [["-h"]] }, "git");
allow(GIT_PARTIAL, { runs: [["-h"]], partial: true }, "git");
allow(
  "show reflog shortlog",
  { runs: [["-h"]], partial: true, pages: ["git-log", "git-show", "git-reflog", "git-shortlog"] },
  "git",
);

for (const [group, members] of Object.entries(DOCKER)) {
  allow(
    group.split(" ").at(-1) ?? "",
    { subcommands: true, undocumented: "help list remove" },
    group.includes(" ") ? "docker" : "",
  );
  allow(members, {}, group);
}

for (const name of BUILTINS.split(/\s+/)) {
  ALLOW_LIST.set(name, {
    program: "bash",
    runs: [["-c", `help ${name}`]],
    version: ["--version"],
    pages: [],
  });
}
