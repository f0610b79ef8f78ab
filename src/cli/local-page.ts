import { once } from "node:events";
import { Option } from "commander";
import { z } from "zod";
import type { LocalPage } from "../local-page/server.js";
import { numberIn } from "./parsers.js";
import { terminal } from "./terminal.js";

export function portOption(description = "the port (default: any free one)"): Option {
  return new Option("--port <n>", description).argParser(numberIn(z.int().min(0).max(65_535)));
}

/** Prints the address, and serves the page until the user finishes there, or until Ctrl-C. `kept` names what is saved: `vote`. */
export async function hostPage<Outcome>(page: LocalPage<Outcome>, kept: string): Promise<Outcome> {
  try {
    terminal.signal.throwIfAborted();
    terminal.note(`Open this address in a browser. Ctrl-C stops, and keeps every ${kept}.`);
    terminal.sayAddress(page.url);
    const interrupted = once(terminal.signal, "abort").then(() => Promise.reject(terminal.signal.reason));
    return await Promise.race([page.finished, interrupted]);
  } finally {
    page.close();
  }
}
