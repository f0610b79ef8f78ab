import { existsSync, statSync } from "node:fs";
import type { Command } from "commander";
import { readTuning } from "../cases/tuning.js";
import type { Config } from "../config/config.js";
import type { Project } from "../config/project.js";
import type { Subject } from "../config/subject.js";
import { type Contender, canSwitch, isSameSetup, setupOf } from "../evals/gate/compare/contender.js";
import { machineOf } from "../evals/gate/compare/differences.js";
import type { GateRecord } from "../evals/gate/record.js";
import type { GatePlan } from "../evals/gate/run.js";
import { describeHardware } from "../machine/hardware.js";
import { connect, isEmbedded } from "../models/connect.js";
import { parseAddress } from "../models/http/address.js";
import { defined } from "../support/collections.js";
import { SwapgateError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { type ServerOptions, type SettingOptions, subjectOf } from "./options.js";
import { invocationOf } from "./resume.js";
import type { SuiteOptions } from "./suite.js";
import { terminal } from "./terminal.js";

export interface ModelOptions extends ServerOptions, SettingOptions, SuiteOptions {
  repeat: number;
}

/** A name that ends like a record is taken for one, so that a mistyped path is not looked up as a model. */
export function isRecordPath(operand: string): boolean {
  if (/\.gguf$/i.test(operand)) return false;
  return /\.(jsonl?|ndjson)$/i.test(operand) || (existsSync(operand) && statSync(operand).isFile());
}

/** The models that one comparison has opened. */
export class Models {
  readonly contenders: Contender[] = [];
  readonly #command: Command;
  readonly #options: ModelOptions;
  readonly #config: Config;
  readonly #project: Project;

  constructor(command: Command, options: ModelOptions, config: Config, project: Project) {
    this.#command = command;
    this.#options = options;
    this.#config = config;
    this.#project = project;
  }

  subjectOf(name: string): Subject {
    return subjectOf({ ...this.#options, model: name }, this.#config);
  }

  async open(name: string, jobs: readonly string[], tuningFile?: string): Promise<Contender> {
    const tuning = tuningFile === undefined ? undefined : readTuning(tuningFile, this.#project.suite.cases);
    const typed = { ...invocationOf(this.#command, undefined)?.options, tuning: tuningFile };
    const contender = await this.#connect(name, jobs, { tuning }, typed);
    this.contenders.push(contender);
    return contender;
  }

  /** The model of an incumbent's record, if it can be measured as it was then. Its host is never the record's word. */
  async reach({ header }: GateRecord, jobs: readonly string[], rival?: Contender): Promise<Contender | null> {
    // Measuring one model twice would hide the very slowdown that a nightly check is for.
    if (rival && isSameSetup(header, setupOf(rival))) return null;
    const asThen = { settings: header.chosen_settings, tuning: header.tuning ?? undefined };
    const contender = await this.#connect(header.model.name, jobs, asThen, header.invocation?.options).catch(
      (error: unknown) => {
        if (!(error instanceof SwapgateError)) throw error;
      },
    );
    if (!contender) return null;
    const now = { ...setupOf(contender), hardware: await describeHardware() };
    if (
      isSameSetup(header, now) &&
      machineOf(header) === machineOf(now) &&
      (!rival || canSwitch(contender, rival))
    ) {
      this.contenders.push(contender);
      return contender;
    }
    await contender.model.close();
    return null;
  }

  async close(): Promise<void> {
    for (const { model } of this.contenders) await model.close();
  }

  /** `typed` holds the options with which `swapgate run` would make the same record. */
  async #connect(
    name: string,
    jobs: readonly string[],
    changes: Partial<GatePlan>,
    typed: JsonObject | undefined,
  ): Promise<Contender> {
    const { target, ...subject } = this.subjectOf(name);
    const { suite, checker } = this.#project;
    const { repeat, cases: paths, maxMemory, flagTables, threads } = this.#options;
    const cases = suite.cases.filter(({ job }) => jobs.includes(job));
    const host = isEmbedded(target) ? undefined : target.host && parseAddress(target.host).base;
    const where = { model: name, host, threads };
    const only = cases.length < suite.cases.length ? jobs : undefined;
    const what = { cases: paths, maxMemory, flagTables, only, repeat };
    const options = defined({ ...typed, ...where, ...what });
    return {
      model: await connect(target, terminal.control),
      plan: { ...subject, cases, checker, rules: this.#config, repeat, ...changes },
      requested: target.model,
      threads: target.threads,
      invocation: { operands: [], options },
    };
  }
}
