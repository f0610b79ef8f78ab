import { linux } from "./linux.js";
import { macos } from "./macos.js";
import type { System } from "./system.js";

const SYSTEMS: Partial<Record<NodeJS.Platform, System>> = { linux, darwin: macos };

/** Undefined where processes cannot be read. */
export function thisSystem(): System | undefined {
  return SYSTEMS[process.platform];
}
