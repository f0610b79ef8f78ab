import type { Case } from "../../../cases/case.js";
import { promptHash } from "../../../cases/hashes.js";
import type { JobRules } from "../../../cases/job-rules.js";
import type { Checker } from "../../../checks/checker.js";
import { type CaseResult, rejudge } from "../../../runner/result.js";
import { groupBy } from "../../../support/collections.js";
import { VERSION } from "../../../support/version.js";
import { describeCases, type GateRecord, type PlannedJob } from "../record.js";

/** Two runs, judged by the same checks and the same plan of jobs. */
export interface Match {
  baseline: GateRecord;
  candidate: GateRecord;
  /** Their checks had changed, so their stored answers were judged again. */
  rescored: string[];
  /** A record has another prompt for these than today's suite. */
  reworded: string[];
  /** In a record, but no longer in the suite. */
  retired: string[];
  /** How many attempts at a case both runs made. */
  repeat: number;
}

export interface MatchOptions {
  checker: Checker;
  /** Today's cases. Without them, the checks of the newer record hold. */
  suite?: { cases: readonly Case[]; rules: JobRules };
  /** Leaves out every other job. */
  jobs?: readonly string[];
}

type Version = Pick<CaseResult, "id" | "case" | "prompt_hash" | "checks_hash">;

const keyOf = ({ id, prompt_hash }: Version): string => `${prompt_hash}:${id}`;
const idsOf = (results: readonly Version[]): string[] => [...new Set(results.map(({ id }) => id))];

export async function matchRuns(
  baseline: GateRecord,
  candidate: GateRecord,
  options: MatchOptions,
): Promise<Match> {
  const { checker, suite } = options;
  const oldestFirst = [baseline, candidate].sort((a, b) => checkedAt(a) - checkedAt(b));
  const recorded = oldestFirst.flatMap(({ results }) => results);
  const today = suite?.cases.map((testCase) => versionOf(testCase, checker));
  const current = today && new Set(today.map(keyOf));
  const latest = new Map((today ?? recorded).map((version) => [version.id, version.case]));
  const newestChecks = new Map([...recorded, ...(today ?? [])].map((version) => [keyOf(version), version]));
  const outdated = recorded.filter((each) => each.checks_hash !== newestChecks.get(keyOf(each))?.checks_hash);
  const toRejudge = new Set(outdated.map(keyOf));

  const plan = suite
    ? describeCases({ ...suite, suite: suite.cases, checker }).jobs
    : jointPlan(oldestFirst, latest).map((planned) => atLeastAsStrict(planned, candidate));
  const jobs = plan.filter(({ job }) => options.jobs?.includes(job) ?? true);
  const wanted = new Set(jobs.map(({ job }) => job));
  const isWanted = ({ id }: Version): boolean => wanted.has(latest.get(id)?.job ?? "");

  const versions = new Set(oldestFirst.map(({ header }) => (header.rescored_at ? VERSION : header.swapgate)));
  const changed: Version[] = [];

  function isStale({ header }: GateRecord, stored: CaseResult): boolean {
    if (toRejudge.has(keyOf(stored))) return true;
    // Neither the flags that exist nor swapgate's own checks are part of a case's hash.
    const isCommand = stored.case.kind === "command";
    if (suite) return isCommand || header.swapgate !== VERSION;
    // Without the suite, the flag tables and the user's own checks may not be at hand.
    return versions.size > 1 && !isCommand && stored.case.checks === undefined;
  }

  async function underSameChecks(record: GateRecord): Promise<GateRecord> {
    const results: CaseResult[] = [];
    for (const stored of record.results.filter(isWanted)) {
      const checks = newestChecks.get(keyOf(stored))?.case ?? stored.case;
      const result = isStale(record, stored) ? await rejudge(stored, checks, checker) : stored;
      if (result.status !== stored.status) changed.push(stored);
      results.push({ ...result, job: latest.get(stored.id)?.job ?? result.job });
    }
    return { ...record, header: { ...record.header, jobs }, results };
  }

  return {
    baseline: await underSameChecks(baseline),
    candidate: await underSameChecks(candidate),
    rescored: idsOf([...outdated.filter(isWanted), ...changed]),
    reworded: idsOf(recorded.filter((each) => current && latest.has(each.id) && !current.has(keyOf(each)))),
    retired: idsOf(
      recorded.filter(({ id, job }) => !latest.has(id) && (options.jobs?.includes(job) ?? true)),
    ),
    repeat: Math.min(baseline.header.repeat, candidate.header.repeat),
  };
}

function checkedAt({ header }: GateRecord): number {
  return Date.parse(header.rescored_at ?? header.started_at);
}

function versionOf(testCase: Case, checker: Checker): Version {
  return {
    id: testCase.id,
    case: testCase,
    prompt_hash: promptHash(testCase),
    checks_hash: checker.hashOf(testCase),
  };
}

/** The cases that either record has, or that its suite had and it lacks. The newer one's pass rates hold. */
function jointPlan(oldestFirst: GateRecord[], latest: Map<string, Case>): PlannedJob[] {
  const known = groupBy(latest.values(), ({ job }) => job);
  const plans = oldestFirst.flatMap(({ header, results }) => {
    const ran = groupBy(results, ({ job }) => job);
    return header.jobs.map((planned) => {
      const ids = idsOf(ran.get(planned.job) ?? []);
      const moved = ids.filter((id) => latest.get(id)?.job !== planned.job);
      return { ...planned, cases: (planned.suite_cases ?? planned.cases) - moved.length };
    });
  });
  return [...groupBy(plans, ({ job }) => job)]
    .flatMap(([job, versions]) =>
      versions.slice(-1).map((newest) => ({
        ...newest,
        suite_cases: undefined,
        cases: Math.max(known.get(job)?.length ?? 0, ...versions.map(({ cases }) => cases)),
      })),
    )
    .filter(({ cases }) => cases > 0);
}

/** A newer baseline's looser rate must not let in a candidate that its own run calls blocked. */
function atLeastAsStrict(planned: PlannedJob, { header }: GateRecord): PlannedJob {
  const own = header.jobs.find(({ job }) => job === planned.job);
  if (!own || own.min_pass_rate < planned.min_pass_rate) return planned;
  const isSet =
    own.min_pass_rate_set || (own.min_pass_rate === planned.min_pass_rate && planned.min_pass_rate_set);
  return { ...planned, min_pass_rate: own.min_pass_rate, min_pass_rate_set: isSet };
}
