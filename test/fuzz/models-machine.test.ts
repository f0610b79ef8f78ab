import * as fs from "node:fs";
import * as files from "node:fs/promises";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { flagTableSchema } from "../../src/checks/shell/table.js";
import { amdMemoryOf, listAmdGpus } from "../../src/machine/amd.js";
import { buildTable } from "../../src/machine/flags/build.js";
import { readHelp } from "../../src/machine/flags/documents.js";
import { readRoff } from "../../src/machine/flags/roff.js";
import { gpuMemoryOf, listNvidiaGpus } from "../../src/machine/gpu.js";
import { linux } from "../../src/machine/memory/linux.js";
import { macos } from "../../src/machine/memory/macos.js";
import { familyOf } from "../../src/machine/memory/processes.js";
import { outputOf } from "../../src/machine/program.js";
import { fuzzing } from "../support/fuzz.js";
import { mutated, textOf } from "../support/mutations.js";

vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });
vi.mock("../../src/machine/program.js");
afterEach(() => vi.resetAllMocks());

/** Stands in for /proc and /sys. A value is a file's text, or where a link leads. */
function mount(tree) {
  vi.clearAllMocks();
  const read = (path) => tree[path] ?? expect.unreachable();
  const list = (folder) => {
    const inside = Object.keys(tree).filter((path) => path.startsWith(`${folder}/`));
    return [...new Set(inside.map((path) => path.slice(folder.length + 1).split("/")[0]))];
  };
  vi.mocked(fs.readFileSync).mockImplementation(read);
  vi.mocked(fs.readlinkSync).mockImplementation(read);
  vi.mocked(fs.readdirSync).mockImplementation(list);
  vi.mocked(files.readFile).mockImplementation(async (path) => read(path));
  vi.mocked(files.readdir).mockImplementation(async (folder) => list(folder));
}

const amounts = fc.integer({ min: 1, max: 200_000 });
const names = textOf(["llama", "-server", " ", ") ", "(", "7 ", "é", "VmRSS: 1"], 5).map(
  (name) => `a${name}z`,
);
const NOISE = ["\n", " ", ",", "-", "N/A", "[N/A]", ".", "9", "\r\n"];
const isAmount = (value) => value === null || (Number.isFinite(value) && value >= 0);

describe("processes", () => {
  test("are read from /proc, whatever they are called", async () => {
    const property = fc.asyncProperty(names, amounts, amounts, async (name, kb, faults) => {
      mount({
        "/proc/11/status": `Name:\t${name}\nPid:\t11\nPPid:\t4\nVmHWM:\t${2 * kb} kB\nVmRSS:\t  ${kb} kB\n`,
        "/proc/11/stat": `11 (${name}) S 4 11 11 0 -1 4194560 1200 3 ${faults} 5 20 10\n`,
        "/proc/11/cmdline": `${name}\0-m\0`,
      });
      expect(await linux.processes()).toEqual([{ pid: 11, parent: 4, command: `${name} -m` }]);
      expect(await linux.usage([11])).toEqual({
        residentMb: kb / 1024,
        highWaterMb: kb / 512,
        majorFaults: faults,
      });
    });
    await fc.assert(property, fuzzing(30));
  });

  test("own a port by the socket that takes connections to the address, or else by any", async () => {
    const BOUND = {
      "127.0.0.1": ["tcp", "0100007F"],
      "10.0.0.7": ["tcp", "0700000A"],
      "0.0.0.0": ["tcp", "00000000"],
      "::1": ["tcp6", "00000000000000000000000001000000"],
      "::ffff:127.0.0.1": ["tcp6", "0000000000000000FFFF00000100007F"],
      "::": ["tcp6", "0".repeat(32)],
    };
    const TAKEN_BY = {
      "127.0.0.1": ["127.0.0.1", "::ffff:127.0.0.1", "0.0.0.0", "::"],
      "::1": ["::1", "::"],
    };
    const given = [fc.shuffledSubarray(Object.keys(BOUND)), fc.constantFrom("127.0.0.1", "::1")];
    const property = fc.asyncProperty(...given, async (listening, address) => {
      const tree = { "/proc/net/tcp": "sl local_address\n", "/proc/net/tcp6": "sl local_address\n" };
      for (const [index, [table, hex]] of listening.map((each) => BOUND[each]).entries()) {
        tree[`/proc/net/${table}`] += `  ${index}: ${hex}:1F90 00000000:0000 0A 0:0 0:0 0 999 0 47${index}\n`;
        tree[`/proc/${index + 1}/fd/3`] = `socket:[47${index}]`;
      }
      mount(tree);
      const taker = TAKEN_BY[address].find((each) => listening.includes(each));
      const owner = listening[(await linux.listener({ address, port: 8080 })) - 1];
      if (taker) expect(owner).toBe(taker);
      else expect(owner !== undefined).toBe(listening.length > 0);
    });
    await fc.assert(property, fuzzing(30));
  });

  test("are read from ps, and each is in a family once, even where reused ids make a ring", async () => {
    const property = fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(5), names), { maxLength: 6 }),
      async (rows) => {
        const processes = rows.map(([parent, command], pid) => ({ pid, parent, command }));
        outputOf.mockResolvedValue(
          processes.map((each) => `  ${Object.values(each).join("   ")}\n`).join(""),
        );
        expect(await macos.processes()).toEqual(processes);
        const descends = (pid, steps) => pid === 1 || (steps > 0 && descends(rows[pid]?.[0], steps - 1));
        const family = rows.length > 1 ? processes.filter(({ pid }) => descends(pid, 6)) : [];
        expect(familyOf(processes, 1).sort((a, b) => a.pid - b.pid)).toEqual(family);
      },
    );
    await fc.assert(property, fuzzing(30));
  });
});

