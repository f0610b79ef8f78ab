import { createHash } from "node:crypto";
import { recorded } from "./dialects.js";
import { standInServer } from "./server.js";

const [listed] = recorded("ollama").tags.models;

/** A stand-in Ollama. Each model is `{ megabytes, fails, delayMs }`, and answers "no" to the prompts in `fails`. */
export async function shelfOf(shelf) {
  const asked = [];
  const tags = () => ({
    models: Object.entries(shelf).map(([name, { megabytes }]) => ({
      ...listed,
      name: `${name}:latest`,
      digest: createHash("sha256").update(name).digest("hex"),
      size: megabytes * 2 ** 20,
    })),
  });
  const server = await standInServer({
    models: Object.keys(shelf),
    routes: { "/api/tags": tags },
    reply: (request) => {
      const model = request.model.replace(":latest", "");
      const { fails = [], delayMs, fault } = shelf[model];
      asked.push({ model, prompt: request.prompt, loaded: server.loaded.size });
      return fault?.(asked.length) ?? { text: fails.includes(request.prompt) ? "no" : "yes", delayMs };
    },
  });
  return { server, asked };
}

/** `count` cases whose ids and prompts are the job's name and a number. The last `critical` are critical. */
export function casesOf(job, count, critical = 0) {
  return Array.from({ length: count }, (_, n) => ({
    id: `${job}${n}`,
    job,
    prompt: `${job}${n}`,
    critical: n >= count - critical,
    must_include: ["yes"],
  }));
}
