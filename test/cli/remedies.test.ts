// Each row causes an error of a command, and then does what its remedy says.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { argumentsOf, interrupt, projectInProcess, serverForEveryCommand } from "../support/in-process.js";
import { describeWith, ROOT } from "../support/needs.js";
import { until } from "../support/real-servers.js";
import { standInServer } from "../support/server.js";
import { taskFile } from "../support/tasks.js";

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/format-1", name), "utf8");
const CASES = [
  { id: "france", job: "capitals", prompt: "France?", must_include: "Paris" },
  { id: "louvre", job: "capitals", prompt: "The Louvre?", must_include: "Paris" },
  { id: "tower", job: "sights", prompt: "The tower?", must_include: "Paris" },
];
const PATIENT = "compare: {latency_ms: 60000}";
const LOAD = "load old --concurrency 1 --cache cold --prompt short --with-stop off --requests 1";
const OLD = "run old --out old.jsonl";
const NEW = "run new --out new.jsonl";
const BENCHED = "bench task.yaml old --out b.jsonl";

async function setUp(files = {}) {
  const server = await serverForEveryCommand();
  const folder = await projectInProcess({
    "cases/a.jsonl": CASES,
    "other.jsonl": [{ id: "lyon", prompt: "The Rhône?", must_include: "Lyon" }],
    "swapgate.yaml": PATIENT,
    "limits.yaml": PATIENT,
    "text.txt": "It is Paris. ".repeat(5),
    ...Object.fromEntries(["task.yaml", "rows.jsonl", "variants.yaml"].map((name) => [name, fixture(name)])),
    ...files,
  });
  vi.stubEnv("LLM_HOST", server.url);
  return { ...folder, server, type: (line) => folder.run(line.split(" ")) };
}

/**
 * [commands, of which the last fails; what its remedy says; the commands that follow it]. A command that starts
 * with + adds to the one that failed.
 */
