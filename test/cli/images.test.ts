import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/cli.js";
import { ROOT } from "../support/needs.js";
import { standInServer } from "../support/server.js";

const [bakery, hardware] = ["bakery", "hardware"].map((name) =>
  readFileSync(join(ROOT, `examples/receipts/images/${name}.png`)),
);
const base64 = bakery.toString("base64");
const digest = createHash("sha256").update(bakery).digest("hex");

test("an image is sent whole, recorded by its digest, stored once, and drifts when it changes", async () => {
  const server = await standInServer({ kind: "openai-compatible" });
  const folder = project({
    "cases/scan.jpg": bakery,
    "cases/a.jsonl": [
      { id: "first", prompt: "Where?", images: "scan.jpg", equals: "Paris" },
      { id: "later", prompt: "Hi", follow_ups: [{ prompt: "Where?", images: "scan.jpg", equals: "Paris" }] },
    ],
  });
  expect((await folder.run(["run", ...server.args, "--out", "runs/r.jsonl", "--json"])).json().passed).toBe(
    2,
  );
  expect(server.requests.findLast(({ body }) => body?.messages).body.messages.at(-1).content).toEqual([
    { type: "image_url", image_url: { url: `data:image/png;base64,${base64}` } },
    { type: "text", text: "Where?" },
  ]);
  expect(folder.read("runs/r.jsonl")).toContain(digest);
  expect(folder.read("runs/r.jsonl")).not.toContain(base64.slice(0, 40));
  expect(readdirSync(folder.path("runs/record-images"))).toEqual([`${digest}.png`]);

  folder.write("cases/scan.jpg", hardware);
  const { stderr } = await folder.run(["rescore", "runs/r.jsonl"]);
  expect(stderr).toMatch(/another prompt now.*first, later/);
});
