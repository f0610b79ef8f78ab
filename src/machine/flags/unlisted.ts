/**
 * Real flags and subcommands that a program's help omits or shows unreadably, by the name of its table.
 * Each is taken as written here, and `=` marks a flag that takes a value.
 */
const GIT_REVISIONS = `-NUM -n= --max-count= --skip= --since= --after= --since-as-filter= --until= --before= --author=
  --committer= --grep= --grep-reflog= --all-match --invert-grep -i --regexp-ignore-case --basic-regexp -E
  --extended-regexp -F --fixed-strings -P --perl-regexp --remove-empty --merges --min-parents --max-parents
  --first-parent --exclude-first-parent-only --not --all --branches --tags --remotes --glob= --exclude=
  --exclude-hidden --reflog --alternate-refs --single-worktree --ignore-missing --bisect --stdin --default=
  --cherry --cherry-mark --cherry-pick --left-only --right-only --left-right -g --walk-reflogs --merge --boundary
  --simplify-by-decoration --simplify-merges --show-pulls --full-history --dense --sparse --ancestry-path
  --date-order --author-date-order --topo-order --reverse --no-walk --do-walk --pretty --format --oneline
  --abbrev-commit --encoding= --expand-tabs --notes --show-notes --show-notes-by-default --standard-notes
  --show-signature --relative-date --date= --parents --children --graph --show-linear-break --diff-merges= -m -c
  --cc --dd --remerge-diff --combined-all-paths -r -t --root --full-diff --log-size --count --max-age= --min-age=
  --objects --no-commit-id --i-still-use-this`;
const JQ = `--null-input --raw-input --slurp --compact-output --raw-output -j --join-output -a --ascii-output
  --sort-keys --color-output --monochrome-output --indent= --unbuffered --stream --seq -f --from-file -L=
  --exit-status --argfile= -C -M -h -V`;
const APT = `-y --yes --assume-yes --assume-no -q --quiet -f --fix-broken -m --fix-missing -s --simulate --dry-run -d
  --download-only -o= -t= -V --purge --autoremove --auto-remove --reinstall --only-upgrade --install-recommends
  --install-suggests --allow-releaseinfo-change autoclean autopurge auto-remove auto-clean build-dep changelog
  check clean depends dist-upgrade download dselect-upgrade full-upgrade help indextargets info markauto moo policy
  purge rdepends showsrc source unmarkauto`;
const IP = `-4 -6 -0 -B -M -V -a -c -d -h -j -o -p -r -s -t -ts -br -N -f= -n= -b= -l= -rc= -all -brief -color -details
  -force -human-readable -iec -json -oneline -pretty -resolve -stats -statistics -timestamp -tshort -Numeric
  -Version -family= -netns= -batch= -loops= -rcvbuf= -echo tcp_metrics stats`;
const SHELL = "-a -b -c -e -f -h -i -l -m -n -p -r -s -t -u -v -x -B -C -E -H -P -T -o= -O=";
const NPM = `-a -c= -d -dd -ddd -f -g -h -l -m= -n -p -q -s -v -w= -ws -y -B -C= -D -E -H -L= -O -P -S --desc --iwr --local
  --no --porcelain --quiet --readonly --reg= --silent --verbose --ws --enjoy-by= --always-auth --auth-token=
  --build-from-source --unsafe-perm --python= --nodedir= --arch= --platform= --target= --target_arch=`;
const TERRAFORM = `-no-color -input -var= -var-file= -state= -state-out= -backup= -lock -lock-timeout= -parallelism=
  -compact-warnings -ignore-remote-version`;
const TERRAFORM_PLAN = `${TERRAFORM} -auto-approve -destroy -json -refresh -refresh-only -replace= -target=`;
const BUILDKIT = "--progress= --secret= --ssh= -o= --output= --platform= --push --load --build-context=";
const CONTAINER = "--net= --net-alias= --dns-opt=";

