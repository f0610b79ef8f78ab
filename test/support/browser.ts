import { chromium } from "playwright-core";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { findProgram } from "./needs.js";

const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
];

export const PHONE = { viewport: { width: 360, height: 740 } };

/** One Chromium for a suite. Each page notes what it requested, and any error, dialog or policy breach. */
export function useBrowser() {
  const state = {};
  beforeAll(async () => {
    state.browser = await chromium.launch({ executablePath: findProgram("chromium"), args: QUIET });
  }, 60_000);
  afterAll(() => state.browser?.close(), 60_000);

  return async function open(url, options = {}) {
    const page = await state.browser.newPage(options);
    onTestFinished(() => page.close());
    const seen = { requests: [], problems: [] };
    page.on("request", (request) => seen.requests.push(request.url()));
    page.on("pageerror", (error) => seen.problems.push(error.message));
    page.on("console", (message) => seen.problems.push(message.text()));
    page.on("dialog", (dialog) => {
      seen.problems.push(`dialog: ${dialog.message()}`);
      dialog.dismiss();
    });
    await page.goto(url);
    return { page, ...seen };
  };
}

export function overflowsSideways(page) {
  return page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
}
