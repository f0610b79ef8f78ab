import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { checkShell } from "../../src/checks/shell/check.js";
import { ALLOW_LIST } from "../../src/machine/flags/allow-list.js";
import { readExecutable } from "../../src/machine/flags/executable.js";
import * as help from "../../src/machine/flags/help.js";
import { openFlagTables, saveFlagTables } from "../../src/machine/flags/tables.js";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";

const MAN_PAGE = String.raw`.TH PACK 1 "2024" "pack 2.5"
.SH SYNOPSIS
.B pack
[\fB\-qv\fR] \fIfile\fR
.SH OPTIONS
.TP
\fB\-o\fR, \fB\-\-output\fR=\fIFILE\fR
Write here, as \fB\-\-into\fR does elsewhere.
.IP "\fB\-\-force\-\fR\fIthing\fR" 4
Override a check.
`;
const MDOC_PAGE = `.Dd May 1, 2024
.Sh SYNOPSIS
.Nm peek
.Op Fl ab
.Sh DESCRIPTION
.Bl -tag
.It Fl n Ar count , Fl -lines Ns = Ns Ar count
Show this many.
.El
`;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** This machine with an empty cache, and with only the man pages given. */
function machine(files = {}) {
  const folder = project(files);
  vi.stubEnv("SWAPGATE_CACHE", folder.path("cache"));
  vi.stubEnv("MANPATH", folder.path("man"));
  return folder;
}

const codes = (answer, tables = openFlagTables()) =>
  checkShell(answer, tables, []).findings.map(({ code }) => code);

describe("tables from man pages", () => {
  test("man macros give flags, values, families and a version", () => {
    machine({ "man/man1/pack.1.gz": gzipSync(MAN_PAGE), "man/man8/repack.8": ".so man1/pack.1\n" });
    expect(openFlagTables().get("repack")).toMatchObject({ version: "2.5", source: "man repack(8)" });
    expect(codes("pack -qvo -x --into --force-all --fast")).toEqual([
      "invented_flag:pack --fast",
      "unverified_flag:pack --into",
      "unverified_flag:pack --force-all",
    ]);
  });

  test("mdoc macros give flags and values", () => {
    machine({ "man/man1/peek.1": MDOC_PAGE });
    expect(openFlagTables().get("peek").flags).toEqual({
      "-a": "none",
      "-b": "none",
      "-n": "required",
      "--lines": "required",
    });
  });

  test("a flag that stands for any cipher covers only the names of ciphers", () => {
    machine({
      "man/man1/pack.1": `${MAN_PAGE}.TP\n.B \\-*\nAny cipher.\n.TP\n.B \\-noout\nQuiet.\n.TP\n.B \\-text\nShow.\n`,
    });
    expect(codes("pack -des3 -expiry")).toEqual(["invented_flag:pack -expiry", "unverified_flag:pack -des3"]);
  });

  test("pages named with underscores are subcommands, which also take their parent's flags", () => {
    const page = (...flags) => `.SH FLAGS\n${flags.map((flag) => `.TP\n.B ${flag}\nText.\n`).join("")}`;
    machine({
      "man/man1/gcloud.1": page("--project=ID"),
      "man/man1/gcloud_auth.1": page(),
      "man/man1/gcloud_auth_log-in.1": page("--brief"),
    });
    expect(codes("gcloud --brief auth log-in --project x --no-brief")).toEqual([]);
    expect(codes("gcloud auth --fast; gcloud auth log-in --slow")).toEqual([
      "invented_flag:gcloud auth --fast",
      "invented_flag:gcloud auth log-in --slow",
    ]);
  });

  test("a command takes the flags of the one that it stands for", () => {
    machine({ "man/man1/bzgrep.1": MDOC_PAGE, "man/man1/grep.1": MAN_PAGE });
    expect(codes("bzgrep --output=x --fast")).toEqual(["invented_flag:bzgrep --fast"]);
  });

  test("a page cannot show whether one dash does for two", () => {
    machine({ "man/man1/peek.1": MDOC_PAGE });
    expect(codes("peek -lines=3 -z")).toEqual(["invented_flag:peek -z", "unverified_flag:peek -lines"]);
  });

  test("a damaged page verifies nothing", () => {
    machine({ "man/man1/pack.1.gz": "not gzip" });
    expect(codes("pack --fast")).toEqual(["unverified_flag:pack"]);
  });

  test("a cached table serves until its source changes, and a damaged one is made again", () => {
    const folder = machine({ "man/man1/pack.1": MAN_PAGE });
    expect(codes("pack --fast")).toEqual(["invented_flag:pack --fast"]);
    const cached = `cache/flags/${readdirSync(folder.path("cache/flags"))[0]}`;
    folder.write(cached, folder.read(cached).replace("--output", "--fast"));
    expect(codes("pack --fast")).toEqual([]);
    folder.write(cached, "{");
    expect(codes("pack --fast")).toEqual(["invented_flag:pack --fast"]);
    folder.write("man/man1/pack.1", `${MAN_PAGE}.TP\n.B \\-\\-fast\nHurry.\n`);
    expect(codes("pack --fast")).toEqual([]);
  });
});

