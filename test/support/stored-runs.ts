import { DEFAULT_SETTINGS } from "../../src/models/settings.js";
import { groupBy } from "../../src/support/collections.js";

/** Text that would act, in one format or another, if it were not escaped. */
export const HOSTILE = [
  '</div></script><script>alert(1)</script><img src="planted.png" onerror="alert(2)">',
  "\"><svg onload=alert(3)> ' $& $` {{x}} <!-- ]]> &lt; </title></style>",
  "=1+1\nsecond line",
  "[link](javascript:alert(4)) ![image](planted.png) | `tick` ``` **bold**\n# heading",
  "\x1b[2J\x1b]0;title\x07\x9b31m\r\0\u202egnp.exe",
];

/** The lines of a finished `run` record. Each answer overrides parts of a passing result; `case` of its case. */
export function storedRun(name, answers, header = {}) {
  const results = answers.map(resultOf);
  const jobs = [...groupBy(results, ({ job }) => job)].map(([job, members]) => ({
    job,
    cases: new Set(members.map(({ id }) => id)).size,
    min_pass_rate: 0.8,
  }));
  const first = {
    type: "run",
    format: 1,
    command: "run",
    swapgate: "0.1.0",
    started_at: "2026-01-05T09:00:00.000Z",
    model: { name, served: name, digest: null, quantization: "Q4_0", template_hash: null },
    server: { kind: "ollama", version: "0.24.0", host: null },
    settings: DEFAULT_SETTINGS,
    hardware: { id: "desk", os: "linux", arch: "x64", cpu: null, cores: 4, memory_mb: 16_384, gpus: [] },
    chosen_settings: {},
    tuning: null,
    repeat: 1,
    jobs,
    cases_hash: "cases",
    load_ms: 900,
    prompt_cache: "reloaded",
    gpu_share: 0,
    server_reported_mb: null,
    ...header,
  };
  return [first, ...results, { type: "summary" }];
}

/** The parts of a result that failed for holding `quote`. */
export function forbidden(quote) {
  const code = `forbidden:${quote}`;
  const findings = [{ code, severity: "fail", explanation: `It holds ${quote}.`, quote }];
  return { status: "fail", failures: [code], findings };
}

function resultOf({ id, job = "general", case: testCase, ...parts }) {
  return {
    type: "result",
    id,
    attempt: 1,
    job,
    status: "pass",
    failures: [],
    warnings: [],
    error: null,
    findings: [],
    output: "An answer.",
    reasoning: "",
    tool_calls: [],
    finish_reason: "stop",
    prompt_tokens: 20,
    output_tokens: 10,
    max_tokens: 1024,
    max_tokens_chosen: false,
    elapsed_ms: 500,
    ttft_ms: 100,
    first_answer_ms: 100,
    tokens_per_second: 25,
    peak_memory_mb: 2048,
    memory_note: null,
    min_free_memory_mb: null,
    gpu_memory_mb: null,
    paging: null,
    gpu_share: 0,
    retried: false,
    case: {
      id,
      job,
      critical: true,
      prompt: `Question ${id}`,
      must_include: ["answer"],
      limit_ms: 2000,
      ...testCase,
    },
    prompt_hash: "prompt",
    checks_hash: "checks",
    ...parts,
  };
}

/** A run with hostile text wherever a model, a server or a case file can put some. */
export function hostileRun(name) {
  const answers = HOSTILE.map((text) => ({
    id: text,
    job: text,
    output: text,
    reasoning: text,
    case: { prompt: text, max_memory: "4G" },
    ...forbidden(text),
  }));
  return storedRun(name, answers);
}
