// Records that real runs wrote. Add to them when a format changes; never rewrite them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";

test.each(["context", "quant-exact", "quant-bounded"])(
  "the stored record %s opens, and gives the summary that it holds",
  async (name) => {
    const content = readFileSync(join(ROOT, `test/fixtures/records/${name}.jsonl`), "utf8");
    const folder = project({ "r.jsonl": content });
    const { type, record, ...stored } = folder.lines("r.jsonl").at(-1);
    expect(type).toBe("summary");
    expect((await folder.run(["report", "r.jsonl", "--json"])).json()).toMatchObject(stored);
  },
);