describe("a program's own file", () => {
  const documented = new Map([
    ["-q", "none"],
    ["-v", "none"],
    ["--quiet", "none"],
  ]);
  const read = (content, command = "pack") =>
    readExecutable({ command, executable: project({ pack: content }).path("pack") }, documented);

  test("shows the flags that its documents leave out", () => {
    expect(read("\x7fELF\0qvbo:\0brief\0Out of memory\0XYZ\0")).toEqual({
      candidates: ["-q", "-v", "-b", "-o", "--brief"],
      valued: ["-o"],
      isWrapper: false,
    });
  });

  test("shows whether a script hands its arguments on", () => {
    expect(read('#!/bin/sh\nexec gcc -std=c99 "$@"\n').isWrapper).toBe(true);
    expect(read('#!/bin/sh\n# exec gcc "$@"\nfor word in "$@"; do :; done\n').isWrapper).toBe(false);
  });

  test("says nothing of one of its subcommands", () => {
    expect(read("\x7fELF\0brief\0", "pack list")).toBeUndefined();
  });
});

describe("subcommands that a program lists", () => {
  const HELP = {
    help: "Commands:\n  get   Show\n\nExamples:\n  evil thing\n\nUsage:\n  kubectl [flags]\n",
    options: "    -n, --namespace='':\n",
    "help get": "Options:\n    -o, --output='':\n\nUsage:\n  kubectl get TYPE\n",
  };

  test("are asked for their help, and no other word of an answer is", () => {
    const folder = machine({ kubectl: "" });
    vi.spyOn(help, "findSystemProgram").mockReturnValue(folder.path("kubectl"));
    const asked = vi.spyOn(help, "outputOf").mockImplementation((_path, args) => HELP[args.join(" ")] ?? "");
    expect(codes("kubectl -o wide get pods -n prod --every; kubectl evil")).toEqual([
      "invented_flag:kubectl get --every",
      "invented_flag:kubectl evil",
    ]);
    expect(openFlagTables().get("kubectl evil")).toBeUndefined();
    expect(new Set(asked.mock.calls.map(([, args]) => args.join(" ")))).toEqual(
      new Set([...Object.keys(HELP), "version --client"]),
    );
  });
});

