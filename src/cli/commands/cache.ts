import { Command } from "commander";
import { clearScoreCache } from "../../scoring/cache.js";
import { cachePath } from "../../support/paths.js";
import { example, jsonOption } from "../options.js";
import { terminal } from "../terminal.js";

export const command = new Command("cache")
  .summary("find or clear the cache of benchmark scores")
  .description("Finds or clears the cache of benchmark scores. SWAPGATE_CACHE moves it.")
  .addHelpText("after", example("swapgate cache clear"));

command
  .command("clear")
  .description("delete every cached score; downloaded models and data stay")
  .addOption(jsonOption())
  .addHelpText("after", example("swapgate cache clear"))
  .action(async () => {
    const cleared = await clearScoreCache();
    terminal.setJson({ cleared });
    terminal.say(`Cleared ${cleared}`);
  });

command
  .command("path")
  .description("print the cache's folder")
  .addOption(jsonOption())
  .addHelpText("after", example("swapgate cache path"))
  .action(() => {
    terminal.setJson({ path: cachePath() });
    terminal.say(cachePath());
  });
