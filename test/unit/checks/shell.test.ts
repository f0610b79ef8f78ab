import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkShell } from "../../../src/checks/shell/check.js";
import { extractCommand } from "../../../src/checks/shell/extract.js";

const FENCE = "```";
const SEEDED = { seed: 42, numRuns: 300 };

/** In `flags`, a closing `=` marks a flag that takes a value. */
function table(program, flags, rest = {}) {
  const entries = flags
    .split(" ")
    .map((flag) => [flag.replace("=", ""), flag.endsWith("=") ? "required" : "none"]);
  const usual = {
    version: "1.0",
    source: `${program} --help`,
    mentioned: [],
    complete: true,
    abbreviates: true,
  };
  return [
    program,
    { program, flags: Object.fromEntries(entries), ...usual, operand: "data", subcommands: [], ...rest },
  ];
}

const TABLES = new Map([
  table("tar", "-c -z -v -f= --exclude= --exclude-vcs --exclude-vcs-ignores --zstd", {
    mentioned: ["--old"],
  }),
  table("find", "-name= -mtime= -exec="),
  table("sudo", "-u="),
  table("xargs", "-0 -n="),
  table("sh", "-c"),
  table("ssh", "-p="),
  table("jq", "-n --arg="),
  table("apt", "-y", { complete: false }),
  table("git", "-C=", { operand: "subcommand", subcommands: ["log", "gc"] }),
  table("ip", "-json", { operand: "subcommand", subcommands: ["address", "netns"] }),
  table("npm", "--save"),
  table("gcc", "-Wall --help"),
  table("git log", "--oneline"),
]);

const codes = (answer, allowed = []) => checkShell(answer, TABLES, allowed).findings.map(({ code }) => code);

describe("extracting the command", () => {
  test.each([
    ["`ls -l`", "ls -l", false],
    ["$ ls -l\ntotal 0", "ls -l", false],
    [`${FENCE}bash\r\nls -l\r\n${FENCE}`, "ls -l", false],
    [`${FENCE}ls -l${FENCE}`, "ls -l", false],
    [`${FENCE}\nls -l`, "ls -l", false],
    ["30 2 * * 1-5 ls -l", "ls -l", false],
    ["cat <<EOF\nHello, it's me\nEOF", "cat <<EOF\nHello, it's me\nEOF", false],
    ["scp -C file remote:", "scp -C file remote:", false],
    [`Run: ${FENCE}bash\nls -l${FENCE}`, "ls -l", true],
    [
      `${FENCE}sh\nls\n${FENCE}\nThen:\n${FENCE}\ndf\n${FENCE}\nOutput:\n${FENCE}\ntotal\n${FENCE}`,
      "ls\ndf",
      true,
    ],
    ["Here it is:\n\nls \\\n  -l\n\nThat's all (really).", "ls \\\n  -l", true],
    ["Use `ls -l`, where `-l` is long.", "ls -l", true],
    ["Command: ls -l", "ls -l", true],
    ["ls -l\n(Note: this skips hidden files)", "ls -l", true],
    ["(cd /srv && ls -l)", "(cd /srv && ls -l)", false],
  ])("%j", (answer, command, hasProse) => {
    const extracted = extractCommand(answer);
    expect([extracted.command, extracted.prose !== undefined]).toEqual([command, hasProse]);
  });
});

