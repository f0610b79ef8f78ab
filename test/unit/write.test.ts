import { spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { InputError, SetupError } from "../../dist/support/errors.js";
import { draftOf } from "../../dist/support/files/drafts.js";
import { claimFile } from "../../dist/support/files/lock.js";
import { createFile, OUT, replaceFile, writeCache } from "../../dist/support/files/write.js";

function earlierFile() {
  const folder = mkdtempSync(join(tmpdir(), "swapgate-write-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "a.txt");
  writeFileSync(path, "earlier");
  return { folder, path, read: () => readFileSync(path, "utf8") };
}

test("a replaced file keeps its link, and permissions that the umask would take", () => {
  const { folder, path, read } = earlierFile();
  const link = join(folder, "link.txt");
  symlinkSync(path, link);
  chmodSync(path, 0o666);
  replaceFile(link, "later");
  expect([read(), lstatSync(link).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([
    "later",
    true,
    0o666,
  ]);
});

test("a draft that fails its check leaves the file as it was, and nothing beside it", () => {
  const { folder, path, read } = earlierFile();
  const check = (draft) => expect(readFileSync(draft, "utf8")).toBe("good");
  expect(() => replaceFile(path, "bad", { check })).toThrow("good");
  expect([read(), readdirSync(folder)]).toEqual(["earlier", ["a.txt"]]);
  replaceFile(path, "good", { check });
  expect(read()).toBe("good");
});

test("the draft of a killed writer is deleted, and a live one is left alone", () => {
  const { folder, path } = earlierFile();
  const live = draftOf(path);
  writeFileSync(live, "");
  writeFileSync(live.replace(`-${process.pid}.`, `-${spawnSync(process.execPath, ["-v"]).pid}.`), "");
  replaceFile(path, "later");
  expect(readdirSync(folder).sort()).toEqual(["a.txt", basename(live)]);
});

test("createFile makes the folders above a new file, and never replaces one", () => {
  const { folder, path, read } = earlierFile();
  const fresh = join(folder, "new", "b.txt");
  expect([createFile(path, "later"), createFile(fresh, "later")]).toEqual([false, true]);
  expect([read(), readFileSync(fresh, "utf8")]).toEqual(["earlier", "later"]);
});

test("a place that cannot be written is bad input if the user chose it, and no matter for a cache", () => {
  const below = join(earlierFile().path, "b.txt");
  const refusal = { message: expect.stringContaining(`Cannot write ${below}: E`), remedy: OUT.otherPlace };
  for (const write of [() => replaceFile(below, "", OUT), () => claimFile(below, OUT)]) {
    expect(write).toThrow(InputError);
    expect(write).toThrow(expect.objectContaining(refusal));
  }
  expect(() => replaceFile(below, "")).toThrow(SetupError);
  expect(() => writeCache(below, "")).not.toThrow();
});