const REMEDIES = [
  ["run old new", /use swapgate compare or swapgate pick/, "compare old new; pick old new"],
  ["run old cases/a.jsonl", /after --cases/, "run old --cases cases/a.jsonl"],
  ["run cases/a.jsonl", /after --cases/, "run old --cases cases/a.jsonl"],
  ["run old --require sighs", /Did you mean "sights"/, "run old --require sights"],
  [`${OLD}; run --resume old.jsonl --out x.jsonl`, /Leave out --out/, "run --resume old.jsonl"],
  ["run old --out page.html", /--export FOLDER/, "run old --export page"],
  ["compare --cases cases old new", /ahead of --cases/, "compare old new --cases cases"],
  ["compare new", /promote one with swapgate promote/, `${OLD}; promote old.jsonl; +`],
  [
    `${OLD}; promote old.jsonl --job sights; compare new --job capitals`,
    /Promote one/,
    "promote old.jsonl; +",
  ],
  ["compare old old", /give a record of it/, `${OLD}; compare old.jsonl old`],
  [
    "compare old new --margin 2%",
    /--loss-cases and --loss-points/,
    "compare old new --loss-cases 1 --loss-points 2",
  ],
  [
    `${OLD}; ${NEW}; compare old.jsonl new.jsonl --out c.html`,
    /--export FOLDER/,
    "compare old.jsonl new.jsonl --export c",
  ],
  [
    `${OLD}; ${NEW}; compare old.jsonl new.jsonl --until-decided`,
    /candidate's model/,
    "compare old.jsonl new --until-decided",
  ],
  [`${OLD}; ${NEW}; compare old.jsonl new.jsonl --fresh`, /Leave it out/, "compare old.jsonl new.jsonl"],
  [`${OLD}; compare --resume old.jsonl`, /swapgate run --resume old.jsonl/, "run --resume old.jsonl"],
  [`${OLD}; compare old new --resume old.jsonl`, /without --resume/, "compare old new"],
  [`${OLD} --config limits.yaml; compare old.jsonl new`, /with --config/, "+ --config limits.yaml"],
  [`${OLD} --config limits.yaml; rescore old.jsonl`, /with --config/, "+ --config limits.yaml"],
  [
    `${OLD}; rescore old.jsonl --cases other.jsonl`,
    /case files with --cases/,
    "rescore old.jsonl --cases cases",
  ],
  [
    `${BENCHED}; compare b.jsonl new`,
    /swapgate bench --baseline/,
    "bench new --baseline b.jsonl --margin 99% --json",
  ],
  [`${OLD}; ${BENCHED}; report old.jsonl b.jsonl`, /two of "bench"/, "report b.jsonl b.jsonl"],
  [`${LOAD} --out l.jsonl; report l.jsonl l.jsonl`, /alone with swapgate report/, "report l.jsonl"],
  [`${OLD} --cases other.jsonl; promote old.jsonl`, /--force/, "+ --force"],
  [
    `${OLD} --only france; promote old.jsonl`,
    /no --only but the job's name/,
    "run old --only capitals --out o.jsonl; promote o.jsonl",
  ],
  ["run old; history --model odl", /Did you mean "old"/, "history --model old"],
  ["curate cases/a.yaml", /after --cases/, "validate --cases cases"],
  ["pick zz*", /It has old:latest, new:latest/, "pick old:latest"],
  ["context old --filler cases", /a text file/, "context old --filler text.txt --max 512"],
  ["quant old", /most precise model first/, "quant old new --job sights"],
  ["quant old new --chunks 1 --context 8", /Add --text/, "+ --text text.txt"],
  ["quant old new --text text.txt --context 2", /--context of 4 or more/, "+ --context 4 --chunks 1"],
  ["quant old new --text text.txt", /smaller --context/, "+ --context 8 --chunks 1"],
  ["quant old new --job sights --scoring exact", /leave out --scoring/, "quant old new --job sights"],
  ["bench old", /Choose from: mmlu.*task file/, "bench task.yaml old"],
  ["bench mmul --model old", /Did you mean "mmlu"/, "bench task.yaml old"],
  ["bench task.yaml new --until-decided", /--baseline/, `${BENCHED}; + --baseline b.jsonl --json`],
  ["bench task.yaml old --subjects law", /Only mmlu does/, "bench task.yaml old"],
  ["ablate old --cases cases --margin 2%", /Add --until-decided/, "+ --until-decided"],
  ["ablate task.yaml old --cases cases", /Choose one/, "ablate old --cases cases"],
  ["ablate old --cases cases --limit 1", /--only/, "ablate old --cases cases --only france"],
  ["ablate old --only france", /with --cases/, "+ --cases cases"],
  ["ablate task.yaml old --shots 0", /--variants/, "+ --variants variants.yaml"],
  [
    "ablate old --cases cases --save-tuning text.txt",
    /another file with --save-tuning/,
    "+ --save-tuning t.yaml",
  ],
  ["doctor --pull", /with --model/, "+ --model old"],
  [
    "guard old --only determinism --skip determinism",
    /Skip fewer/,
    "guard old --only determinism --skip determinism_cold",
  ],
  ["guard old --only determinism --prompts 7", /with --cases/, "+ --cases cases"],
  ["load old --rate 99 --concurrency 1,2", /one number/, `${LOAD} --rate 99`],
  [`${LOAD} --requests 100,001`, /Lower --requests/, "+ --requests 1"],
];

test.for(REMEDIES)("%s: %s", async ([commands, remedy, followed]) => {
  const { type } = await setUp();
  const [failing, ...earlier] = commands.split("; ").toReversed();
  for (const line of earlier.toReversed()) expect((await type(line)).code, line).toBe(0);
  const failed = await type(`${failing} --json`);
  expect([failed.code > 1, failed.json().remedy]).toEqual([true, expect.stringMatching(remedy)]);
  for (const line of followed.split("; ")) {
    const { code, stderr, json } = await type(line.replace(/^\+/, failing));
    // Two items are too few for a verdict, which is no failure.
    expect(line.endsWith("--json") ? (json().error ?? 0) : code, stderr).toBe(0);
  }
});