describe("graphics cards", () => {
  test("are read from nvidia-smi, which also prints warnings and amounts that it does not know", async () => {
    const card = fc.record({
      name: fc.constantFrom("NVIDIA H100", "GRID, 2Q"),
      memory_mb: fc.option(amounts),
      free_mb: fc.option(amounts),
    });
    const warning = fc.constantFrom([], ["WARNING: infoROM is corrupted at gpu 0000:03:00.0"]);
    const property = fc.asyncProperty(
      fc.array(card),
      warning,
      fc.constantFrom("\n", "\r\n"),
      async (cards, extra, end) => {
        const rows = cards.map(
          (each) => `${each.memory_mb ?? "[N/A]"}, ${each.free_mb ?? "[N/A]"}, ${each.name}`,
        );
        outputOf.mockResolvedValue([...rows, ...extra, ""].join(end));
        expect(await listNvidiaGpus()).toEqual(cards);
      },
    );
    await fc.assert(property, fuzzing(30));
  });

  test("show an amount or none, however their reports are damaged", async () => {
    const reports = [
      "11, 2048\n12, 512\n",
      "drm-pdev:\t0000:03:00.0\ndrm-client-id:\t7\ndrm-resident-vram:\t1024 MiB\ndrm-memory-gtt:\t2048 KiB\n",
      "25753026560\n",
    ];
    const property = fc.asyncProperty(
      ...reports.map((text) => mutated(text, NOISE)),
      async (apps, info, total) => {
        outputOf.mockResolvedValue(apps);
        const device = "/sys/class/drm/card0/device";
        mount({
          "/proc/11/fdinfo/3": info,
          [`${device}/vendor`]: "0x1002\n",
          [`${device}/mem_info_vram_total`]: total,
        });
        const [{ memory_mb }] = await listAmdGpus();
        expect(
          [await gpuMemoryOf([11, 12]), await amdMemoryOf([11]), memory_mb].filter((each) => !isAmount(each)),
        ).toEqual([]);
      },
    );
    await fc.assert(property, fuzzing(30));
  });
});

describe("a program's documents", () => {
  const SOURCES = { command: "pack", pages: [], subpages: [] };
  const HELP = { ...SOURCES, executable: "/none/pack", help: { program: "pack", runs: [["--help"]] } };
  const fromPage = (page) => buildTable(SOURCES, [{ name: "man pack", ...readRoff(page) }]);
  const fromHelp = (text) =>
    buildTable(
      HELP,
      [],
      readHelp(HELP, () => text),
    );
  const dashes = (long) => long.replaceAll("-", "\\-");

  /** Each writes options in one style of document, and reads that document. */
  const STYLES = {
    help: {
      head: "Usage: pack [OPTION]...\n",
      option: (short, long, value) =>
        `  -${short}, --${long}${value ? "=FILE" : ""}   does it, as --other does\n`,
      read: fromHelp,
    },
    man: {
      head: '.TH PACK 1 "pack 2.5"\n.SH OPTIONS\n',
      option: (short, long, value) =>
        `.TP\n\\fB\\-${short}\\fR, \\fB\\-\\-${dashes(long)}\\fR${value ? "=\\fI\\,FILE\\/\\fR" : ""}\nDoes it, as\n.B \\-\\-other\ndoes.\n`,
      read: fromPage,
    },
    mdoc: {
      head: ".Sh DESCRIPTION\n.Bl -tag\n",
      option: (short, long, value) =>
        `.It Fl ${short}${value ? " Ar file" : ""} , Fl -${long}${value ? " Ns = Ns Ar file" : ""}\nDoes it, as\n.Fl -other\ndoes.\n`,
      read: fromPage,
    },
  };
  const LONG = ["all", "dry-run", "x509", "no-color", "or", "constructor"];
  const options = fc
    .tuple(
      fc.shuffledSubarray(LONG, { minLength: 1 }),
      fc.shuffledSubarray([..."avZ04?"], { minLength: 6 }),
      fc.array(fc.boolean()),
    )
    .map(([longs, shorts, values]) => longs.map((long, index) => [shorts[index], long, values[index]]));

  test.each(Object.entries(STYLES))("in %s style give the flags that they define", (_name, style) => {
    const property = fc.property(options, fc.constantFrom("\n", "\r\n"), (defined, end) => {
      const text = style.head + defined.map((option) => style.option(...option)).join("");
      const flags = defined.flatMap(([short, long, value]) =>
        [`-${short}`, `--${long}`].map((flag) => [flag, value ? "required" : "none"]),
      );
      expect(style.read(text.replaceAll("\n", end)).flags).toEqual(Object.fromEntries(flags));
    });
    fc.assert(property, fuzzing(30));
  });

  test.each(Object.entries(STYLES))("in %s style give a table of flags when damaged", (_name, style) => {
    const sample = style.head + style.option("o", "output", true) + style.option("q", "quiet", false);
    const inserts = [
      ...NOISE,
      "\\",
      "\\f",
      "\\[constructor]",
      "\\c",
      '"',
      "[",
      ".It ",
      ".BI ",
      " Op ",
      " Ns ",
      "\0",
    ];
    const property = fc.property(mutated(sample, inserts), (text) => {
      const { flags, mentioned } = flagTableSchema.parse(style.read(text));
      expect(
        [...Object.keys(flags), ...mentioned].filter((flag) => !/^-\S+$/.test(flag) || /function/.test(flag)),
      ).toEqual([]);
    });
    fc.assert(property, fuzzing(30));
  });

  test("are read in time with their length", () => {
    expect(fromHelp("\n".repeat(200_000)).flags).toEqual({});
    expect(fromPage("\\[".repeat(100_000)).flags).toEqual({});
  });
});
