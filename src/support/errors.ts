/** A failure that the user can mend. It is shown as its cause and its remedy, without a stack trace. */
export abstract class SwapgateError extends Error {
  readonly remedy: string | undefined;

  constructor(message: string, remedy?: string) {
    super(message);
    this.name = new.target.name;
    this.remedy = remedy;
  }
}

/** Bad usage or input, found before anything was measured. */
export class InputError extends SwapgateError {}

/** A fault of the server, the machine or the network. It is never the model's failure. */
export class SetupError extends SwapgateError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message of what `work` throws, if it does. */
export function failureOf(work: () => unknown): string | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
