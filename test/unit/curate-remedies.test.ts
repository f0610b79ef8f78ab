import { expect, test } from "vitest";
import { Curation, versionOf } from "../../dist/curate/curation.js";
import { screenAt } from "../../dist/curate/screen.js";
import { project } from "../support/cli.js";

const PLAIN = "- id: a\n  prompt: Q\n";
const SHARED =
  "- {id: a, prompt: Q, must_not_include: &no [x]}\n- {id: b, prompt: Q, must_not_include: *no}\n";
const LARGE = [
  { id: "a", prompt: "Q" },
  { id: "b", prompt: "Q".repeat(4_200_000) },
];

async function curating(name, content) {
  const folder = project({ [name]: content });
  const curation = await Curation.open({ cases: [folder.path(name)] }, {}, []);
  /** As the page does it: decides on the first case as it is shown, and then reads the files again. */
  async function forbid() {
    const [{ key, filed }] = await curation.rows();
    const outcome = await curation
      .decide({ key, turn: 1, version: versionOf(filed) }, { type: "forbid", text: "never" })
      .catch((error) => `${error.message} ${error.remedy}`);
    curation.reload();
    return outcome;
  }
  return { curation, forbid, read: () => folder.read(name), edit: (text) => folder.write(name, text) };
}

test.each([
  ["shares an anchor", "a.yaml", SHARED, /Change it in an editor/, SHARED.replace("*no", "[x]")],
  ["is too large", "a.json", JSON.stringify(LARGE), /one case on each line/, LARGE],
])(
  "a file that %s takes the decision once its message is followed",
  async (_, name, content, message, mended) => {
    const { curation, forbid, read, edit } = await curating(name, content);
    expect(await forbid()).toMatch(message);
    expect(read()).not.toContain("never");
    edit(mended);
    curation.reload();
    expect([await forbid(), read().includes("never")]).toEqual(['Forbade "never"', true]);
  },
);

test("a decision on a file that was edited meanwhile is taken the second time", async () => {
  const { forbid, read, edit } = await curating("a.yaml", PLAIN);
  edit(`# mine\n${PLAIN}`);
  expect(await forbid()).toMatch(/decide again/);
  expect(await forbid()).toBe('Forbade "never"');
  expect(read()).toMatch(/^# mine\n.*never/s);
});

test("a file that is no longer valid is curated again once it is mended", async () => {
  const { curation, forbid, edit } = await curating("a.yaml", PLAIN);
  edit("- id: [");
  expect(curation.reload()).toEqual([expect.stringMatching(/Mend .*a\.yaml to go on/)]);
  edit(PLAIN);
  expect([curation.reload(), await forbid()]).toEqual([[], 'Forbade "never"']);
});

test("a table shows what was edited in the spreadsheet", async () => {
  const { curation, forbid, edit } = await curating("a.csv", "id,prompt\na,Q\n");
  expect(await forbid()).toMatch(/Edit it in your spreadsheet/);
  edit("id,prompt,must_not_include\na,Q,never\n");
  expect([curation.reload(), curation.cases[0].testCase.must_not_include]).toEqual([[], ["never"]]);
});

test("the list shows a case's own question, without the documents around it", async () => {
  const cases = `${PLAIN}- {id: b, prompt: Who built it?, documents: [{name: d, text: T}]}\n`;
  const { parts } = await screenAt((await curating("a.yaml", cases)).curation, {
    key: "",
    turn: 1,
    filter: "",
  });
  expect(parts.list).toMatch(/<bdi>Q<\/bdi>.*<bdi>Who built it\?<\/bdi>/s);
});
