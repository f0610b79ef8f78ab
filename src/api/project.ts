import type { Config } from "../config/config.js";
import { openProject, type Project, type SuiteChoices } from "../config/project.js";
import type { Control } from "../support/progress.js";

const WARNINGS_SHOWN = 5;

/** Opens the cases and their checker, and passes on the first few of their warnings. */
export async function loadProject(
  choices: SuiteChoices,
  config: Config,
  { onProgress }: Control,
): Promise<Project> {
  const project = await openProject(choices, config);
  const { warnings } = project.suite;
  const hidden = warnings.length - WARNINGS_SHOWN;
  const rest = hidden > 0 ? [`${hidden} more; swapgate validate lists them.`] : [];
  for (const text of [...warnings.slice(0, WARNINGS_SHOWN), ...rest]) onProgress?.({ type: "warning", text });
  return project;
}
