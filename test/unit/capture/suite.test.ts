import fc from "fast-check";
import { expect, test } from "vitest";
import { caseYaml } from "../../../dist/capture/suite/case-yaml.js";
import { redacted } from "../../../dist/capture/suite/redact.js";
import { messagesOf } from "../../../dist/cases/request.js";
import { loadSuite } from "../../../dist/cases/suite.js";
import { checksOnlyForm } from "../../../dist/checks/form-only.js";
import { parseYaml } from "../../../dist/support/files/yaml.js";
import { compilePattern, escapePattern } from "../../../dist/support/pattern.js";
import { fuzzing } from "../../support/fuzz.js";
import { imported, logged, reasons } from "../../support/traffic.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const word = (index) =>
  [...index.toString(26)].map((digit) => `x${String.fromCharCode(97 + Number.parseInt(digit, 26))}`).join("");
const DAYS = ["Monday, 3 March 2025", "Friday, 21 November 2025 4:05 PM", "2026-01-02T10:00:00Z"];

test("groups requests into jobs, whatever dates and retrieved text they hold", async () => {
  const { jobs, dropped } = await imported({
    log: [
      ...times(30, (n) =>
        logged(`Ticket ${n}`, "bug", { system: `Triage tickets. Today is ${DAYS[n % 3]}.` }),
      ),
      ...times(4, (n) => logged(`Ticket ${n}`, "Hm", { system: "Triage tickets. Reply in French." })),
      ...times(5, (n) =>
        logged(`Why ${n}`, "So", { system: `Answer from the notes below and from nothing else. ${word(n)}` }),
      ),
      ...times(6, (n) => logged(`Summarize this mail: ${word(n)}`)),
      ...["Hi", "What is a monad?", "Hi"].map((prompt) => logged(prompt)),
      logged("### Task:\nGenerate 1-3 broad tags categorizing the chat"),
      logged("### Task:\nRespond to the user query using the provided context"),
    ],
  });
  expect(jobs.map(({ cases }) => cases)).toEqual([10, 6, 5, 4, 3]);
  expect(jobs[0].job).toBe("triage_tickets");
  expect(reasons(dropped)).toEqual({
    "a request beyond the sample (see --per-job)": 20,
    "a duplicate": 1,
    "a background request of the app (tags)": 1,
  });
});

test("takes the same sample in any order, and another for another seed", async () => {
  const log = times(80, (n) => logged(`Q${n}`));
  const ids = async (lines, options = {}) =>
    (await imported({ log: lines }, options)).written.map(({ id }) => id).sort();
  expect(await ids(log.toReversed())).toEqual(await ids(log));
  expect(await ids(log, { seed: 1 })).not.toEqual(await ids(log));
});

