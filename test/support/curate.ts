import { onTestFinished } from "vitest";
import { until } from "./real-servers.js";

/** The real command, with the requests that its page sends. */
export async function startCurate(folder, args = []) {
  const started = folder.start(["curate", ...args]);
  onTestFinished(() => started.child.kill("SIGKILL"));
  await until(() => started.output.stdout.includes("\n") || started.child.exitCode !== null);
  if (started.child.exitCode !== null) throw new Error(started.output.stderr);
  const url = new URL(started.output.stdout.trim());
  const state = { screen: {} };

  async function send(path, more = {}) {
    const { key, turn, version } = state.screen;
    const body = JSON.stringify({ key, turn, version, ...more });
    const response = await fetch(url.origin + path + url.search, {
      method: "POST",
      headers: { origin: url.origin },
      body,
    });
    if (!response.ok) throw new Error(await response.text());
    state.screen = await response.json();
    return state.screen;
  }
  const answers = () => [...state.screen.parts.case.matchAll(/data-answer="(\w+)"/g)].map(([, key]) => key);
  await send("/show");
  return { ...started, url, send, answers, decide: (decision) => send("/decide", { decision }) };
}

/** Selects text in the first answer, as a drag of the mouse does. */
export function selectInAnswer(page, text) {
  return page.evaluate((wanted) => {
    const node = document.querySelector(".reply").firstChild;
    const start = node.data.indexOf(wanted);
    getSelection().setBaseAndExtent(node, start, node, start + wanted.length);
  }, text);
}
