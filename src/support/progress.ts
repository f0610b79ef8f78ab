/** What long work tells its caller. Only the command line turns these into output. */
export type Progress =
  | { type: "status"; text: string }
  | { type: "warning"; text: string }
  | { type: "advance"; label: string; done: number; total: number; unit?: "bytes" };

/** How a caller follows and interrupts long work. */
export interface Control {
  signal?: AbortSignal;
  onProgress?: (event: Progress) => void;
}
