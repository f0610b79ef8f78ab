import { clearScoreCache } from "../../scoring/cache.js";
import { cachePath } from "../../support/paths.js";
import { jsonOption } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

export const command = new Subcommand("cache")
  .summary("find or clear the cache of benchmark scores")
  .description("Finds or clears the cache of benchmark scores. SWAPGATE_CACHE moves it.")
  .examples("swapgate cache clear");

command
  .command("clear")
  .description("delete every cached score; downloaded models and data stay")
  .addOption(jsonOption())
  .examples("swapgate cache clear")
  .action(async () => {
    const cleared = await clearScoreCache();
    terminal.setJson({ cleared });
    terminal.say(`Cleared ${cleared}`);
  });

command
  .command("path")
  .description("print the cache's folder")
  .addOption(jsonOption())
  .examples("swapgate cache path")
  .action(() => {
    terminal.setJson({ path: cachePath() });
    terminal.say(cachePath());
  });
