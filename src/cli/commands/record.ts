import { once } from "node:events";
import { startProxy } from "../../capture/record/proxy.js";
import { Recording } from "../../capture/record/recording.js";
import { readConfig } from "../../config/config.js";
import { hostInEnvironment } from "../../config/subject.js";
import { DEFAULT_HOST, parseAddress } from "../../models/http/address.js";
import { countOf } from "../../support/text.js";
import { commandLine } from "../command-line.js";
import { portOption } from "../local-page.js";
import { type ConfigOption, configOption, hostOption, jsonOption } from "../options.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

interface RecordFlags extends ConfigOption {
  out: string;
  host?: string;
  port?: number;
}

/** The port is the same at each start, so that the app's setting stays right. */
const DEFAULT_PORT = 11435;

export const command = new Subcommand("record")
  .summary("record what your app asks its model, to import as cases")
  .description(
    "Runs a proxy on this machine until Ctrl-C. Point your app at it: requests and answers pass unchanged, and each exchange is added to a file that only you can read. No header is stored.",
  )
  .requiredOption("--out <file>", "the recording; an existing one is continued")
  .addOption(hostOption())
  .addOption(portOption(`the proxy's port; 0 takes any free one (default: ${DEFAULT_PORT})`))
  .addOption(configOption())
  .addOption(jsonOption())
  .examples("swapgate record --out traffic.jsonl")
  .action(run);

async function run({ out, host, port = DEFAULT_PORT, config }: RecordFlags): Promise<void> {
  const server = parseAddress(host ?? hostInEnvironment() ?? readConfig(config).host ?? DEFAULT_HOST);
  const recording = new Recording(out, (text) => terminal.warn(text));
  const proxy = await startProxy(server, port, recording);
  terminal.note(`Point your app at this address in place of ${server.base}. Ctrl-C stops.`);
  terminal.sayAddress(proxy.url);
  if (!terminal.signal.aborted) await once(terminal.signal, "abort");
  await proxy.close();

  const { written: exchanges, lost } = recording;
  if (lost > 0) terminal.warn(`${countOf(lost, "exchange")} could not be recorded.`);
  terminal.setJson({ exchanges, lost, out });
  terminal.say(`Recorded ${countOf(exchanges, "exchange")} in ${out}.`);
  if (exchanges > 0) terminal.setNext(commandLine("import", [out], { config }), "Make cases from them.");
}