describeWith(["linux", "tar", "git", "curl", "rsync", "ssh"], "tables from help alone", () => {
  test("real flags pass", () => {
    machine();
    const script = `tar cfz o.tgz --exclude-vcs dir
      find . -newermt today -mtime -7 -perm -644 -print0 | xargs -0 -I{} grep -rA3 --recurs -e -x {}
      sed -ie s/a/b/ f | head -5 | sort -nrk2 | cut -d, -f1
      git -C repo log -3 --oneline --stat; git status --no-short -uno
      rsync -avz --no-g -e 'ssh -p 22' a b; curl -fsSLo out url; ssh -vp22 host ls --elsewhere
      read -r line; kill -HUP 1; kill -RTMIN+1 1; stat -c%s f; chmod -x f
      git cherry --verbose; git diff-tree --no-commit-id --name-only -r HEAD`;
    expect(codes(script)).toEqual([]);
  });

  test("invented flags fail", () => {
    machine();
    const inventions = [
      "tar --skip-tmp",
      "tar --exclude-vc",
      "grep --no-color",
      "find -older",
      "rsync --dry",
      "git log --last",
      "git undo",
      "curl --follow-redirects",
      "ssh -z",
      "ls -Y",
      "git cherry --all",
      "basenc --base99",
    ];
    expect(codes(inventions.join("\n"))).toEqual(inventions.map((text) => `invented_flag:${text}`));
  });

  test("an answer that names a planted executable never runs it", () => {
    const folder = machine({ "man/man1/planted.1": MAN_PAGE });
    for (const name of ["planted", "tar", "git-planted", "docker-planted", "man"]) {
      folder.write(`bin/${name}`, `#!/bin/sh\n: > ${folder.path("ran")}\n`);
      chmodSync(folder.path(`bin/${name}`), 0o755);
    }
    vi.stubEnv("PATH", [folder.path("bin"), process.env.PATH].join(delimiter));
    const tables = openFlagTables();
    const planted = folder.path("bin/planted");
    for (const command of [
      "planted",
      planted,
      folder.path("bin/tar"),
      "tar",
      "git planted",
      "docker planted",
    ]) {
      for (const answer of [
        `${command} --help`,
        `sudo ${command} -x`,
        `ls $(${command})`,
        `bash -c '${command}'`,
      ]) {
        checkShell(answer, tables, []);
      }
    }
    expect(codes(`tar --to-command=${planted} --skip-tmp`, tables)).toEqual(["invented_flag:tar --skip-tmp"]);
    expect(existsSync(folder.path("ran"))).toBe(false);
  });

  test("saved tables travel, and are never mixed with this machine's", async () => {
    // Saving the whole allow-list starts hundreds of processes.
    const commands = new Map([...ALLOW_LIST].filter(([name]) => /^git( log)?$/.test(name)));
    vi.spyOn(ALLOW_LIST, "get").mockImplementation((name) => commands.get(name));
    const folder = machine({ "man/man1/pack.1": MAN_PAGE, "man/man1/peek.1": MDOC_PAGE });
    await saveFlagTables(folder.path("out/server.json"), ["pack"]);
    expect(
      codes("pack --fast; git log --last; peek -z", openFlagTables(folder.path("out/server.json"))),
    ).toEqual(["invented_flag:pack --fast", "invented_flag:git log --last", "unverified_flag:peek"]);
  });
});

describe("files of tables", () => {
  test.each([
    ["{", /not valid JSON/],
    ['{"format":2,"tables":[]}', /format 2, newer/],
    ['{"format":1,"tables":[{}]}', /tables\.0\.program: is missing/],
  ])("%s is refused", (content, message) => {
    expect(() => openFlagTables(project({ "t.json": content }).path("t.json"))).toThrow(message);
  });

  test("a record is not overwritten", async () => {
    const record = readFileSync(
      new URL("../fixtures/format-1/records/run-baseline.jsonl", import.meta.url),
      "utf8",
    );
    const folder = project({ "r.jsonl": record });
    const { code, stderr } = await folder.run(["flags", "--out", "r.jsonl"]);
    expect([code, folder.read("r.jsonl")]).toEqual([2, record]);
    expect(stderr).toContain("r.jsonl is a record");
  });

  test("an interrupted save stops early, and writes nothing", async () => {
    const [path, abort] = [machine().path("t.json"), new AbortController()];
    const saving = saveFlagTables(path, [], abort.signal);
    abort.abort(new Error("Ctrl-C"));
    await expect(saving).rejects.toThrow("Ctrl-C");
    expect(existsSync(path)).toBe(false);
  });

  test("a program without documents cannot be saved", async () => {
    await expect(saveFlagTables(machine().path("t.json"), ["nonesuch"])).rejects.toThrow(
      /no man page or usable help for nonesuch/,
    );
  });
});
