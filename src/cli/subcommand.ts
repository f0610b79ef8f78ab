import { Command, type Option } from "commander";

/** A command of swapgate, with the parts that each one's help has. */
export class Subcommand extends Command {
  override createCommand(name?: string): Subcommand {
    return new Subcommand(name);
  }

  examples(...lines: string[]): this {
    const text = lines.map((line) => `  ${line}`).join("\n");
    return this.addHelpText("after", `\nExample${lines.length > 1 ? "s" : ""}:\n${text}`);
  }

  /** Adds options under a heading of the help. */
  group(heading: string, options: readonly Option[]): this {
    for (const option of options) this.addOption(option.helpGroup(`${heading}:`));
    return this;
  }

  /** Those of `options` that the user typed, and did not get from a default or a record. */
  typed(options: readonly Option[] = this.options): Option[] {
    return options.filter((option) => this.getOptionValueSource(option.attributeName()) === "cli");
  }
}
