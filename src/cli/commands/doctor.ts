import { Option } from "commander";
import { resolveModel } from "../../api/resolve.js";
import { withServedModel, withServers } from "../../api/servers.js";
import { type Config, readConfig } from "../../config/config.js";
import { openChecker } from "../../config/project.js";
import type { Subject } from "../../config/subject.js";
import { diagnose } from "../../doctor/diagnose.js";
import { examine } from "../../doctor/examine.js";
import { doctorReport, inventoryReport } from "../../doctor/view.js";
import { capabilitiesOf } from "../../models/capabilities.js";
import { pullIfMissing, takeInventory } from "../../models/inventory.js";
import { ModelError } from "../../models/model.js";
import { InputError, SetupError } from "../../support/errors.js";
import { CARRIED, carried, commandLine, SOME_MODEL } from "../command-line.js";
import { EXIT } from "../exit.js";
import {
  choicesOf,
  jsonOption,
  modelOption,
  processOptions,
  type ServerFlags,
  type SettingFlags,
  serverOptions,
  settingOptions,
} from "../options.js";
import { present } from "../present.js";
import { Subcommand } from "../subcommand.js";
import { terminal } from "../terminal.js";

const MODEL_TO_TRY = "llama3.2:3b";

interface DoctorFlags extends ServerFlags, SettingFlags {
  pull?: boolean;
  json?: boolean;
}

export const command = new Subcommand("doctor")
  .summary("check that the server, the model and this machine are ready")
  .description(
    "Reaches the server, tries the model on three samples, and gives a remedy for each problem. With no model named, lists what is installed.",
  )
  .examples("swapgate doctor", `swapgate doctor --model ${MODEL_TO_TRY} --start --pull`)
  .action(doctor);

command.group("Model", [
  modelOption(),
  ...serverOptions(),
  new Option("--pull", "have Ollama fetch the model if it lacks it"),
  ...settingOptions().filter(({ long }) => long === "--context" || long === "--think"),
]);
command.group("Memory", processOptions());
command.group("Output", [jsonOption()]);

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
  const model = first ?? (pull ? MODEL_TO_TRY : SOME_MODEL);
  const next = commandLine("doctor", [], { ...setUpOf(model, options), pull });
  terminal.setNext(next);
  await present(inventoryReport(inventory, next), options);
}

async function checkModel(subject: Subject, options: DoctorFlags, config: Config): Promise<void> {
  const plan = { ...subject, checker: await openChecker({}, config) };
  const { control } = terminal;
  if (options.pull) await pullIfMissing(subject.target, control);
  const examination = await withServedModel(subject.target, control, (model) =>
    examine(model, plan, control),
  );
  const diagnosis = diagnose(examination);
  const next = commandLine(diagnosis.ready ? "run" : "doctor", [], setUpOf(diagnosis.model.name, options));
  terminal.setNext(next, diagnosis.ready ? undefined : "Mend the problems above, and check again.");
  await present(doctorReport(diagnosis, examination.header, next), options);
  process.exitCode = diagnosis.ready ? EXIT.done : EXIT.noVerdict;
}

function setUpOf(model: string, options: DoctorFlags): object {
  return { model: options.model ?? model, ...carried(options, CARRIED.server, CARRIED.settings) };
}
