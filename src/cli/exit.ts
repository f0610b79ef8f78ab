export const EXIT = { done: 0, notCleared: 1, badInput: 2, noVerdict: 3, interrupted: 130 } as const;

export const VERDICT_EXITS = { swap: EXIT.done, keep: EXIT.notCleared, undecided: EXIT.noVerdict } as const;

export const CLEARANCE_EXITS = {
  usable: EXIT.done,
  blocked: EXIT.notCleared,
  undecided: EXIT.noVerdict,
} as const;
