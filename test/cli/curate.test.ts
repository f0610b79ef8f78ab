import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { promptHash } from "../../src/cases/hashes.js";
import { overflowsSideways, PHONE, useBrowser } from "../support/browser.js";
import { project } from "../support/cli.js";
import { selectInAnswer, startCurate } from "../support/curate.js";
import { describeWith } from "../support/needs.js";
import { HOSTILE, storedRun } from "../support/stored-runs.js";

const FILE = "cases/a.yaml";
const CASES = `# imported: a1 b2 c3
cases:
  # Asked every week
  - id: capital
    critical: false   # for now
    prompt: 'Capital of Norway?'
    suggested:
      covers: [Oslo, fjord]
    meta:
      answers:
        - answer: It is Oslo, the largest city.
        - answer: Bergen, I think.

  - id: junk
    prompt: asdf
    max_words: 5
  - id: order
    prompt: Give the order as JSON.
    json_like: { id: 1234567890123456789 }
    meta: { answers: [{ answer: '{"id": 1234567890123456788}' }] }
`;

describe("curate", () => {
  test("never overwrites a file that was edited meanwhile, nor acts on an outdated page", async () => {
    const folder = project({ [FILE]: CASES });
    const { decide, send } = await startCurate(folder);
    const { version } = await decide({ type: "critical", critical: true });
    const edited = `${folder.read(FILE)}# mine\n`;
    folder.write(FILE, edited);
    expect((await decide({ type: "drop" })).problem).toContain(
      "Nothing was saved. cases/a.yaml was edited meanwhile",
    );
    expect((await send("/undo")).problem).toContain("undoing would lose that edit");
    expect(folder.read(FILE)).toBe(edited);

    await decide({ type: "accept", field: "covers", index: 0 });
    expect((await send("/decide", { version, decision: { type: "drop" } })).refused).toBe(true);
    expect(folder.read(FILE)).toMatch(/id: capital.*# mine\n$/s);

    folder.write(FILE, "cases: [");
    expect((await send("/show")).problem).toContain("Mend cases/a.yaml");
    expect((await decide({ type: "keep" })).refused).toBe(true);
    expect([folder.read(FILE), readdirSync(folder.path("cases"))]).toEqual(["cases: [", ["a.yaml"]]);
  });

  test("keeps each file's format, encoding, line ends, link and permissions", async () => {
    const yaml = "\ufeff- id: a # ä\r\n  prompt: x\r\n";
    const folder = project({
      "mine.yaml": Buffer.from(yaml, "utf16le"),
      "cases/b.json": '{\n  "cases": [\n    {\n      "id": "b",\n      "prompt": "x"\n    }\n  ]\n}',
      "cases/c.jsonl": '{"id": "c", "prompt": "x", "meta": "note"}\n\n{"id": "d", "prompt": "x"}\n',
      "cases/e.csv": "id,prompt\ne,x\n",
    });
    chmodSync(folder.path("mine.yaml"), 0o640);
    symlinkSync("../mine.yaml", folder.path("cases/a.yaml"));
    const { decide } = await startCurate(folder);
    for (const type of ["keep", "keep", "keep", "drop"]) expect((await decide({ type })).problem).toBe("");
    expect((await decide({ type: "drop" })).problem).toContain("Edit it in your spreadsheet");

    expect(readFileSync(folder.path("mine.yaml"), "utf16le")).toBe(`${yaml}  meta:\r\n    curated: true\r\n`);
    expect(lstatSync(folder.path("cases/a.yaml")).isSymbolicLink()).toBe(true);
    expect(statSync(folder.path("mine.yaml")).mode & 0o777).toBe(0o640);
    expect(JSON.parse(folder.read("cases/b.json")).cases).toEqual([
      { id: "b", prompt: "x", meta: { curated: true } },
    ]);
    expect(folder.read("cases/c.jsonl")).toBe(
      '{"id": "c", "prompt": "x", "meta": {"note":"note","curated":true}}\n\n',
    );
  });

  test("drops a suggestion that a decision has made the case's own", async () => {
    const folder = project({ [FILE]: CASES });
    await (await startCurate(folder)).decide({ type: "require", text: "Oslo" });
    expect(folder.read(FILE)).toBe(
      CASES.replace(
        "    suggested:\n      covers: [Oslo, ",
        "    covers:\n      - Oslo\n    suggested:\n      covers: [",
      ),
    );
  });

  test("changes one case alone, though cases share defaults and anchors", async () => {
    const shared = `defaults: {must_include: [a]}
cases:
  - {id: a, prompt: x, covers: &points [b], follow_ups: [{prompt: y}]}
  - {id: b, prompt: x, covers: *points}
`;
    const folder = project({ [FILE]: shared });
    const { decide, send } = await startCurate(folder);
    expect((await decide({ type: "require", text: "c" })).problem).toContain("shared with other cases");
    expect((await decide({ type: "remove", field: "must_include", index: 0 })).refused).toBe(true);
    expect(folder.read(FILE)).toBe(shared);
    await send("/show", { turn: 2 });
    await decide({ type: "forbid", text: "no" });
    expect(folder.read(FILE)).toBe(shared.replace("{prompt: y}", "{prompt: y, must_not_include: [no]}"));
  });

  test("a right answer gets the smallest widening, after which validate agrees", async () => {
    const tools = [{ name: "on" }, { name: "off" }];
    const on = (area) => ({ name: "on", arguments: { area } });
    const object = { required: ["a", "b"], properties: { a: { type: "string" } } };
    const rows = [
      [{ equals: "yes" }, "Yes.", { equals: ["yes", "Yes."] }],
      [{ must_include: ["Oslo", "is", "fjord"] }, "it is oslo", { must_include: ["is"], covers: ["Oslo"] }],
      [{ covers: ["colour", "red", "12"] }, "The color: red, 13", { covers: [["colour", "color"], "red"] }],
      [
        { must_match: "^ok", must_not_include: ["K", "z"] },
        "OK",
        { must_match: ["(?i)^ok"], must_not_include: ["z"] },
      ],
      [{ number: 42.5 }, "42.51", { number: { value: 42.5, tolerance: 0.01 } }],
      [{ grounded: true }, "It is 77.", { grounded: { allow: ["77"] } }],
      [
        { max_words: 2, severity: { verbose: "fail" } },
        "a b c",
        { max_words: 3, severity: { verbose: "fail" } },
      ],
      [{ json_like: { a: 1 } }, '```json\n{"a": 1}\n```', { json_like: { a: 1 }, allow_fence: true }],
      [
        { json_equals: { a: "X", b: [1, 2], c: 1, d: 1, e: 1 } },
        '{"a": "x", "b": [2, 1], "c": 2, "e": 1}',
        {
          json_like: {
            a: { $ignore_case: "X" },
            b: { $unordered: [1, 2] },
            c: { $any: [1, 2] },
            d: { $optional: 1 },
            e: 1,
          },
        },
      ],
      [
        { json_schema: object, response_format: "schema" },
        '{"a": null}',
        {
          json_schema: { required: ["a"], properties: { a: { type: ["string", "null"] } } },
          response_format: object,
        },
      ],
      [
        { tools, expect_calls: [on("hall")] },
        [on("den")],
        { tools, expect_calls: [on({ $any: ["hall", "den"] })] },
      ],
      [
        { tools, expect_call: "off" },
        [on("den")],
        { tools, expect_calls: [{ any_of: [{ name: "off" }, on("den")] }] },
      ],
    ];
    const cases = rows.map(([checks, answer], index) => ({
      id: `c${index}`,
      prompt: "Well?",
      ...checks,
      meta: { answers: [typeof answer === "string" ? { answer } : { calls: answer }] },
    }));
    const folder = project({ "cases/a.jsonl": cases });
    const { decide, answers } = await startCurate(folder);
    for (const _ of rows) {
      const [answer] = answers();
      expect((await decide({ type: "label", answer, label: "good" })).parts.case).toContain(
        "smallest change",
      );
      expect((await decide({ type: "widen", answer })).problem).toBe("");
      await decide({ type: "keep" });
    }
    const widened = folder.lines("cases/a.jsonl").map(({ id, prompt, meta, good, ...checks }) => checks);
    expect(widened).toEqual(rows.map(([, , after]) => after));
    expect((await folder.run(["validate", "--json"])).json().examples).toBe(rows.length);
  });

  test("answers only its own page", async () => {
    const folder = project({ [FILE]: CASES });
    const { url, child, done } = await startCurate(folder);
    const post = (search, origin) =>
      fetch(`${url.origin}/finish${search}`, { method: "POST", headers: { origin } });
    expect((await post("", url.origin)).status).toBe(403);
    expect((await post(url.search, "http://localhost")).status).toBe(403);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
  });

  test("without cases, it does not open the package's own", async () => {
    const { code, stderr } = await project().run(["curate"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("swapgate import")]);
  });
});

describeWith(["chromium"], "the curate page", () => {
  const open = useBrowser();

  test("takes a whole sitting by keyboard, and saves each step", async () => {
    const prompt_hash = promptHash({ prompt: "Capital of Norway?" });
    const folder = project({
      [FILE]: CASES,
      "run.jsonl": storedRun("alpaca", [
        { id: "capital", output: "Oslo: largest city", prompt_hash },
        { id: "junk" },
      ]),
    });
    const { url, done } = await startCurate(folder, ["run.jsonl"]);
    const { page, problems } = await open(url.href);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByText("3 of 3 pass").waitFor();
    expect(await page.locator("#suggestions small").allTextContents()).toEqual([
      "2 of 3 would pass",
      "0 of 3 would pass",
    ]);
    await selectInAnswer(page, "argest cit");
    await press("r", "1", "Shift+D", "c", "l", "n", "l", "y", "m");
    await page.keyboard.type("dunes: 1");
    await press("Enter");
    await page.getByText("Moved capital").waitFor();
    await press("Enter", "d", "u", "d", "y", "w", "Enter");
    await page.getByText("Every case is decided").waitFor();
    await page.click("#finish");

    const { code, stdout, stderr } = await done;
    expect([code, problems]).toEqual([0, []]);
    expect(stdout).toContain("11 decisions saved. 2 cases kept, 0 undecided.");
    expect(stderr).toContain("run.jsonl: not shown: 1 answer");
    expect(folder.read(FILE)).toBe(`# imported: a1 b2 c3
cases:
  # Asked every week
  - id: capital
    critical: true   # for now
    prompt: 'Capital of Norway?'
    covers:
      - largest city
      - Oslo
    bad:
      - Bergen, I think.
    good:
      - "Oslo: largest city"
    job: "dunes: 1"
    suggested:
      covers: [fjord]
    meta:
      answers:
        - answer: It is Oslo, the largest city.
        - answer: Bergen, I think.
      curated: true

  - id: order
    prompt: Give the order as JSON.
    json_like: { id: {$any: [1234567890123456789, 1234567890123456788]} }
    good:
      - '{"id": 1234567890123456788}'
    meta: { answers: [{ answer: '{"id": 1234567890123456788}' }], curated: true }
`);
    expect((await folder.run(["validate"])).code).toBe(0);
  });

  test("shows hostile text as text, stores it unchanged, and fits a phone", async () => {
    const cases = HOSTILE.map((text) => ({
      id: text,
      job: text,
      system: text,
      prompt: text,
      must_not_include: text,
      suggested: { equals: text },
      meta: { answers: [{ answer: text, model: text }] },
    }));
    const folder = project({
      [FILE]: cases.map((each) => `- id: ${JSON.stringify(each.id)}\n${blockOf(each)}`).join(""),
    });
    const { url } = await startCurate(folder);
    const { page, problems, requests } = await open(url.href, PHONE);
    for (const [index, text] of HOSTILE.entries()) {
      await page.getByText(`${index} of ${HOSTILE.length} kept`).waitFor();
      await page.getByText("This is right").click();
      await page.getByText("smallest change").waitFor();
      if (index < 4) expect(await page.textContent(".reply")).toBe(text);
      expect(await overflowsSideways(page)).toBe(false);
      await page.keyboard.press("Enter");
    }
    await page.getByText("Checks and samples disagree in 5 cases").waitFor();
    expect(parse(folder.read(FILE)).flatMap(({ good }) => good)).toEqual(HOSTILE);
    expect([problems, requests.filter((request) => !request.startsWith(url.origin))]).toEqual([[], []]);
  });
});

function blockOf({ id, ...fields }) {
  return Object.entries(fields)
    .map(([name, value]) => `  ${name}: ${JSON.stringify(value)}\n`)
    .join("");
}
