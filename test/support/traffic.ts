import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { importCases } from "../../dist/capture/import.js";
import { project } from "./cli.js";

export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });

/** A line of an OpenAI-style log. */
export const logged = (prompt, answer = "Fine.", { system = "", ...rest } = {}) => ({
  request: {
    model: "m",
    messages: [...(system ? [{ role: "system", content: system }] : []), user(prompt)],
    ...rest,
  },
  response: { choices: [{ message: typeof answer === "string" ? assistant(answer) : answer }] },
});

/** Imports the first of these files in a scratch folder, without starting the command. */
export async function imported(files, options = {}, inputs = Object.keys(files).slice(0, 1)) {
  const here = project(files);
  const again = async (more = {}) => {
    const summary = await importCases(inputs.map(here.path), {
      out: here.path("out.yaml"),
      ...options,
      ...more,
    });
    return { ...summary, written: summary.files.length > 0 ? parse(here.read("out.yaml")).cases : [] };
  };
  return { ...(await again()), here, again };
}

export const reasons = (counts) => Object.fromEntries(counts.map(({ reason, count }) => [reason, count]));

/** The answer to each last message in a log of OpenAI-style exchanges. */
export function loggedAnswers(path) {
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  return new Map(
    lines
      .map((line) => JSON.parse(line))
      .map(({ request, response }) => [request.messages.at(-1).content, response.choices[0].message.content]),
  );
}