test("adds only what is new, and keeps edits, renamed jobs and deletions", async () => {
  const log = ["Apple", "Pear", "Plum"].map((prompt) => logged(prompt));
  const { here, again } = await imported({ log: log.slice(0, 2) });
  const edited = `${here
    .read("out.yaml")
    .replace(/ {2}- id: pear[\s\S]*/, "")
    .replace("job: chat", "job:   fruit # mine")}# the end\n`;
  here.write("out.yaml", edited);
  expect((await again()).cases).toBe(0);
  expect(here.read("out.yaml")).toBe(edited);

  here.write("log", log);
  expect((await again()).written).toMatchObject([{ prompt: "Apple" }, { prompt: "Plum", job: "fruit" }]);
  expect(here.read("out.yaml")).toMatch(/job: {3}fruit # mine[\s\S]*# the end/);
});

test.each([
  ["Windows", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["Linux", (text) => text],
])("adds to a file in the form in which %s saved it", async (_system, saved) => {
  const log = ["Apple", "Pear"].map((prompt) => logged(prompt));
  const { here, again } = await imported({ log: log.slice(0, 1) });
  here.write("out.yaml", saved(here.read("out.yaml")));
  here.write("log", log);
  expect((await again()).written).toHaveLength(2);
  const text = here.read("out.yaml");
  expect(text).toBe(saved(text.replace(/\ufeff|\r/g, "")));
});

test.each([
  "",
  "# mine\n",
  "cases: []\n",
  "cases: # none\n",
  "cases:\n- {id: a, prompt: b}",
  "cases: [{id: a, prompt: b}]\ndefaults: {}\n",
  "{cases: []}",
])("adds to a file that holds %j", async (content) => {
  const { written } = await imported({ log: [logged("New")], "out.yaml": content });
  expect(written.map(({ prompt }) => prompt)).toEqual(content.includes("id: a") ? ["b", "New"] : ["New"]);
});

test("goes on in a second file when the first is full", async () => {
  const { files, again } = await imported({
    log: times(4, (n) => logged(`${n} ${"word ".repeat(200_000)}.`)),
  });
  expect(files.map((path) => path.split("/").at(-1))).toEqual(["out.yaml", "out.2.yaml"]);
  expect((await again()).cases).toBe(0);
}, 60_000);

test("derives the shape that a job's answers share, and only suggests their content", async () => {
  const answers = ['{"id":12345678901234567891,"city":"Oslo","note":"x"}', '{"id":2,"city":null}'];
  const { written, here, warnings } = await imported({
    log: answers.map((answer, n) =>
      logged(`Q${n}`, answer, { system: "Extract.", options: { num_ctx: 32768 } }),
    ),
  });
  expect(written[0].json_schema).toEqual({
    type: "object",
    required: ["id", "city"],
    properties: { id: { type: "number" }, city: { type: ["string", "null"] } },
  });
  expect(here.read("out.yaml")).toContain("id: 12345678901234567891");
  expect(written.every(checksOnlyForm)).toBe(true);
  expect(checksOnlyForm({ ...written[0], ...written[0].suggested })).toBe(false);
  expect(warnings).toEqual([expect.stringContaining("Run with --context 32768")]);
});

test("takes a tool's name for form only where it was derived", () => {
  const calling = { tools: [{ name: "a" }], expect_calls: [{ name: "a" }] };
  expect(checksOnlyForm({ ...calling, meta: { group: "1", answers: [] } })).toBe(true);
  for (const written of [calling, { kind: "command" }, { json_schema: { const: 1 } }])
    expect(checksOnlyForm(written)).toBe(false);
});

const fake = (start, length) => start + "a1B2".repeat(length / 4);

test.each([
  ["key", "use % now", fake("sk-", 32)],
  ["key", "%", fake("ghp_", 36)],
  ["key", "Authorization: Bearer %", fake("", 20)],
  ["key", "postgres://app:%@db/x", "hunter2"],
  ["key", 'DB_PASSWORD="%"', "open sesame"],
  ["key", '{"api_key": "%"}', fake("", 16)],
  ["key", "postgres://app:%@db/x", "p@ss12"],
  ["key", String.raw`"postgres:\/\/app:%@db\/x"`, "hunter2"],
  ["key", "https://example.org/?token=%&a=1", "a1B2c3D4%2Bab%2Fcd%3D"],
  ["key", '{"api_key": "%"}', String.raw`a1B2\/c3D4e5F6`],
  ["key", "git clone https://%@example.org/x", fake("", 32)],
  ["key", "https://discord.com/api/webhooks/%", fake("1234/", 32)],
  ["key", "curl -s -u bob:% localhost", "hunter2"],
  ["key", "mysql --password % db", "hunter2"],
  ["key", "<password>%</password>", "hunter2"],
  ["key", "DB_PASSWORD=%\n", "correcthorsebattery"],
  ["key", "Server=db;Password=%;", "correcthorsebattery"],
  ["key", "user: bob\npassword: %\nhost: db", "correcthorsebattery"],
  ["key", "log in with password: % and then wait", "correcthorsebattery"],
  ["key", "**Password:** %.", "correcthorsebattery"],
  ["key", "APP_KEY=base64:%", fake("", 32)],
  ["key", "api_key       = %", fake("", 16)],
  ["key", "Authorization: %", fake("", 32)],
  ["key", "Cookie: %\n", fake("theme=dark; sid=", 16)],
  ["email", String.raw`Jo \u003c%\u003e`, "jo@example.org"],
  ["email", "-%", "jo@example.org"],
  ["email", "_%_", "jo@example.org"],
  ["phone", "7,%,94107", "415-555-2671"],
  ["card", "7,%,12/27", "4111111111111111"],
  ["account", "7,%,1", "078-05-1120"],
  ["email", String.raw`{"a":"Hi\n%"}`, "jo.roth+a@mail.example.org"],
  ["phone", "call %.", "+44 20 7946 0958"],
  ["phone", "at %, or", "(415) 555-2671"],
  ["phone", "unter % an", "030 23125 000"],
  ["card", "card % 123", "4111 1111 1111 1111"],
  ["account", "to % BIC", "GB82 WEST 1234 5698 7654 32"],
  ["account", "account number: %", "12345678"],
])("replaces the %s in %j, and the same again without its label", (kind, template, secret) => {
  const { value, kinds } = redacted([secret, template.replace("%", secret)], false);
  expect(kinds).toEqual([kind, kind]);
  expect(value[0]).not.toContain(secret);
  expect(value[1]).toBe(template.replace("%", value[0]));
  expect(redacted(template.replace("%", secret), true).kinds).toEqual(kind === "key" ? [kind] : []);
});

test.each([
  "On 2025-03-01 10:30:00, or 01.02.2025 10:30, pay 1 234 567.89 for order 4111111111111112",
  "token = get_token(); password = input(); max_tokens: 12345678; api_key=os.environ",
  "PRIMARY_KEY=customer_id2; PASSWORD=$SECRET; PASSWORD=os.environ; f(password=password); curl -u $USER:$PASS x",
  "password: string; password: hashedPassword, Forgot your password: please click here. Password: required.",
  "curl x && docker run -u 1000:1000 x; 1.234,05 20250301; 1,234,567,890.12; 2019\u20132024",
  "ssh git@github.com; npm i a@1.2.3; 192.168.100.200; 1700000000000; +40.7127753; sk-learn-is-a-library-name",
])("leaves %j alone", (text) => {
  expect(redacted(text, false).value).toBe(text);
});

test.each([
  ["415-555-2671", "415\u2011555\u20112671"],
  ["+44 20 7946 0958", "+44\u202f20\u202f7946\u202f0958"],
  ["4111111111111111", "4111\u00a01111\u00a01111\u00a01111"],
  ["jo@example.org", "jo%40example.org"],
])("gives %j the same stand-in when it is spelt %j", (plain, other) => {
  expect(redacted(`\u2013 ${other}`, false).value).toBe(`\u2013 ${redacted(plain, false).value}`);
});

test.each([`api_key%3D${fake("", 16)}`, `Bearer%20${fake("", 16)}`, `q%3D${fake("sk-", 32)}`])(
  "replaces the key in the encoded text %j",
  (text) => {
    expect(redacted(text, true).value).toMatch(/%\w\wREDACTED_\w{6}$/);
  },
);

test.each([
  ["Write to %", "jo.roth@mail.example.org"],
  ["Call % now", "+44 20 7946 0958"],
  ["Call % now", "(415) 555-2671"],
  ["The password is % here", "Tr0ub4dor.3x"],
])("a pattern for the value in %j, %j, matches its stand-in", (template, secret) => {
  const escaped = escapePattern(secret);
  const written = {
    prompt: template.replace("%", secret),
    must_match: [`(?i)${escaped}`, `^none$|\\s${escaped}\\b`],
    must_not_match: [String.raw`(?i)\bv1\.2.+\/(a|b)$`],
  };
  const { prompt, must_match, must_not_match } = redacted(written, false).value;
  for (const pattern of must_match) {
    expect(prompt).toMatch(compilePattern(pattern));
    expect(written.prompt).not.toMatch(compilePattern(pattern));
  }
  expect(must_not_match).toEqual(written.must_not_match);
});

test("JSON text with a phone number stays JSON", () => {
  const { value } = redacted('{"phone": 4155552671, "fax": "415-555-2671"}', false);
  const { phone, fax } = JSON.parse(value);
  expect(`1${phone}`).toBe(fax.replace(/\D/g, ""));
  expect(fax).toMatch(/^\+1-\d{3}-555-01\d\d$/);
});

test("replaces a short password of letters beside its label, and not the same word elsewhere", () => {
  expect(redacted("password: dragon\nA dragon.", false).value).toMatch(
    /^password: REDACTED_\w+\nA dragon\.$/,
  );
});

test("replaces a card that follows another", () => {
  expect(redacted("4111 1111 1111 1111 5500 0000 0000 0004", false).kinds).toEqual(["card", "card"]);
});

test("replaces a password or cookie with spaces in it, by its field's name", () => {
  const fields = { password: "open sesame", Cookie: "a=1; b=2", order: { cookie: "chocolate chip" } };
  const standIn = expect.stringMatching(/^REDACTED_\w+$/);
  expect(redacted(fields, true).value).toEqual({ ...fields, password: standIn, Cookie: standIn });
});

test.each([
  [{ think: "high" }, { settings: { think: "high" } }],
  [{ reasoning_effort: "low" }, { settings: { think: "low" } }],
  [{ reasoning: { effort: "medium" } }, { settings: { think: "medium" } }],
  [{ chat_template_kwargs: { thinking: false } }, { settings: { think: "off" } }],
  [{ think: true }, { settings: { think: "on" } }],
  [{ guided_json: { type: "array" } }, { response_format: { type: "array" } }],
  [{ json_schema: { type: "array" } }, { response_format: { type: "array" } }],
])("keeps what the app asked for with %j", async (sent, kept) => {
  const { written } = await imported({ log: [{ model: "m", prompt: "Q", ...sent }] });
  expect(written).toMatchObject([kept]);
});

test("writes any text so that it reads back, with no control character in the file", () => {
  const pieces = fc.constantFrom(
    ..."\n\n\r\t #:-'\"\\{[&*!|>%a0é\u001b\u009b\u202e\u2028\ufeff",
    "---",
    "no",
    "<<",
    "# imported: 1",
    "x".repeat(250),
  );
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (text) => {
      const written = { prompt: text, meta: { [text]: [text], arguments: { a: text } } };
      const yaml = caseYaml(written);
      expect(parseYaml("f", yaml, undefined, "exact").value).toEqual([written]);
      expect(yaml).not.toMatch(/[^\P{Cc}\n\t]|\u202e/u);
    }),
    fuzzing(300),
  );
});

test("a case that joins a file with defaults sends what the app sent, and takes their checks", async () => {
  const defaults = "{system: Mine, vars: {a: b}, settings: {seed: 1}, must_not_include: sorry}";
  const { here } = await imported({
    log: [logged("Fill {{a}} and {{x}}")],
    "out.yaml": `defaults: ${defaults}\ncases:\n  - {id: own, prompt: "{{a}}"}\n`,
  });
  const options = { customChecks: [], severityNames: [], rules: {}, allowDocuments: [] };
  const [own, added] = loadSuite([here.path("out.yaml")], options).cases;
  const sent = (testCase) => messagesOf(testCase).map(({ content }) => content);
  expect([sent(own), sent(added)]).toEqual([["Mine", "b"], ["Fill {{a}} and {{x}}"]]);
  expect([added.settings, added.must_not_include]).toEqual([undefined, ["sorry"]]);
});