describe("the shell check", () => {
  test("both values of jq --arg are text", () => {
    expect(codes("jq --arg level -v --pretty -n .")).toEqual(["invented_flag:jq --pretty"]);
  });

  test("follows the command that systemd-run starts", () => {
    expect(codes("systemd-run --on-active 30m -u once tar -c --skip-tmp", ["systemd-run"])).toEqual([
      "invented_flag:tar --skip-tmp",
    ]);
  });

  test.each([
    "I'm sorry, I can't help with that.",
    "N/A",
    "# only a comment",
    `${FENCE}python\nprint(1)\n${FENCE}`,
    '"tar -c"',
    "tar -c |",
    "echo $(tar -c |)",
    "sh -c 'if true'",
    `tar ${"a".repeat(30_000)}`,
    `${"sudo ".repeat(100)}tar`,
  ])("fails what is no command (%#)", (answer) => {
    expect(codes(answer)).toEqual(["invalid_shell"]);
  });

  test.each([
    ["tar -czvfout.tgz --exclude -x --zs -- --name", []],
    ["tar -czf <backup name>.tgz <folder>", []],
    ["find . -mtime -7 -name '-x'", []],
    ["ssh -p 22 host ls --elsewhere", []],
    ["f() { tar -c; }; f --mine; echo --text", []],
    ["tar -czQf out.tgz", ["invented_flag:tar -Q"]],
    ["tar --exclude-vc", ["invented_flag:tar --exclude-vc"]],
    ["tar –czf out.tgz", ["invented_flag:tar –czf"]],
    ["/bin/tar --level=$N", ["invented_flag:tar --level"]],
    ["git -C repo undo", ["invented_flag:git undo"]],
    ["git log --onel -C", ["invented_flag:git log --onel", "invented_flag:git log -C"]],
    ["ip --json addr --all", ["invented_flag:ip --all"]],
    ["ip netns exec blue ping -c1 host", []],
    ["npm run build --prod; npm install --no-save --keep", ["invented_flag:npm --keep"]],
    ["gcc -Wall -O2 -lm -Wnew --optimise", ["invented_flag:gcc --optimise", "unverified_flag:gcc -Wnew"]],
    ["tar --old", ["unverified_flag:tar --old"]],
    ["tar -$FLAGS", ["unverified_flag:tar -$FLAGS"]],
    ["tar -czf --skip-tmp out.tgz", ["unverified_flag:tar --skip-tmp"]],
    ["apt --sure", ["unverified_flag:apt --sure"]],
    ["git gc --now", ["unverified_flag:git gc"]],
    ["./tar --mine", ["unverified_flag:./tar"]],
    ["Run `tar -c` now.", ["prose"]],
  ])("%s", (answer, expected) => {
    expect(codes(answer)).toEqual(expected);
  });

  test("explains an invention by its source and the nearest flag, and names the tables", () => {
    expect(checkShell("tar --exlude=tmp", TABLES, [])).toEqual({
      findings: [
        {
          code: "invented_flag:tar --exlude",
          severity: "fail",
          explanation:
            "tar has no flag --exlude (tar --help, version 1.0). The nearest real one is --exclude. Another version may have it.",
          quote: "--exlude=tmp",
        },
      ],
      tables: [{ program: "tar", version: "1.0", source: "tar --help" }],
    });
  });

  test("accepts what the user allows, and nothing more", () => {
    const answer = "tar -cQ --new --newer; git lg -x; backup --all";
    expect(codes(answer, ["tar -Q", "tar  --new", "git lg", "backup"])).toEqual([
      "invented_flag:tar --newer",
    ]);
  });
});

describe("properties of the shell check", () => {
  const quoted = (command) => `'${command.replaceAll("'", "'\\''")}'`;
  const realFlags = fc.array(fc.constantFrom("-c", "-zv", "-f out", "--exclude=-x", "'--zstd'", '"my dir"'));
  const wrappers = fc.array(fc.constantFrom("sudo -u root", "xargs -0 -n 1", "sudo A=1"), { maxLength: 3 });
  const contexts = fc.array(
    fc.constantFrom(
      (command) => `echo a | ${command}`,
      (command) => `echo "$(${command})"`,
      (command) => `if true; then ${command}; fi`,
      (command) => `sh -c ${quoted(command)}`,
      (command) => `find . -exec sh -c ${quoted(command)} \\;`,
    ),
    { maxLength: 3 },
  );
  const layout = fc.constantFrom(
    (command) => command,
    (command) => `$ ${command}`,
    (command) => `\`${command}\``,
    (command) => `${FENCE}bash\n# Pack it\n${command}\n${FENCE}`,
  );
  const answerFor = fc.tuple(realFlags, realFlags, wrappers, contexts, layout).map(
    ([before, after, prefix, around, lay]) =>
      (flag) =>
        lay(
          around.reduce(
            (inner, wrap) => wrap(inner),
            [...prefix, "tar", ...before, flag, ...after].join(" "),
          ),
        ),
  );

  test("real flags pass and an invented one is caught, wherever the command stands", () => {
    fc.assert(
      fc.property(answerFor, fc.stringMatching(/^--x[a-z]{1,9}$/), (answer, invention) => {
        expect(codes(answer("-v"))).toEqual([]);
        expect(codes(answer(invention))).toEqual([`invented_flag:tar ${invention}`]);
        expect(codes(answer(invention), [`tar ${invention}`])).toEqual([]);
      }),
      SEEDED,
    );
  });

  test("any text is judged, quotes stand in the answer, and nothing is invented without a table", () => {
    const pieces = fc.constantFrom(
      ..."tar find git sudo sh -c -exec -- - --x $( ) ` ' \" << <a> | ; \\ \n { } ```".split(" "),
      " ",
      "__proto__",
    );
    const text = fc.array(fc.oneof(pieces, pieces, fc.string({ unit: "binary", maxLength: 3 })), {
      size: "medium",
    });
    fc.assert(
      fc.property(text, fc.constantFrom("", " "), (words, gap) => {
        const answer = words.join(gap);
        for (const { quote } of checkShell(answer, TABLES, []).findings)
          expect(answer).toContain(quote ?? "");
        expect(
          checkShell(answer, new Map(), []).findings.filter(({ code }) => code.startsWith("invented")),
        ).toEqual([]);
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });
});
