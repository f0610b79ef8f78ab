import { Ollama } from "ollama";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { useBrowser } from "../support/browser.js";
import { project } from "../support/cli.js";
import { selectInAnswer, startCurate } from "../support/curate.js";
import { describeWith } from "../support/needs.js";
import { startOllama, until } from "../support/real-servers.js";
import { quantizedTestModel, testModelGguf } from "../support/test-model.js";

const FILE = "cases/mine.yaml";
const asking = (content) => ({ model: "full", messages: [{ role: "user", content }] });

describeWith(["model", "ollama", "llama-quantize", "chromium"], "from an app's traffic to a verdict", () => {
  const open = useBrowser();

  test("official clients are recorded, imported, curated and compared", async () => {
    const folder = project();
    const small = await quantizedTestModel(folder.path("q8.gguf"));
    const server = await startOllama({ full: await testModelGguf(), small });
    onTestFinished(server.stop);

    const proxy = folder.start(["record", "--host", server.url, "--port", "0", "--out", "traffic.jsonl"]);
    onTestFinished(() => proxy.child.kill("SIGKILL"));
    await until(() => proxy.output.stdout.includes("\n"));
    const host = proxy.output.stdout.trim();
    const ollama = new Ollama({ host });
    const openai = new OpenAI({ baseURL: `${host}/v1`, apiKey: "key-of-the-app" });
    // A small model would talk on until it is cut off, which fails a case.
    const options = { temperature: 0, num_predict: 24, stop: ["."] };
    const limits = { temperature: 0, max_tokens: 24, stop: ["."] };

    const said = { France: "", Italy: "" };
    for await (const { message } of await ollama.chat({
      ...asking("What is the capital of France?"),
      options,
      stream: true,
    }))
      said.France += message.content;
    const stream = await openai.chat.completions.create({
      ...asking("What is the capital of Italy?"),
      ...limits,
      stream: true,
    });
    for await (const { choices } of stream) said.Italy += choices[0]?.delta.content ?? "";
    await openai.chat.completions.create({ ...asking("Say hello."), ...limits });
    expect(said).toEqual({
      France: expect.stringContaining("Paris"),
      Italy: expect.stringContaining("Rome"),
    });
    proxy.child.kill("SIGINT");
    expect((await proxy.done).code).toBe(0);
    expect(folder.read("traffic.jsonl")).not.toContain("key-of-the-app");

    const importing = ["import", "traffic.jsonl", "--out", FILE, "--json"];
    expect((await folder.run(importing)).json().cases).toBe(3);

    const curate = await startCurate(folder);
    const { page, problems } = await open(curate.url.href);
    for (const [country, capital] of [
      ["France", "Paris"],
      ["Italy", "Rome"],
    ]) {
      await page.locator(".row", { hasText: country }).click();
      await page.locator(".prompt", { hasText: country }).waitFor();
      expect(await page.textContent(".reply")).toBe(said[country].trim());
      await selectInAnswer(page, capital);
      for (const key of ["r", "y", "c", "Enter"]) await page.keyboard.press(key);
      await page.locator(".row", { hasText: country }).locator(".kept").waitFor();
    }
    await page.keyboard.press("d");
    await page.getByText("Every case is decided").waitFor();
    await page.click("#finish");
    expect([(await curate.done).code, problems]).toEqual([0, []]);

    const curated = folder.read(FILE);
    expect(
      parse(curated)
        .cases.flatMap(({ covers }) => covers)
        .sort(),
    ).toEqual(["Paris", "Rome"]);
    expect((await folder.run(importing)).json().cases).toBe(0);
    expect(folder.read(FILE)).toBe(curated);

    const compared = await folder.run([
      "compare",
      "full",
      "small",
      "--host",
      server.url,
      "--latency-ms",
      "600000",
      "--json",
    ]);
    const { jobs, candidate } = compared.json();
    const verdicts = jobs.map(({ verdict, compared: cases }) => [verdict, cases]);
    expect([compared.code, verdicts], JSON.stringify(jobs)).toEqual([0, [["swap", 2]]]);

    const again = await startCurate(folder, [candidate.record]);
    expect((await again.send("/show", { key: "" })).parts.case).toContain("Every case is decided");
    await page.goto(again.url.href);
    await page.locator(".row").first().click();
    await page.locator(".byline", { hasText: "small" }).waitFor();
  });
});
