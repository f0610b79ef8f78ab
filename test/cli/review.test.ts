import { readdirSync } from "node:fs";
import { request } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { overflowsSideways, PHONE, useBrowser } from "../support/browser.js";
import { project } from "../support/cli.js";
import { describeWith } from "../support/needs.js";
import { expectUsable, PIXEL, PIXEL_IMAGE, resize } from "../support/pages.js";
import { until } from "../support/real-servers.js";
import { forbidden, HOSTILE, storedRun } from "../support/stored-runs.js";

const REVIEW = ["review", "a.jsonl", "b.jsonl"];

/** One model answers "first" and the other "second", so that a test can tell what the page cannot. */
function twoRuns(count, text = (word) => word) {
  const answers = (word) =>
    Array.from({ length: count }, (_, index) => ({
      id: `case-${index}`,
      output: text(word, index),
      case: { review: true },
    }));
  return {
    "a.jsonl": storedRun("alpaca", answers("first")),
    "b.jsonl": storedRun("bison", answers("second")),
  };
}

async function serve(folder, args = REVIEW) {
  const started = folder.start(args);
  const stop = (signal) => {
    started.child.kill(signal);
    return started.done;
  };
  onTestFinished(() => stop("SIGKILL"));
  await until(() => started.output.stdout.includes("\n"), 30);
  const url = new URL(started.output.stdout.trim());

  // Not fetch, which will not send another Host.
  const send = (path, body, headers = { origin: url.origin }, search = url.search) =>
    new Promise((resolve, reject) => {
      const options = { method: body ? "POST" : "GET", headers };
      request(url.origin + path + search, options, async (response) => {
        resolve({ status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() });
      })
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
  const pairs = async () => JSON.parse((await send("/pairs")).text);
  const vote = (index, choice, note = "") => send("/vote", { index, choice, note });
  return { ...started, url, send, pairs, vote, stop };
}

const sideOf = (pair, word) => (pair.left.startsWith(word) ? "left" : "right");
const votesFile = ({ path }) =>
  `reviews/${readdirSync(path("reviews")).find((name) => name.endsWith(".json"))}`;

describe("review", () => {
  test("offers marked cases that both passed on the same prompt, or all such cases", async () => {
    const marked = { case: { review: true } };
    const shared = [{ id: "marked", ...marked }, { id: "unmarked" }];
    const folder = project({
      "a.jsonl": storedRun("alpaca", [
        ...shared,
        ...["failed", "drifted", "lone"].map((id) => ({ id, ...marked })),
      ]),
      "b.jsonl": storedRun("bison", [
        ...shared,
        { id: "failed", ...forbidden("x") },
        { id: "drifted", prompt_hash: "new" },
      ]),
    });
    const some = await serve(folder);
    expect((await some.pairs()).map(({ id }) => id)).toEqual(["marked"]);
    const { code, stderr } = await some.stop("SIGINT");
    expect(code).toBe(130);
    expect(stderr).toContain(
      "1 case not passed by both, 1 case with a changed prompt, 1 case in one record only",
    );
    const all = await serve(folder, [...REVIEW, "--all"]);
    expect((await all.pairs()).map(({ id }) => id)).toEqual(["marked", "unmarked"]);
  });

  test("shuffles the sides, and sends nothing that tells them apart", async () => {
    const { send, pairs, vote } = await serve(project(twoRuns(40)));
    const listed = await pairs();
    expect(new Set(listed.map(({ left }) => left))).toEqual(new Set(["first", "second"]));
    expect(Object.keys(listed[0])).toEqual([
      "id",
      "job",
      "prompt",
      "left",
      "right",
      "differences",
      "images",
      "choice",
      "note",
      "final",
    ]);
    const replies = [await send("/reveal", {}), await send("/"), await vote(0, "left"), await send("/pairs")];
    expect(replies.map(({ status }) => status)).toEqual([400, 200, 200, 200]);
    expect(JSON.stringify(replies)).not.toMatch(/alpaca|bison|jsonl/);
  });

  test("keeps votes, notes and sides through a kill, and makes them final with the names", async () => {
    const folder = project(twoRuns(13));
    const first = await serve(folder);
    const judged = (await first.pairs()).slice(0, 12);
    for (const [index, pair] of judged.entries()) await first.vote(index, sideOf(pair, "second"), "clearer");
    const before = (await first.pairs()).slice(0, 12);
    await first.stop("SIGKILL");

    const second = await serve(folder, ["review", "b.jsonl", "a.jsonl"]);
    expect((await second.pairs()).slice(0, 12)).toEqual(before);
    expect((await second.send("/reveal", {})).text).not.toContain("case-12");
    expect(await second.done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("bison: 12 votes\nalpaca: 0 votes"),
    });

    const third = await serve(folder);
    expect([(await third.vote(0, "tie")).status, (await third.vote(12, "tie")).status]).toEqual([400, 200]);
  });

  test("gives the comparison a tally of the answers that still stand, which leaves the verdict alone", async () => {
    const folder = project(twoRuns(3));
    const compare = async () => (await folder.run(["report", "a.jsonl", "b.jsonl", "--json"])).json();
    const unreviewed = await compare();
    const { pairs, vote, send } = await serve(folder);
    for (const [index, pair] of (await pairs()).entries())
      await vote(index, index === 1 ? "tie" : sideOf(pair, "first"));
    expect((await compare()).review).toMatchObject({
      baseline: 0,
      ties: 0,
      votes: Array(3).fill({ preferred: null }),
    });
    expect((await folder.run(["report", "a.jsonl", "b.jsonl"])).stdout).toMatch(
      /Blind review\n3 votes still blind/,
    );
    await send("/reveal", {});
    expect(await compare()).toMatchObject({
      verdict: unreviewed.verdict,
      review: { baseline: 2, candidate: 0, ties: 1 },
    });

    folder.write("b.jsonl", twoRuns(3, (word, index) => (index === 0 ? "changed" : word))["b.jsonl"]);
    expect((await compare()).review).toMatchObject({ baseline: 1, candidate: 0, ties: 1 });
  });

  test("answers only its own page, and only well-formed votes", async () => {
    const { url, send, pairs, vote } = await serve(project(twoRuns(1)));
    const ballot = { index: 0, choice: "left", note: "" };
    expect(url.hostname).toBe("127.0.0.1");
    const refused = await Promise.all([
      send("/", undefined, {}, ""),
      send("/pairs", undefined, {}, "?token=wrong"),
      send("/pairs", undefined, { host: `elsewhere.test:${url.port}` }),
      send("/pairs", undefined, { origin: "http://elsewhere.test" }),
      send("/vote", ballot, { origin: "null" }),
      send("/vote", ballot, {}),
    ]);
    expect(refused.map(({ status }) => status)).toEqual(Array(6).fill(403));
    const malformed = [
      await vote(1, "left"),
      await vote(0, "both"),
      await vote(0, "left", "x".repeat(70_000)),
    ];
    expect(malformed.map(({ status }) => status)).toEqual([400, 400, 413]);
    expect((await pairs())[0].choice).toBeNull();
  });

  test("refuses a second sitting, and votes that it cannot read", async () => {
    const folder = project(twoRuns(1));
    const first = await serve(folder);
    await first.vote(0, "tie");
    expect((await folder.run(REVIEW)).stderr).toContain("Another swapgate");
    await first.stop("SIGINT");
    for (const [content, message] of [
      ['{"format": 2}', "Upgrade swapgate"],
      ['{"format": 1, "vo', "delete it"],
    ]) {
      folder.write(votesFile(folder), content);
      expect(await folder.run(REVIEW)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
  });

  test.each([
    ["one run twice", twoRuns(1)["a.jsonl"], "hold the same run"],
    ["an unfinished record", twoRuns(1)["b.jsonl"].slice(0, -1), "b.jsonl is unfinished"],
    ["runs with nothing to judge", storedRun("bison", [{ id: "other" }]), "nothing to review"],
  ])("refuses %s", async (_, lines, message) => {
    const outcome = await project({ ...twoRuns(1), "b.jsonl": lines }).run(REVIEW);
    expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});

describeWith(["chromium"], "the review page", () => {
  const open = useBrowser();

  test("takes votes and a note by keyboard, shows hostile answers as text, and ends with the names", async () => {
    const server = await serve(project(twoRuns(3, (word, index) => `${word} ${HOSTILE[index]}`)));
    const { page, problems, requests } = await open(server.url.href, PHONE);
    const reach = (id) => page.locator("#id:visible", { hasText: id }).waitFor();
    const preferSecond = async () =>
      page.keyboard.press(
        (await page.locator("#left").textContent()).startsWith("second") ? "ArrowLeft" : "ArrowRight",
      );

    await reach("case-0");
    expect((await page.locator(".sides .text").allTextContents()).sort()).toEqual([
      `first ${HOSTILE[0]}`,
      `second ${HOSTILE[0]}`,
    ]);
    expect(await overflowsSideways(page)).toBe(false);
    await page.keyboard.type("n<b>tidier</b>\n");
    await preferSecond();
    await reach("case-1");
    await preferSecond();
    await reach("case-2");
    await page.keyboard.press("k");
    await reach("case-1");
    await page.keyboard.press("t");
    await reach("case-2");
    await preferSecond();
    await page.locator("#reveal").waitFor();
    expect(await page.content()).not.toMatch(/alpaca|bison/);

    await expectUsable(page);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await page.locator("#names").waitFor();
    await expectUsable(page);
    expect(await page.locator("#counts li").allTextContents()).toEqual([
      "0 alpaca",
      "2 bison",
      "1 Neither (a tie)",
    ]);
    expect(await page.locator("#votes td").nth(4).textContent()).toBe("<b>tidier</b>");
    expect([problems, requests.filter((url) => url.includes("planted"))]).toEqual([[], []]);
    expect((await server.done).code).toBe(0);
  });

  test("takes a double click for one vote, and for one request for the names", async () => {
    const server = await serve(project(twoRuns(3)));
    const { page } = await open(server.url.href);
    await page.locator("#vote-tie").dblclick();
    await page.locator("#finish").click();
    await page.locator("#ready:focus").waitFor();
    expect(await page.locator("#judged").textContent()).toBe("1 of 3 judged");
    await page.locator("#reveal").dblclick();
    expect((await server.done).stdout).toContain("Neither (a tie): 1 vote");
    await page.locator("#names").waitFor();
    expect(await page.locator("#problem").textContent()).toBe("");
  });

  test("takes no vote from typing, a modifier or another tab's note, and takes one back with a key", async () => {
    const server = await serve(project(twoRuns(2, (word) => `    the ${word} answer`)));
    const [{ page }, { page: other }] = [await open(server.url.href), await open(server.url.href)];
    const stored = async () => (await server.pairs()).map(({ choice, note }) => `${choice} ${note}`);
    const expectStored = (...votes) => expect.poll(stored, { timeout: 20_000 }).toEqual(votes);
    const reach = (id) => page.locator("#id:visible", { hasText: id }).waitFor();
    // The page's clock stands still, so that a slow machine cannot part the letters of a word.
    await page.clock.pauseAt(Date.now() + 60_000);
    await reach("case-0");
    await other.locator("#pair").waitFor();
    expect(await page.locator("#left").textContent()).toMatch(/^ {4}the /);
    expect((await page.locator("mark").allTextContents()).sort()).toEqual(["first", "second"]);

    await page.keyboard.press("Shift+ArrowRight");
    await page.keyboard.type("just too terse\n");
    await page.clock.resume();
    await page.getByText("Not saved until you vote").waitFor();
    await page.keyboard.press("ArrowLeft");
    await expectStored("left just too terse", "null ");
    await other.keyboard.press("ArrowRight");
    await expectStored("right just too terse", "null ");
    await page.keyboard.press("k");
    await reach("case-0");
    await page.keyboard.type("n!\n");
    await expectStored("right just too terse!", "null ");
    await page.locator("#vote-right[aria-pressed=true]").waitFor();

    await page.locator("#next").click();
    await page.keyboard.press("ArrowRight");
    await page.locator("#closing").waitFor();
    await page.keyboard.type(" \nnboth are fine\n");
    await expectStored("right just too terse!", "right both are fine");
    await page.keyboard.press("u");
    await expectStored("right just too terse!", "null ");

    await expectUsable(page);
    await resize(page, "phone");
    expect(await page.locator("h3, .ballot button").allInnerTexts()).toEqual([
      "Top",
      "Bottom",
      "Top is better",
      "Tie",
      "Bottom is better",
    ]);
  });

  test("keeps a note marked until it is saved", async () => {
    const server = await serve(project(twoRuns(2)));
    await server.vote(0, "tie");
    const { page } = await open(server.url.href);
    await page.locator("#previous:enabled").click();
    await page.route("**/vote*", (route) => route.abort());
    await page.keyboard.type("nlost\nj");
    await page.locator("#id", { hasText: "case-1" }).waitFor();
    expect(await page.getByRole("alert").textContent()).toBe("Not saved: the note on case-0.");
    await page.locator("#previous").click();
    await page.getByText("Not saved", { exact: true }).waitFor();
    await page.unrouteAll();
    await page.locator("#next").click();
    await page.locator("#vote-tie").click();
    await page.locator("#problem:empty").waitFor({ state: "attached" });
    expect((await server.pairs())[0].note).toBe("lost");
  });

  test("shows a case's image", async () => {
    const run = (name) => storedRun(name, [{ id: "dot", case: { review: true, images: [PIXEL_IMAGE] } }]);
    const server = await serve(
      project({ "a.jsonl": run("alpaca"), "b.jsonl": run("bison"), "dot.png": PIXEL }),
    );
    const { page } = await open(server.url.href);
    expect(await page.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(
      1,
    );
    expect((await server.send(`/images/${"0".repeat(64)}`)).status).toBe(404);
  });

  test("says so when a vote was not saved, and stays on its case", async () => {
    const server = await serve(project(twoRuns(2)));
    const { page } = await open(server.url.href);
    await page.locator("#pair").waitFor();
    await server.stop("SIGINT");
    await page.getByRole("button", { name: "Tie" }).click();
    await page.getByRole("alert").getByText("Nothing was saved").waitFor();
    expect(await page.locator("#id").textContent()).toBe("case-0");
  });
});
