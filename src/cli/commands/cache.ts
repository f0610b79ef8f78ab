import { Command } from "commander";
import { clearScoreCache } from "../../scoring/cache.js";
import { cachePath } from "../../support/paths.js";
import { example } from "../options.js";
import { terminal } from "../terminal.js";

export const command = new Command("cache")
  .summary("find or clear the cache of benchmark scores")
  .description("Finds or clears the cache of benchmark scores. SWAPGATE_CACHE moves it.")
  .addHelpText("after", example("swapgate cache clear"));

command
  .command("clear")
  .description("delete every cached score; downloaded models and data stay")
  .addHelpText("after", example("swapgate cache clear"))
  .action(async () => terminal.say(`Cleared ${await clearScoreCache()}`));

command
  .command("path")
  .description("print the cache's folder")
  .addHelpText("after", example("swapgate cache path"))
  .action(() => terminal.say(cachePath()));
