import { z } from "zod";
import { SetupError } from "../../support/errors.js";
import { numberedLines } from "../../support/lines.js";
import type { Control } from "../../support/progress.js";
import type { HttpClient } from "../http/client.js";
import { ModelError } from "../model.js";

const pullLineSchema = z.object({
  status: z.string(),
  total: z.number().optional(),
  completed: z.number().default(0),
});

/** Has the server fetch a model from its registry. Ollama keeps what an interrupted pull had got. */
export async function pullOllama(
  client: HttpClient,
  model: string,
  { signal, onProgress }: Control,
): Promise<void> {
  let status = "";
  try {
    for await (const { text } of numberedLines(
      client.stream("/api/pull", { body: { model, stream: true }, signal }),
    )) {
      const line = client.parse(text, pullLineSchema);
      const { total, completed: done } = line;
      if (line.status !== status) onProgress?.({ type: "status", text: `${model}: ${line.status}` });
      if (total) onProgress?.({ type: "advance", label: line.status, done, total, unit: "bytes" });
      status = line.status;
    }
    if (status !== "success") throw client.endedEarly();
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    throw new SetupError(
      `Cannot pull ${model}. ${error.message}`,
      "Check the name and its tag, and that the server can reach its registry. Pulling again resumes.",
    );
  }
}
