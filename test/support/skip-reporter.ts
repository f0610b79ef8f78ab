/** Names every skipped suite, and fails the run on a skip when SWAPGATE_NO_SKIPS is set. */
export default class SkipReporter {
  onTestRunEnd(modules) {
    const skipped = modules
      .flatMap((module) => [...module.children.allTests("skipped")])
      .map((test) => (test.parent.options?.mode === "skip" ? test.parent.fullName : test.fullName));
    for (const name of new Set(skipped)) console.log(`Skipped: ${name}`);
    if (skipped.length > 0 && process.env.SWAPGATE_NO_SKIPS) process.exitCode = 1;
  }
}
