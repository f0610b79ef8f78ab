// The families of programs on the allow-list. Asked for its help, each prints it and does nothing else.
// Those that stop the machine, such as `reboot`, are left out: not every version of them reads its flags.

const COREUTILS = `b2sum base32 base64 basename cat chgrp chmod chown chroot cksum comm cp csplit cut date dd df
  dircolors dirname du env expand factor fmt fold groups head id install join ln ls md5sum mkdir mkfifo mknod mktemp
  mv nice nl nohup nproc numfmt od paste pr printenv readlink realpath rm rmdir seq sha1sum sha224sum sha256sum
  sha384sum sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee timeout touch tr truncate tsort
  tty uname unexpand uniq unlink users wc who whoami arch basenc chcon dir hostid link logname pathchk pinky ptx
  runcon vdir`;
const TEXT_AND_FILES = `bzip2 cmp column cpio diff egrep fgrep file gawk getfacl grep gzip hexdump iconv jq less
  locate make patch pigz rev rg rsync sed setfacl strings tar tree wget xargs`;
const SYSTEM = `blkid chage dmesg dpkg dpkg-query fallocate fdisk findmnt flock free fstrim getent groupadd hostname
  ionice journalctl killall last logger losetup lsblk lscpu lsmem mkswap mount mountpoint passwd pgrep pkill pstree
  renice setsid smartctl ss su sudo swapoff swapon sysctl taskset time top umount uptime useradd userdel usermod
  vmstat w watch whereis wipefs`;
const UTIL_LINUX = `addpart agetty blkdiscard blkzone blockdev chcpu chmem choom chrt col colcrt colrm delpart
  fincore findfs fsfreeze getopt hardlink hwclock ipcmk ipcrm ipcs isosize lastb ldattach look lsfd lsipc lsirq
  lslocks lslogins lsns mcookie mesg more namei nsenter partx prlimit resizepart rtcwake runuser script scriptlive
  scriptreplay setpriv setterm sfdisk swaplabel uclampset ul unshare utmpdump uuidgen wall wdctl zramctl`;
const ACCOUNTS = `chfn chgpasswd chpasswd chsh faillog gpasswd groupdel groupmems groupmod grpck lastlog newusers
  pwck vigr vipw`;
const PROCESSES = "pidwait pmap pwdx slabtop strace tload";
const NETWORK = "arp nstat route";
const BUILD_TOOLS = "addr2line c++filt elfedit gcov gdb ninja nm objcopy objdump readelf size strip";
const DOCUMENTS = `apropos bc diff3 ed envsubst fc-cache fc-cat fc-list fc-match fc-pattern fc-query fc-scan gettext
  groff man mandb manpath msgattrib msgcat msgfmt msginit msgmerge msgunfmt ngettext sdiff whatis xgettext`;
const GLIBC = "ldconfig locale localedef zdump";
const SYSTEMD = `systemd-analyze systemd-ask-password systemd-cat systemd-cgls systemd-cgtop systemd-creds
  systemd-cryptenroll systemd-delta systemd-detect-virt systemd-escape systemd-id128 systemd-inhibit systemd-mount
  systemd-notify systemd-path systemd-run systemd-socket-activate systemd-sysext systemd-sysusers systemd-tmpfiles`;

export const GETOPT_PROGRAMS = [
  COREUTILS,
  TEXT_AND_FILES,
  SYSTEM,
  UTIL_LINUX,
  ACCOUNTS,
  PROCESSES,
  NETWORK,
  BUILD_TOOLS,
  DOCUMENTS,
  GLIBC,
  SYSTEMD,
].join(" ");
export const WITH_SUBCOMMANDS = "busctl hostnamectl localectl loginctl networkctl systemctl timedatectl";
export const POSTGRES = `clusterdb createdb createuser dropdb dropuser pg_basebackup pg_dump pg_dumpall pg_isready
  pg_restore pgbench psql reindexdb vacuumdb`;
export const E2FSPROGS =
  "badblocks dumpe2fs e2freefrag e2fsck e2image e2undo filefrag lsattr resize2fs tune2fs";
export const LLVM = "llc lli llvm-as llvm-bcanalyzer llvm-cat llvm-dis llvm-extract llvm-link llvm-mc opt";