const GROUPS: [commands: string, words: string][] = [
  ["git log, git show, git diff, git rev-list, git shortlog, git format-patch", GIT_REVISIONS],
  ["git stash, git reflog, git blame, git annotate, git whatchanged, git fast-export", GIT_REVISIONS],
  ["git diff-files, git diff-index, git diff-tree, git range-diff", GIT_REVISIONS],
  ["git diff, git difftool", "--cached --staged --merge-base --no-index --base --ours --theirs"],
  ["git diff-files", "--base --ours --theirs"],
  ["git grep", "-NUM"],
  ["git rebase", "--keep-empty --allow-empty-message --ignore-date"],
  ["jq", JQ],
  ["npm", NPM],
  ["node", "--max-old-space-size --max-semi-space-size --stack-size --expose-gc"],
  ["terraform apply, terraform destroy, terraform plan, terraform refresh", TERRAFORM_PLAN],
  ["terraform console, terraform import, terraform init, terraform taint, terraform untaint", TERRAFORM],
  ["kubectl", "alpha help options"],
  ["ls", "-p"],
  ["stat", "-c="],
  ["gpg", "-R= -f= -F= -N= -t -q"],
  ["rsync", "-o -p --config= --dparam="],
  ["journalctl", "-l"],
  ["flock", "-e"],
  ["file", "-E"],
  ["zip", "-k -X -Z= --DOS-names --no-extra --compression-method="],
  ["ping", "-r"],
  ["lsof", "-A= -C -D= -k= -m= -z"],
  ["zstd", "-z -t -C --uncompress --list --threads= --memory= --content-size --best --zstd= --block-size="],
  ["docker stop, docker restart, docker container stop, docker container restart", "--time="],
  ["apt, apt-get", APT],
  ["apt", "--installed --upgradable --upgradeable --manual-installed -a --all-versions"],
  ["apt-cache", "dotty dumpavail help madison pkgnames showpkg stats unmet xvcg"],
  ["ip", IP],
  ["sh, bash, dash", SHELL],
  ["find", "-! -a -and -o -or -not -d -ipath -samefile= -help -version"],
  ["ps", "-x --sort= --no-heading --no-headings --noheaders --noheadings"],
  ["systemctl", "condreload condrestart condstop force-reload reload-or-try-restart"],
  ["hostnamectl", "set-hostname set-icon-name set-chassis set-deployment set-location"],
  ["docker build, docker image build", BUILDKIT],
  ["docker run, docker create, docker container run, docker container create", CONTAINER],
  ["docker container, docker image, docker volume, docker network", "list remove"],
  ["docker container", "ps"],
  ["docker image", "rmi"],
  ["docker, rclone, restic", "help"],
];

/** Commands that take the flags of another, whose page theirs only refers to. */
const BORROWED: [commands: string, pages: string][] = [
  ["egrep, fgrep, rgrep, zgrep, zegrep, zfgrep, bzgrep, bzegrep, bzfgrep", "grep"],
  ["xzgrep, xzegrep, xzfgrep, lzgrep, lzegrep, lzfgrep, zstdgrep", "grep"],
  ["zdiff, zcmp, bzdiff, bzcmp, xzdiff, xzcmp, lzdiff, lzcmp", "diff cmp"],
  ["zless, bzless, xzless, lzless, zstdless", "less"],
  ["git annotate", "git-blame"],
  ["git difftool, git range-diff, git stash", "git-diff"],
  ["git whatchanged, git reflog, git bundle, git fast-export, git filter-branch", "git-log"],
  ["git show", "git-log"],
];

export function borrowedPages(command: string): string[] {
  return wordsOf(BORROWED, command);
}

export function unlistedWords(command: string): string[] {
  return wordsOf(GROUPS, command);
}

function wordsOf(groups: typeof GROUPS, command: string): string[] {
  return groups
    .filter(([commands]) => commands.split(", ").includes(command))
    .flatMap(([, words]) => words.split(/\s+/));
}
