import { expect, test } from "vitest";
import { overflowsSideways, PHONE, useBrowser } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { exported } from "../support/pages.js";
import { forbidden, HOSTILE, hostileRun, storedRun } from "../support/stored-runs.js";

const HARMLESS = { id: "invoice", job: "extraction", output: '{"vendor": "Northwind"}' };
const BROKEN = {
  id: "old-logs",
  job: "command_help",
  output: "find /var/log -delete",
  ...forbidden("-delete"),
};
const LATE = { id: "long".repeat(40), job: "summaries", output: "word".repeat(500) };

const shownCases = (page) => page.locator(".row:visible .case b").allTextContents();

describeWith(["chromium"], "the HTML report", () => {
  const open = useBrowser();

  test("leads with the verdict, and is searched, filtered and opened by keyboard", async () => {
    const { url } = await exported(storedRun("small", [HARMLESS, BROKEN, LATE]));
    const { page, problems } = await open(url);
    expect(await page.locator("main > *").first().textContent()).toContain("Blocked for command_help");

    await page.keyboard.press("/");
    await page.keyboard.type("NORTHWIND vendor");
    expect(await shownCases(page)).toEqual(["invoice"]);
    expect(await page.locator("output").textContent()).toBe("1 of 3 cases");
    await page.getByRole("searchbox").fill("prompt");
    expect(await page.getByText("No case matches.").isVisible()).toBe(true);
    await page.getByRole("searchbox").fill("");
    await page.getByLabel("Job", { exact: true }).selectOption("summaries");
    expect(await shownCases(page)).toEqual([LATE.id]);
    await page.getByLabel("Job", { exact: true }).selectOption("");
    await page.getByLabel("Failures").check();
    expect(await shownCases(page)).toEqual(["old-logs"]);

    for (const key of ["/", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    expect(await page.locator("mark:visible").allTextContents()).toEqual(["-delete"]);
    expect(await page.locator(".row[open] .cell .marked").textContent()).toBe("✗ fail");
    expect(problems).toEqual([]);
  });

  test("filters the cases that changed between two runs", async () => {
    const before = storedRun("old", [HARMLESS, { id: BROKEN.id, job: BROKEN.job }]);
    const { page } = await open((await exported(before, storedRun("new", [HARMLESS, BROKEN]))).url);
    await page.getByLabel("Changes").check();
    expect(await shownCases(page)).toEqual(["old-logs"]);
    expect(await page.locator(".row:visible em").textContent()).toBe("regressed");
  });

  test("fits a phone, turns dark with its charts, and opens without scripts", async () => {
    const { url } = await exported(
      ...["a", "b", "c"].map((name) => storedRun(name.repeat(60), [BROKEN, LATE])),
    );
    const { page } = await open(url, { ...PHONE, colorScheme: "dark" });
    await page.locator(".row > summary").last().click();
    expect(await overflowsSideways(page)).toBe(false);
    const paper = () =>
      page
        .locator("svg > rect")
        .first()
        .evaluate((rect) => getComputedStyle(rect).fill);
    expect(await paper()).toBe("rgb(23, 27, 33)");
    await page.emulateMedia({ colorScheme: "light" });
    expect(await paper()).toBe("rgb(255, 255, 255)");

    const { page: plain } = await open(url, { javaScriptEnabled: false });
    await plain.locator(".row > summary").first().click();
    expect(await plain.locator("mark:visible").count()).toBe(3);
  });

  test("shows hostile text as text, and asks for nothing", async () => {
    const names = [HOSTILE[0], HOSTILE[4], "__proto__"];
    const { url } = await exported(...names.map(hostileRun));
    // Without the policy, so that this tests the escaping.
    const { page, problems, requests } = await open(url, { bypassCSP: true });
    const answers = await page.locator("article:first-child .answer").allTextContents();
    expect(answers).toEqual([
      ...HOSTILE.slice(0, 4),
      "\\x1b[2J\\x1b]0;title\\x07\\x9b31m\\x0d\\x00\\u202egnp.exe",
    ]);
    expect(await page.locator("img, a:not([href^='#case=']), [onload], [onerror]").count()).toBe(0);
    expect(await page.locator("script").count()).toBe(1);
    expect([problems, requests]).toEqual([[], [url]]);
  });

  test("would run no script that got in", async () => {
    const { page } = await open((await exported(storedRun("small", [HARMLESS]))).url);
    await expect(page.addScriptTag({ content: "document.title = 'ran'" })).rejects.toThrow(
      /Content Security Policy/,
    );
    expect(await page.title()).not.toBe("ran");
  });

  test("has JUnit and SVG files that an XML parser reads as text", async () => {
    const { read, run } = await exported(hostileRun(`${HOSTILE[1]}${HOSTILE[4]}\uffff\ud800`));
    const { page } = await open("about:blank");
    const parse = (xml) =>
      page.evaluate((source) => {
        const parsed = new DOMParser().parseFromString(source, "application/xml");
        const texts = (selector) =>
          [...parsed.querySelectorAll(selector)].map(({ textContent }) => textContent);
        return { faults: texts("parsererror, script, img"), outputs: texts("system-out") };
      }, xml);
    const junit = await parse((await run(["report", "0.jsonl", "--format", "junit"])).stdout);
    expect(junit.faults).toEqual([]);
    expect(junit.outputs.map((text) => text.trim()).slice(0, 4)).toEqual(HOSTILE.slice(0, 4));
    for (const name of ["latency", "speed", "memory"])
      expect((await parse(read(`out/${name}.svg`))).faults).toEqual([]);
  });
});
