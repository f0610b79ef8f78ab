import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { MEBIBYTE } from "../../support/limits.js";

/** Only an administrator installs here. PATH may also hold a project's own folders, so it adds none. */
const SYSTEM_FOLDERS = [
  "/opt/homebrew/bin",
  "/usr/local/sbin",
  "/usr/local/bin",
  "/usr/sbin",
  "/usr/bin",
  "/sbin",
  "/bin",
  "/run/current-system/sw/bin",
];
const TIME_LIMIT_MS = 5000;

export function findSystemProgram(name: string): string | undefined {
  return SYSTEM_FOLDERS.map((folder) => join(folder, name)).find(existsSync);
}

/** What a program prints, or `undefined` if it did not finish. Many print their help as an error. */
export function outputOf(path: string, args: readonly string[]): string | undefined {
  const home = mkdtempSync(join(tmpdir(), "swapgate-help-"));
  try {
    const { stdout, stderr, error, signal } = spawnSync(path, args, {
      cwd: home,
      env: cleanEnvironment(home),
      stdio: ["ignore", "pipe", "pipe"],
      encoding: "utf8",
      timeout: TIME_LIMIT_MS,
      killSignal: "SIGKILL",
      maxBuffer: 16 * MEBIBYTE,
    });
    return error || signal
      ? undefined
      : stripVTControlCharacters(`${stdout}\n${stderr}`).replace(/.[\b]/g, "");
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function cleanEnvironment(home: string): NodeJS.ProcessEnv {
  return {
    PATH: SYSTEM_FOLDERS.join(delimiter),
    HOME: home,
    LC_ALL: "C",
    TERM: "dumb",
    COLUMNS: "200",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: tmpdir(),
    // Docker's help asks the daemon what it supports, so it is given a socket that does not exist.
    DOCKER_HOST: `unix://${join(home, "none.sock")}`,
    // Without a config kubectl turns to localhost, so it is given one that cannot be read: a folder.
    KUBECONFIG: home,
    // npm and Terraform otherwise ask their makers for a newer version.
    npm_config_update_notifier: "false",
    npm_config_offline: "true",
    CHECKPOINT_DISABLE: "1",
  };
}
