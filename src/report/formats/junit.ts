import junit, { type Builder, type TestCase } from "junit-report-builder";
import { groupBy } from "../../support/collections.js";
import { forXml, printable } from "../../support/printable.js";
import type { Report, Test } from "../document.js";

export function renderJunit({ title, tests }: Report): string {
  const builder = (junit as unknown as Builder).newBuilder().name(printable(title));
  for (const [name, members] of groupBy(tests, ({ suite }) => suite)) {
    const suite = builder.testSuite().name(printable(name));
    for (const test of members) describeTest(suite.testCase(), test);
  }
  return `${builder.build()}\n`;
}

function describeTest(
  element: TestCase,
  { suite, name, outcome, message = "", output, seconds }: Test,
): void {
  element.className(printable(suite)).name(printable(name));
  if (seconds !== undefined) element.time(seconds);
  if (output) element.standardOutput(forCdata(output));
  if (outcome === "skipped") element.skipped();
  if (outcome !== "failure" && outcome !== "error") return;
  // GitLab shows the text inside the element, and others its attribute.
  if (outcome === "failure") element.failure(printable(message)).stacktrace(forCdata(message));
  else element.error(printable(message), undefined, forCdata(message));
}

/** The XML library splits its CDATA section at the first `]]>` only, and a second would end the section. */
function forCdata(text: string): string {
  const [first = "", ...rest] = forXml(printable(text)).split("]]>");
  return rest.length === 0 ? first : `${first}]]>${rest.join("]]]]><![CDATA[>")}`;
}
