import { chmodSync, existsSync } from "node:fs";
import { delimiter } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/cli.js";
import { standInServer } from "../support/server.js";

describe("through the command", () => {
  test("a check of the user's own passes, fails, or is an error when it throws", async () => {
    const server = await standInServer({ reply: ({ prompt }) => prompt });
    const folder = project({
      "swapgate.yaml": "checks: { shorter: checks/shorter.mjs }",
      "checks/shorter.mjs":
        'export default ({ answer, options }) => answer.length < options.than.valueOf() || "Too long."',
      "cases/a.jsonl": [
        { id: "a", prompt: "ab", checks: { shorter: { than: 3 } } },
        { id: "b", prompt: "abc", checks: { shorter: { than: 3 } } },
        { id: "c", prompt: "abc", checks: "shorter" },
      ],
    });
    await folder.run(["run", ...server.args, "--out", "r.jsonl"]);
    expect(folder.lines("r.jsonl").slice(1, 4)).toMatchObject([
      { status: "pass" },
      { failures: ["shorter"], findings: [{ explanation: "Too long." }] },
      { status: "error" },
    ]);
  });

  test("an answer that names a planted program never runs it, and the record names the tables used", async () => {
    const server = await standInServer({
      reply: () => "planted --help | tar --skip-tmp -cf x $(./bin/planted)",
    });
    const folder = project({ "cases/a.jsonl": [{ id: "a", kind: "command", prompt: "?" }] });
    folder.write("bin/planted", `#!/bin/sh\ntouch ${folder.path("ran")}\n`);
    chmodSync(folder.path("bin/planted"), 0o755);
    await folder.run(["run", ...server.args, "--out", "r.jsonl"], {
      PATH: folder.path("bin") + delimiter + process.env.PATH,
    });
    expect(folder.lines("r.jsonl")[1]).toMatchObject({
      failures: ["invented_flag:tar --skip-tmp"],
      warnings: expect.arrayContaining(["unverified_flag:planted"]),
      flag_tables: [{ program: "tar" }],
    });
    expect(existsSync(folder.path("ran"))).toBe(false);
  });
});
