import * as fs from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { memoryLimit } from "../../../src/checks/fit.js";
import { amdMemoryOf, listAmdGpus } from "../../../src/machine/amd.js";
import { linux } from "../../../src/machine/memory/linux.js";
import { locateModel } from "../../../src/machine/memory/locate.js";
import { MemoryMeter } from "../../../src/machine/memory/meter.js";
import { promptCacheNote } from "../../../src/machine/memory/prompt-cache.js";
import { project } from "../../support/cli.js";

vi.mock("node:fs", { spy: true });

const HOST = "http://127.0.0.1:11434";
const BLOB = "/models/blobs/sha256-abc";
const child = (pid, command) => ({ pid, parent: 10, command });

describe("the process that holds a model", () => {
  const mlx = (pid, name) => child(pid, `/bin/ollama runner --mlx-engine --model ${name} --port 1`);
  it.each([
    [
      { weightsPath: BLOB },
      [child(11, `llama-server --model ${BLOB}`), child(12, `llama-server --model ${BLOB}d`)],
      [11],
    ],
    [{ served: "qwen:4b" }, [mlx(11, "qwen:4b-it"), mlx(12, "qwen:4b")], [12]],
    [{ served: "qwen:latest" }, [mlx(11, "qwen")], [11]],
    [{ served: "qwen:4b" }, [mlx(11, "gemma:4b")], undefined],
    [{ weightsPath: BLOB }, [child(11, `docker run image --model ${BLOB}`)], undefined],
  ])("for %o among %o is %o", async (model, children, pids) => {
    const processes = [{ pid: 10, parent: 1, command: "/bin/ollama serve" }, ...children];
    const system = { listener: async () => 10, processes: async () => processes };
    const { holders } = await locateModel(system, { host: HOST, weightsPath: null, ...model });
    expect(holders?.map(({ pid }) => pid)).toEqual(pids);
  });

  it.each([
    ["its child", 10, 10],
    ["another server", 1, null],
  ])("is found in another user's Ollama beside a llama-server that is %s", async (_, parent, listener) => {
    const files = {
      "/proc/net/tcp": "0: 0100007F:2CAA 00000000:0000 0A 0:0 0:0 0 999 0 4711",
      "/proc/10/status": "PPid:\t1\nUid:\t999",
      "/proc/10/cmdline": "/usr/bin/ollama\0serve",
      "/proc/11/status": `PPid:\t${parent}\nUid:\t999`,
      "/proc/11/cmdline": `/usr/lib/ollama/llama-server\0--model\0${BLOB}`,
    };
    vi.mocked(fs.readFileSync).mockImplementation((path) => files[path] ?? "");
    vi.mocked(fs.readdirSync).mockImplementation((path) => (path === "/proc" ? ["10", "11"] : []));
    onTestFinished(() => vi.resetAllMocks());
    expect(await linux.listener({ address: "127.0.0.1", port: 11434 })).toBe(listener);
  });
});

it.each([
  ["llama-server --model a", null, "LLAMA_ARG_CACHE_RAM=0"],
  ["llama-server --model a --cache-ram 512", "0", "LLAMA_ARG_CACHE_RAM=0"],
  ["ollama runner --mlx-engine --model a", "0", "Ollama's prompt cache"],
  ["llama-server --model a", "0", null],
  ["llama-server --model a -cram 0", null, null],
  ["ollama runner --model a", null, null],
])(
  "beside the memory of `%s`, with the variable at %s, a note names %s",
  async (command, variable, words) => {
    const note = await promptCacheNote({ variable: async () => variable }, [child(11, command)]);
    expect(note).toEqual(words && expect.stringContaining(words));
  },
);

describe("on macOS", () => {
  async function measure(tools) {
    const ps = 'case "$*" in *rss*) echo 307200;; *) echo "11 1 mlx_lm.server";; esac';
    const folder = project();
    for (const [name, script] of Object.entries({ ps, ...tools }))
      fs.writeFileSync(folder.path(name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    vi.stubEnv("PATH", folder.dir);
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    onTestFinished(() => {
      vi.unstubAllEnvs();
      platform.mockRestore();
    });
    const meter = await MemoryMeter.open({ host: HOST, weightsPath: null, pid: 11 });
    return (await meter.during(async () => {})).memory;
  }

  it.each([
    [{ footprint: "echo 'Python [11]: 64-bit    Footprint: 4.5 GB (16384 bytes per page)'" }, 4608],
    [{ top: "echo 'PID MEM'; echo '11  2048M+'" }, 2048],
    [{ footprint: "echo 'Python [11]: 64-bit    Footprint: 90 MB'" }, 300],
  ])("%o beside 300 MB resident gives %i MB", async (tools, megabytes) => {
    expect((await measure(tools)).peak_memory_mb).toBe(megabytes);
  });

  it("a figure can break a ceiling but not clear one", async () => {
    const reading = await measure({});
    const codes = (max_memory, observation) =>
      memoryLimit({ max_memory }, "", observation).map(({ code }) => code);
    expect([codes("200M", reading), codes("8G", reading)]).toEqual([["memory"], ["memory_unmeasured"]]);
    expect(codes("8G", { ...reading, memory_note: null })).toEqual([]);
  });
});

describe("AMD", () => {
  it("cards are listed, and no others", async () => {
    const { dir } = project({
      "card0/device/vendor": "0x8086\n",
      "card1/device/vendor": "0x1002\n",
      "card1/device/device": "0x744c\n",
      "card1/device/mem_info_vram_total": `${24 * 2 ** 30}\n`,
      "card1/device/mem_info_vram_used": `${2 ** 30}\n`,
      "card1-DP-1/device/vendor": "0x1002\n",
    });
    expect(await listAmdGpus(dir)).toEqual([{ name: "AMD GPU 0x744c", memory_mb: 24576, free_mb: 23552 }]);
  });

  it("memory counts each client once, under either name of the counters", async () => {
    const client = (id, counters) => `drm-pdev:\t0000:03:00.0\ndrm-client-id:\t${id}\n${counters}\n`;
    const first = client(
      7,
      "drm-memory-vram:\t1048576 KiB\ndrm-resident-vram:\t1024 MiB\ndrm-resident-gtt:\t2048 KiB",
    );
    const { dir } = project({
      "11/fdinfo/3": first,
      "11/fdinfo/4": first,
      "12/fdinfo/3": client(8, "drm-memory-vram:\t10240 KiB"),
      "13/fdinfo/0": "pos:\t0\n",
    });
    expect([await amdMemoryOf([11, 12], dir), await amdMemoryOf([13, 14], dir)]).toEqual([1036, null]);
  });
});
