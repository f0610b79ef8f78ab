import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/needs.js";

const PAGES = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const read = (page) => readFileSync(join(ROOT, page), "utf8");

function anchorsOf(page) {
  return [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(["README.md", ...PAGES])("every link in %s leads somewhere", (page) => {
  const prose = read(page).replace(/```.*?```|`[^`\n]*`/gs, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README leads to every page", () => {
  expect(PAGES.filter((page) => !read("README.md").includes(`(${page}`))).toEqual([]);
});

test.each(["README.md", ...PAGES])("every path in backticks in %s exists", (page) => {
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
