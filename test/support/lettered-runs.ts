import { forbidden, storedRun } from "./stored-runs.js";

const failing = (code) => ({
  status: "fail",
  failures: [code],
  findings: [{ code, severity: "fail", explanation: "Over the limit." }],
});
const unmeasured = { code: "memory_unmeasured", severity: "warn", explanation: "Not found." };

/** A letter for each case: a capital is critical, and `-` was not run. */
const OUTCOMES = {
  p: () => ({}),
  f: () => forbidden("no"),
  t: () => failing("timeout"),
  m: () => failing("memory"),
  e: () => ({ status: "error", error: "The server went away.", finish_reason: null, elapsed_ms: null }),
  u: () => ({ status: "warn", warnings: [unmeasured.code], findings: [unmeasured] }),
  c: () => ({ status: "warn", findings: [{ ...unmeasured, code: "time_unmeasured" }], concurrency: 2 }),
  // Drifted and passing, drifted and failing, and failing on the second attempt only.
  d: () => ({ prompt_hash: "reworded" }),
  x: () => ({ prompt_hash: "reworded", ...forbidden("no") }),
  k: (attempt) => (attempt === 2 ? forbidden("no") : {}),
};

/** A word for each job: the first is `job1`. */
export function runOf(name, words, { ms = 500, repeat = 1, ...header } = {}) {
  const answers = words.split(" ").flatMap((word, index) =>
    [...word].flatMap((letter, place) =>
      Array.from({ length: letter === "-" ? 0 : repeat }, (_, pass) => ({
        id: `${index + 1}.${place + 1}`,
        job: `job${index + 1}`,
        attempt: pass + 1,
        case: { critical: letter < "a" },
        elapsed_ms: [ms].flat()[place] ?? ms,
        ...OUTCOMES[letter.toLowerCase()](pass + 1),
      })),
    ),
  );
  return storedRun(name, answers, { repeat, ...header });
}
