import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/needs.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const filesUnder = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => `${folder}/${name}`);

const MANUAL = filesUnder("docs", /\.md$/);
const PAGES = ["README.md", ...MANUAL, ...filesUnder("examples", /\.md$/)];

function anchorsOf(page) {
  const prose = read(page).replace(/```.*?```/gs, "");
  return [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(path, anchor) {
  return existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor));
}

/** The long flags in the help of each command, by its name. */
function flagsOfCommands() {
  const sections = [...read("docs/commands.md").matchAll(/^## swapgate ([\w-]+)\n+```text\n(.*?)```/gms)];
  return new Map(sections.map(([, name, help]) => [name, help.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm)]));
}

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, file, anchor]) => !leadsSomewhere(file ? join(dirname(page), file) : page, anchor),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README leads to every page", () => {
  expect(MANUAL.filter((page) => !read("README.md").includes(`(${page}`))).toEqual([]);
});

test("every page that the source or a script names exists", () => {
  const sources = ["src", "scripts", "benchmarks"].flatMap((folder) => filesUnder(folder, /\.(tsx?|mjs)$/));
  const mentions = sources.flatMap((file) => [...read(file).matchAll(/(docs\/[\w-]+\.md)#?([\w-]*)/g)]);
  expect(mentions).not.toEqual([]);
  const broken = mentions.filter(([, page, anchor]) => !leadsSomewhere(page, anchor));
  expect(broken.map(([mention]) => mention)).toEqual([]);
});

test.each(PAGES)("every path in backticks in %s exists", (page) => {
  const folders = ["test", "benchmarks", "examples", "scripts", "suites", "schemas", "src"];
  const inSource = readdirSync(join(ROOT, "src")).filter((name) => !name.includes("."));
  const paths = [...read(page).matchAll(/[` ]([\w-]+)(\/[\w./-]+\.(?:tsx?|mjs))[` ]/g)].flatMap(
    ([, top, rest]) => {
      if (folders.includes(top)) return [top + rest];
      return inSource.includes(top) && !rest.endsWith(".mjs") ? [`src/${top}${rest}`] : [];
    },
  );
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("every command that a page shows exists, and has the flags that it is shown with", () => {
  const flags = flagsOfCommands();
  const shown = PAGES.filter((page) => page !== "docs/commands.md").flatMap((page) => [
    ...read(page).matchAll(/(?:^|`)swapgate ([a-z-]+)( [^`#|\n]*)?(?=`|$| #| \|)/gm),
  ]);
  // A line of prose may start with the product's name too.
  const commands = shown.filter(([line, name]) => line.startsWith("`") || flags.has(name));
  const wrong = commands.filter(([, name, rest = ""]) => {
    const used = rest.split(" -- ")[0].match(/--[\w-]+/g) ?? [];
    return !flags.has(name) || used.some((flag) => !flags.get(name).includes(flag));
  });
  expect(commands.length).toBeGreaterThan(50);
  expect(wrong.map(([line]) => line)).toEqual([]);
});