test("a lock that names a missing record is mended by promoting again", async () => {
  const { type, path } = await setUp();
  await type(OLD);
  await type("promote old.jsonl");
  rmSync(path("incumbents"), { recursive: true });
  expect((await type("compare new")).stderr).toContain("or promote again");
  expect([(await type("promote old.jsonl")).code, (await type("compare new")).code]).toEqual([0, 0]);
});

test("cases that are marked for review afterwards are offered once the record is rescored", async () => {
  const { type, write, start } = await setUp();
  await type(OLD);
  await type(NEW);
  expect((await type("review old.jsonl new.jsonl")).stderr).toContain("swapgate rescore");
  write("cases/a.jsonl", CASES.with(0, { ...CASES[0], review: true }));
  await type("rescore new.jsonl --out again.jsonl");
  const { output, done } = start(["review", "old.jsonl", "again.jsonl"]);
  await until(() => output.stdout);
  interrupt();
  expect((await done).stderr).toContain("1 case to review");
});

test("runs/*.jsonl can be reported after a pick, whose own record is passed over", async () => {
  const { type, run } = await setUp();
  await type("pick old new");
  const { json, stderr } = await run([
    "report",
    ...readdirSync("runs").map((name) => `runs/${name}`),
    "--json",
  ]);
  expect([
    json()
      .runs.map(({ model }) => model)
      .sort(),
    stderr,
  ]).toEqual([["new", "old"], expect.stringMatching(/Passed over.*pick/)]);
});

test("--job takes no case whose id is that job's name", async () => {
  const { type, server } = await setUp({ "cases/a.jsonl": CASES.with(0, { ...CASES[0], id: "sights" }) });
  for (const command of ["compare", "quant", "pick"]) await type(`${command} old new --job sights`);
  expect(new Set(server.prompts)).toEqual(new Set(["The tower?"]));
});

describeWith(["sh"], "the step after a comparison", () => {
  const follow = ({ stderr }, run) => run(argumentsOf(/^Next: (.*)\n$/m.exec(stderr)[1]));

  test("promotes only the jobs that were compared", async () => {
    const { type, run, read } = await setUp();
    await type("run new");
    await follow(await type("compare old new --job sights"), run);
    expect(JSON.parse(read("swapgate.lock")).incumbents).toMatchObject([{ job: "sights" }]);
  });

  test("rescores a record that only today's checks clear", async () => {
    const { type, run, write } = await setUp({ "cases/a.jsonl": [{ ...CASES[0], must_include: "Lyon" }] });
    await type("run new");
    write("cases/a.jsonl", [CASES[0]]);
    const promoted = await follow(await follow(await type("compare old new"), run), run);
    expect(promoted).toMatchObject({ code: 0, stdout: expect.stringContaining("capitals: new") });
  });

  test("shows the same verdict on a page, against several incumbents", async () => {
    const { type, run, read, server } = await setUp();
    for (const line of [OLD, NEW, "promote old.jsonl --job capitals", "promote new.jsonl --job sights"])
      await type(line);
    server.state.reply = ({ prompt }) => (prompt === "The tower?" ? "Lyon" : undefined);
    await follow(await type("compare new --fresh"), run);
    expect(read("report/report.md")).toContain("Keep the incumbents for sights");
  });
});

