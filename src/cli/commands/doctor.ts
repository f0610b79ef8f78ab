import { Command, Option } from "commander";
import { resolveModel } from "../../api/resolve.js";
import { withServedModel, withServers } from "../../api/servers.js";
import { type Config, readConfig } from "../../config/config.js";
import { openChecker } from "../../config/project.js";
import type { Subject } from "../../config/subject.js";
import { diagnose } from "../../doctor/diagnose.js";
import { examine } from "../../doctor/examine.js";
import { doctorReport, inventoryReport } from "../../doctor/view.js";
import { capabilitiesOf } from "../../models/capabilities.js";
import { parseAddress } from "../../models/http/address.js";
import { pullIfMissing, takeInventory } from "../../models/inventory.js";
import { ModelError } from "../../models/model.js";
import { InputError, SetupError } from "../../support/errors.js";
import { shellWord } from "../../support/text.js";
import { EXIT } from "../exit.js";
import {
  addGroup,
  choicesOf,
  example,
  jsonOption,
  modelOption,
  processOptions,
  type ServerFlags,
  type SettingFlags,
  serverOptions,
  settingOptions,
  startOption,
} from "../options.js";
import { present } from "../present.js";
import { terminal } from "../terminal.js";

const MODEL_TO_TRY = "llama3.2:3b";

interface DoctorFlags extends ServerFlags, SettingFlags {
  pull?: boolean;
  json?: boolean;
}

export const command = new Command("doctor")
  .summary("check that the server, the model and this machine are ready")
  .description(
    "Reaches the server, tries the model on three samples, and gives a remedy for each problem. With no model named, lists what is installed.",
  )
  .addHelpText("after", example("swapgate doctor", `swapgate doctor --model ${MODEL_TO_TRY} --start --pull`))
  .action(doctor);

addGroup(command, "Model", [
  modelOption(),
  ...serverOptions(),
  startOption(),
  new Option("--pull", "have Ollama fetch the model if it lacks it"),
  ...settingOptions().filter(({ long }) => long === "--context" || long === "--think"),
]);
addGroup(command, "Memory", processOptions());
addGroup(command, "Output", [jsonOption()]);

async function doctor(options: DoctorFlags): Promise<void> {
  const config = readConfig(options.config);
  const subject = resolveModel(choicesOf(options), config);
  const { target } = subject;
  if (options.pull && target.model === undefined)
    throw new InputError("--pull needs to know which model.", "Name it with --model.");
  await withServers([target], { ...terminal.control, start: options.start }, () =>
    target.model === undefined ? listModels(subject, options) : checkModel(subject, options, config),
  ).catch((error: unknown) => {
    const isAbsent = error instanceof ModelError && error.message.includes("ECONNREFUSED") && !options.start;
    if (!isAbsent) throw error;
    throw new SetupError(error.message, `${error.remedy} With --start, swapgate runs Ollama for you.`);
  });
}

async function listModels({ target }: Subject, options: DoctorFlags): Promise<void> {
  const inventory = await takeInventory(target, terminal.control);
  const first = inventory.models[0]?.name;
  const pull = first === undefined && capabilitiesOf(inventory).canPull;
  const next = nextCommand("doctor", first ?? (pull ? MODEL_TO_TRY : "NAME"), options);
  await present(inventoryReport(inventory, pull ? `${next} --pull` : next), options);
}

async function checkModel(subject: Subject, options: DoctorFlags, config: Config): Promise<void> {
  const plan = { ...subject, checker: await openChecker({}, config) };
  const { control } = terminal;
  if (options.pull) await pullIfMissing(subject.target, control);
  const examination = await withServedModel(subject.target, control, (model) =>
    examine(model, plan, control),
  );
  const diagnosis = diagnose(examination);
  await present(
    doctorReport(diagnosis, examination.header, nextCommand("run", diagnosis.model.name, options)),
    options,
  );
  process.exitCode = diagnosis.ready ? EXIT.done : EXIT.noVerdict;
}

/** Repeats the options without which the next command would not meet the same set-up. */
function nextCommand(name: string, model: string, options: DoctorFlags): string {
  const values = {
    "--model": model,
    "--host": options.host && parseAddress(options.host).base,
    "--backend": options.backend,
    "--api-key-env": options.apiKeyEnv,
    "--config": options.config,
    "--context": options.context?.toString(),
    "--think": options.think,
    "--threads": options.threads?.toString(),
    "--pid": options.pid?.toString(),
    "--container": options.container,
  };
  const words = Object.entries(values).flatMap(([flag, value]) => (value ? [flag, shellWord(value)] : []));
  return ["swapgate", name, ...words, ...(options.start ? ["--start"] : [])].join(" ");
}
