import { InputError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";
import { suggest } from "../support/suggest.js";
import { arc } from "./built-in/arc.js";
import { gsm8k } from "./built-in/gsm8k.js";
import { hellaswag } from "./built-in/hellaswag.js";
import { mmlu } from "./built-in/mmlu.js";
import { wikitext } from "./built-in/wikitext.js";
import { winogrande } from "./built-in/winogrande.js";
import type { Task } from "./task.js";

const BUILT_IN = [mmlu, hellaswag, arc("Easy"), arc("Challenge"), winogrande, gsm8k, wikitext];
const EXAMPLE = "custom_qa";

export const TASK_NAMES = [...BUILT_IN.map((task) => task.name), EXAMPLE];

/** A built-in task by its name, or the user's own by the path of its YAML file. */
export async function findTask(name: string): Promise<Task> {
  const builtIn = BUILT_IN.find((task) => task.name === name);
  if (builtIn) return builtIn;
  if (name === EXAMPLE || /\.ya?ml$/i.test(name)) {
    const { readTaskFile } = await import("./custom/task-file.js");
    return readTaskFile(name === EXAMPLE ? packagePath("suites", "tasks", `${EXAMPLE}.yaml`) : name);
  }
  throw new InputError(
    `"${name}" is neither a built-in task nor a .yaml file.`,
    `${suggest(name, TASK_NAMES)} For any other task of ` +
      `lm-evaluation-harness, use: swapgate lm-eval --model NAME -- --tasks ${name}`,
  );
}
