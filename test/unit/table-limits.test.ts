import { expect, test } from "vitest";
import { readRows } from "../../dist/tasks/data/rows.js";
import { project } from "../support/cli.js";

const read = (name, content) => readRows(project({ [name]: content }).path(name), ["c0"]);

/** A Parquet file that is only a footer, in Thrift's compact form: a version, a schema, a row count, no row group. */
function parquetClaiming(rows) {
  const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(value >> 7)]);
  const schema = [0x19, 0x1c, 0x48, 1, ...Buffer.from("r"), 0x15, 0, 0];
  const footer = [0x15, 2, ...schema, 0x16, ...varint(rows * 2), 0x19, 0x0c, 0];
  return Buffer.from([...Buffer.from("PAR1"), ...footer, footer.length, 0, 0, 0, ...Buffer.from("PAR1")]);
}

test("Parquet with more than 500,000 rows is refused by its footer", async () => {
  await expect(read("a.parquet", parquetClaiming(500_001))).rejects.toThrow("limit of 500,000 rows");
  expect(await read("a.parquet", parquetClaiming(500_000))).toEqual([]);
});

test("a table with more than 16,384 columns is refused", async () => {
  const table = (columns) => `${Array.from({ length: columns }, (_, index) => `c${index}`)}\nx\n`;
  await expect(read("a.csv", table(16_385))).rejects.toThrow("a.csv:1 is over the limit of 16,384 columns");
  const [{ fields }] = await read("a.csv", table(16_384));
  expect([fields.c0, Object.keys(fields).length]).toEqual(["x", 16_384]);
});
