import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { InputError, SetupError } from "../../../support/errors.js";
import { packagePath } from "../../../support/paths.js";

export interface HarnessRun {
  python: string;
  /** What the harness calls the model in its results. */
  modelName: string | undefined;
  /** The user's arguments for the harness. */
  args: readonly string[];
  /** For the swapgate process that the adapter starts. */
  flags: readonly string[];
  signal?: AbortSignal;
}

/** The folder to put on PYTHONPATH. */
export const ADAPTER_PATH = packagePath("python");

const PROBE = "import importlib.util as u, sys; sys.exit(0 if u.find_spec('lm_eval') else 1)";

/** Runs the user's lm-evaluation-harness in this terminal, on the adapter. Resolves to its exit code. */
export async function launchHarness({ python, modelName, args, flags, signal }: HarnessRun): Promise<number> {
  if (args.some((arg) => /^(--model|-M)(=|$)/.test(arg))) {
    throw new InputError("--model stands after --, where it goes to lm-eval.", "Put it before --.");
  }
  requireHarness(python);
  // The harness splits its model arguments at these. The true name is among the flags, which win.
  const label = modelName ? ["--model_args", `model=${modelName.replace(/[,=]/g, "_")}`] : [];
  const model = ["ls", "validate"].includes(args[0] ?? "") ? [] : ["--model", "swapgate", ...label];
  const child = spawn(python, ["-m", "swapgate_lm_eval", ...args, ...model], {
    stdio: "inherit",
    env: {
      ...process.env,
      PYTHONPATH: [ADAPTER_PATH, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
      SWAPGATE_LM_EVAL: JSON.stringify([process.execPath, ...flags]),
    },
  });
  const stop = (): boolean => child.kill("SIGINT");
  signal?.addEventListener("abort", stop);
  const [code, killedBy] = await once(child, "exit").finally(() =>
    signal?.removeEventListener("abort", stop),
  );
  signal?.throwIfAborted();
  if (typeof code === "number") return code;
  throw new SetupError(`lm-eval was ended by ${killedBy}.`, "Check the machine's free memory.");
}

function requireHarness(python: string): void {
  const { error, status } = spawnSync(python, ["-c", PROBE], { stdio: "ignore" });
  if (status === 0) return;
  throw new SetupError(
    error
      ? `Cannot run ${python}, which this command alone needs.`
      : `lm-evaluation-harness is not installed for ${python}.`,
    `Install it with "${python} -m pip install lm-eval", or name the Python that has it with --python.`,
  );
}