describe("--resume alone", () => {
  test.for([
    ["the baseline", 2, "", "old old new new new"],
    ["the baseline, with --fresh and --out", 2, " --fresh --out c.jsonl", "old old new new new"],
    ["the candidate, with --fresh", 5, " --fresh", "new new"],
  ])("continues a comparison that was measuring %s", async ([, stopAt, flags, measured]) => {
    const { type, server } = await setUp();
    const asked = [];
    server.state.reply = ({ count, model }) => {
      asked.push(model.replace(":latest", ""));
      return count === stopAt && interrupt() ? { send: () => {} } : undefined;
    };
    const { resume } = (await type(`compare old new --loss-cases 7 --json${flags}`)).json();
    expect(resume).toMatch(/^swapgate compare --resume \S+ --json$/);
    asked.length = 0;
    const { candidate, thresholds } = (await type(resume.slice(9))).json();
    expect([asked.join(" "), thresholds.loss_cases]).toEqual([measured, 7]);
    expect(candidate.record === "c.jsonl").toBe(flags.includes("--out"));
  });

  test("is not offered for a run that compare was only completing", async () => {
    const { type, server } = await setUp();
    server.state.reply = ({ count }) =>
      [2, 4].includes(count) && interrupt() ? { send: () => {} } : undefined;
    await type("run old");
    const { resume } = (await type("compare old new --json")).json();
    expect([resume, (await type(resume.slice(9))).code]).toEqual(["swapgate compare old new --json", 0]);
  });

  test("finds the password of a search's server in the environment, and prints none", async () => {
    const { type } = await setUp();
    const server = await standInServer({ models: ["old", "new"] });
    const host = server.url.replace("//", "//me:secret@");
    const first = await type(`pick old new --host ${host} --out p.jsonl`);
    vi.stubEnv("LLM_HOST", host);
    server.requests.length = 0;
    const second = await type(`pick --resume p.jsonl --promote`);
    expect(new Set(server.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set([`Basic ${btoa("me:secret")}`]),
    );
    expect([second.code, first.stderr + second.stderr]).toEqual([0, expect.not.stringContaining("secret")]);
  });
});

describe("a conversation with tools and a follow-up", () => {
  const tools = [
    { name: "status", parameters: { properties: { unit: { type: "string" } } }, result: "failed" },
  ];
  const talk = { id: "talk", prompt: "Is nginx up?", tools, review: true, follow_ups: [{ prompt: "Why?" }] };
  const reply = ({ prompt, model }) =>
    prompt.endsWith("Is nginx up?")
      ? { calls: [{ name: "status", arguments: { unit: "nginx" } }] }
      : `${prompt} So says ${model[0]}.`;

  test("is reviewed whole, with no time or name that could tell the sides apart", async () => {
    const { type, start, server } = await setUp({ "cases/a.jsonl": [talk] });
    server.state.reply = reply;
    await type(OLD);
    await type(NEW);
    const { output, done } = start(["review", "old.jsonl", "new.jsonl"]);
    await until(() => output.stdout);
    const [{ prompt, left, right }] = await (
      await fetch(output.stdout.trim().replace("/?", "/pairs?"))
    ).json();
    interrupt();
    await done;
    const whole = (says) =>
      `[assistant]\nstatus({"unit":"nginx"})\n\n[tool]\nfailed\n\n[assistant]\nfailed So says ${says}.\n\n[user]\nWhy?\n\n[assistant]\nWhy? So says ${says}.`;
    expect([prompt, ...[left, right].sort()]).toEqual(["Is nginx up?", whole("n"), whole("o")]);
  });

  test("loads the server with its first request, and says so", async () => {
    const { type, server } = await setUp({ "talk.jsonl": [talk] });
    server.state.reply = reply;
    const load = (cases) =>
      type(`load old --cases ${cases} --concurrency 2 --requests 2 --max-ttft 1m --json`);
    const { json, stderr } = await load("talk.jsonl");
    expect([json().errors, json().highest_within_limits, server.prompts.includes("Why?")]).toEqual([
      0,
      2,
      false,
    ]);
    expect(stderr).toContain("only the first request is sent");
    expect((await load("cases")).stderr).not.toContain("first request");
  });
});

test("a small --max-tokens cuts no answer whose form guard checks, and holds for the other probes", async () => {
  const { type, server } = await setUp();
  const limits = new Set();
  server.state.reply = ({ prompt, body }) =>
    void limits.add(`${prompt.includes("JSON")} ${body.options.num_predict}`);
  await type("guard old --only json,determinism_cold --max-tokens 16");
  expect([...limits].sort()).toEqual(["false 16", "true 160"]);
});

test.for([
  ["run old --tuning t.yaml", (text) => text],
  ["compare old new --tuning t.yaml", (text) => text],
  ["ablate old --cases cases --variants t.yaml", (text) => ({ variants: [{ name: "mine", ...text }] })],
])("%s warns of each {{name}} that nothing fills", async ([line, wrap]) => {
  const { type, write } = await setUp();
  const unfilled = async (tuning) => {
    write("t.yaml", JSON.stringify(wrap(tuning)));
    return (await type(line)).stderr.match(/(?<=warning: .* holds \{\{)\w+/g);
  };
  expect(
    await unfilled({
      system: "Serve {{tenant}}.",
      template: "{{prompt}} {{tone}} {{tenant}}",
      examples: [{ prompt: "Where?", answer: "{{city}}" }],
      cases: { tower: { prompt: "{{prompt}}!" } },
    }),
  ).toEqual(["tenant", "tone", "city", "prompt"]);
  expect(await unfilled({ system: 'Reply as {{"a": 1}}.', template: "{{ prompt }}!" })).toBeNull();
});

describe("after an error that a retry would meet again", () => {
  const thinking = ({ body }) =>
    body.options.num_predict <= 1024 ? { reasoning: "Hm", finish: "length", tokens: 1024 } : undefined;
  const broken = () => ({ send: (response) => response.writeHead(500).end('{"error":"broken"}') });
  const nextOf = ({ stderr }) => argumentsOf(/^Next: (.*)/m.exec(stderr)[1]);

  test.for(["pick old new", "context old --max 512", "quant old new"])(
    "%s offers a new record, which takes the flag that it names",
    async (line) => {
      const { type, run, server } = await setUp();
      server.state.reply = (request) => (request.prompt === "The tower?" ? thinking(request) : undefined);
      const first = await type(`${line} --out first.jsonl`);
      expect([first.code, first.stderr]).toEqual([3, expect.stringContaining("Raise --max-tokens")]);
      expect((await run([...nextOf(first), "--max-tokens", "2048"])).code).toBe(0);

      server.state.reply = ({ prompt }) => (prompt === "The tower?" ? broken() : undefined);
      expect(nextOf(await type(`${line} --seed 1`))).toContain("--resume");
    },
  );

  test.for(["guard old --only determinism_cold --cases cases", "ablate old --cases cases"])(
    "%s offers a new record for a prompt that does not fit",
    async (line) => {
      const { type, run, server } = await setUp();
      const tooLong = {
        send: (response) => response.writeHead(400).end('{"error":"over the context length"}'),
      };
      server.state.reply = ({ prompt, body }) =>
        prompt.startsWith("The tower?") && body.options.num_ctx < 8192 ? tooLong : undefined;
      const first = await type(line);
      expect([first.code, first.stderr]).toEqual([3, expect.stringContaining("Raise it with --context")]);
      expect((await run([...nextOf(first), "--context", "8192"])).code).toBe(0);

      server.state.reply = ({ prompt }) => (prompt === "The tower?" ? broken() : undefined);
      expect(nextOf(await type(line))).toContain("--resume");
    },
  );

  test.for(["bench write.yaml old", "ablate write.yaml old --variants polite.yaml"])(
    "%s offers a new record for an answer that was cut off, and repeats a --no- flag",
    async (line) => {
      const { type, run, server } = await setUp({
        "write.yaml": taskFile({
          output_type: "generate_until",
          doc_to_text: "{{q}}",
          doc_to_target: "{{a}}",
        }),
        "rows.jsonl": [{ q: "The tower?", a: "Paris" }],
        "polite.yaml": "variants: [{name: polite, system: Be polite.}]",
      });
      server.state.reply = (request) =>
        JSON.stringify(request.body).includes("tower") ? thinking(request) : undefined;
      const first = await type(`${line} --chat-template --no-cache`);
      expect([first.code, nextOf(first)]).toEqual([3, expect.not.arrayContaining(["--resume"])]);
      expect(nextOf(first)).toContain("--no-cache");
      expect((await run([...nextOf(first), "--max-tokens", "2048"])).code).toBe(0);

      server.state.reply = ({ prompt }) => (prompt.includes("tower") ? broken() : undefined);
      expect(nextOf(await type(`${line} --chat-template --no-cache`))).toContain("--resume");
    },
  );

  test("pick names what measures memory, where a ceiling could not be checked", async () => {
    const { type } = await setUp();
    const first = await type("pick old --max-memory 20G");
    expect(first.stderr).toContain("add --pid or --container");
    expect(nextOf(first)).toEqual(["pick", "old", "--max-memory", "20G"]);
  });
});
