// Each row spoils a record or what lies beside it, and then does what the message says.
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { argumentsOf, projectInProcess, serverForEveryCommand } from "../support/in-process.js";

const CASES = ["a", "b"].map((id) => ({ id, prompt: `${id}?`, must_include: "Paris" }));
/** A name that a command in a remedy must quote. */
const RECORD = "my run.jsonl";
const R = `'${RECORD}'`;
const MARKER = `.${RECORD}.writer-${process.ppid}`;

/** A project with a finished record, whose lines are a header, two results and a summary. */
async function setUp() {
  const server = await serverForEveryCommand();
  const folder = await projectInProcess({ "cases/a.jsonl": CASES });
  vi.stubEnv("LLM_HOST", server.url);
  const type = (line) => folder.run(argumentsOf(line.replace(/^(swapgate )?/, "swapgate ")));
  expect((await type(`run old --out ${R}`)).code).toBe(0);
  const whole = folder.read(RECORD);
  const edit = (change) => folder.write(RECORD, change(folder.read(RECORD).split("\n")).join("\n"));
  return { ...folder, type, whole, edit };
}

const unfinish = ({ edit }) => edit((lines) => lines.toSpliced(2, 2));
const nothing = () => {};

/** [what is wrong, how that comes about, the command that fails, its message, what follows the remedy]. */
const REMEDIES = [
  ["is unfinished", unfinish, `promote ${R}`, /Finish it first: (.*)/, (_, command) => [command, "again"]],
  [
    "has a torn line",
    ({ edit }) => edit((lines) => lines.toSpliced(2, 0, '{"type":')),
    `promote ${R}`,
    /:3 is damaged.*Mend or delete that line/,
    ({ edit }) => edit((lines) => lines.toSpliced(2, 1)),
  ],
  [
    "has a result without its fields",
    ({ edit }) => edit((lines) => lines.with(2, '{"type":"result"}')),
    `run --resume ${R}`,
    /:3 is damaged.*Mend or delete that line/,
    ({ edit }) => edit((lines) => lines.toSpliced(2, 1)),
  ],
  [
    "has a damaged header",
    ({ edit }) => edit((lines) => lines.with(0, lines[0].replace('"server"', '"sever"'))),
    `report ${R}`,
    /:1 is damaged: server: is missing.*restore the file/,
    ({ write, whole }) => write(RECORD, whole),
  ],
  [
    "is followed by another",
    ({ write, whole }) => write(RECORD, whole + whole),
    `report ${R}`,
    /:5 starts a second record.*in its own file/,
    ({ edit }) => edit((lines) => lines.slice(0, 4)),
  ],
  [
    "is marked invalid",
    ({ write, whole }) => write(RECORD, `${whole}{"type":"invalid","reason":"The weights changed."}\n`),
    `promote ${R}`,
    /Measure the model again, in a new record/,
    () => ["run old --out new.jsonl", "promote new.jsonl"],
  ],
  [
    "is of another command",
    ({ type }) => type("guard old --only determinism --out guard.jsonl"),
    "promote guard.jsonl",
    /Give a record that "swapgate run" wrote/,
    () => [`promote ${R}`],
  ],
  [
    "is no record",
    nothing,
    "report cases/a.jsonl",
    /files that measuring commands write/,
    () => [`report ${R}`],
  ],
  ["exists", nothing, `run old --out ${R}`, /another file with --out\.$/, () => ["run old --out b.jsonl"]],
  [
    "exists unfinished",
    unfinish,
    `run old --out ${R}`,
    /continue it with (.*)/,
    (_, flag) => [`run ${flag}`],
  ],
  ["is a folder", nothing, "run old --out cases", /such as (.*)/, (_, flag) => [`run old ${flag}`]],
  [
    "would be overwritten",
    nothing,
    `report ${R} --out ${R}`,
    /another file with --out/,
    () => [`report ${R} --out a.html`],
  ],
  [
    "was started with other settings",
    unfinish,
    `run --resume ${R} --seed 7`,
    /settings changed.*Restore what it used, or start a new record without --resume/,
    () => [`run --resume ${R}`, "run old --seed 7"],
  ],
  [
    "is locked by a process that is not swapgate",
    ({ write }) => write(MARKER, ""),
    `run --resume ${R}`,
    /is not swapgate, delete (.*)\.$/,
    (_, marker) => rmSync(marker),
  ],
  [
    "cannot be locked where it is",
    // A folder in the place of the marker stops even root from writing it.
    ({ path }) => mkdirSync(path(`.${RECORD}.writer-${process.pid}`)),
    `run --resume ${R}`,
    /Copy it to a folder that you can write to/,
    ({ path }) => {
      mkdirSync(path("copies"));
      copyFileSync(path(RECORD), path("copies/r.jsonl"));
      return ["run --resume copies/r.jsonl"];
    },
  ],
];

test.for(REMEDIES)("a record that %s", async ([, spoil, failing, message, follow]) => {
  const folder = await setUp();
  await spoil(folder);
  const failed = await folder.type(`${failing} --json`);
  const said = `${failed.json().error} ${failed.json().remedy}`;
  expect([failed.code, said]).toEqual([2, expect.stringMatching(message)]);
  for (const line of follow(folder, message.exec(said)[1]) ?? ["again"]) {
    const { code, stderr } = await folder.type(line === "again" ? failing : line);
    expect(code, stderr).toBe(0);
  }
});
