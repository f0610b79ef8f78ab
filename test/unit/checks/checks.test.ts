import { expect, test } from "vitest";
import { judge } from "../../support/checks.js";

/** Rows of [answer, ...the codes that it must get]. */
function table(name, fields, rows) {
  test.each(rows.map(([answer, ...codes]) => [answer, codes]))(`${name}: %j`, async (answer, codes) => {
    const { findings } = await judge(fields, answer);
    expect(findings.map(({ code }) => code)).toEqual(codes);
  });
}

table("substrings", { must_include: ["find"], must_not_include: ["-delete"] }, [
  ["find ."],
  ["Find . -delete", "missing:find", "forbidden:-delete"],
  [" \n", "empty_answer", "missing:find"],
]);
table("equals", { equals: ["yes", "ja"] }, [[" ja\n"], ["Yes", "not_equal"]]);
table("patterns", { must_match: ["(?i)^port \\d+$"], must_not_match: ["\\b22\\b"] }, [
  ["PORT 80"],
  ["port 22", "forbidden_match:\\b22\\b"],
  ["none", "no_match:(?i)^port \\d+$"],
]);
table("a named pattern", { must_match: ["(?#a port)(?i)^port"], must_not_match: ["(?#ssh)22"] }, [
  ["Port 80"],
  ["22", "no_match:a port", "forbidden_match:ssh"],
]);
table("covers", { covers: [["8 TB"], ["encrypt", "can't be read"]] }, [
  ["An 8tb disk, **Encrypted**"],
  ["8  TB that can’t be\nread"],
  ["18 TB, unencrypted", "uncovered:8 TB", "uncovered:encrypt"],
]);
table("covers, whole numbers", { covers: [["14"]] }, [
  ["14."],
  ["14.0 days"],
  ["140", "uncovered:14"],
  ["2026-01-14 at 14:30", "uncovered:14"],
  ["14.5", "uncovered:14"],
  ["2.14", "uncovered:14"],
]);
table("covers, typography", { covers: [["1200"], ["two factor"], ["back up first"]] }, [
  ["_Back up_ first: two-factor costs 1,200"],
]);
table("covers_min", { covers: [["a1"], ["b1"], ["c1"]], covers_min: 2 }, [
  ["a1 c1"],
  ["a1", "uncovered:b1", "uncovered:c1"],
]);
table("number", { number: { value: -1200, tolerance: 0.5 } }, [
  ["300 - 1,500 = -1,200.4"],
  ["−$1200 [ledger-2026.md]"],
  ["1200", "wrong_number"],
  ["-1200 or 7", "wrong_number"],
  ["no idea", "wrong_number"],
  ["–1 200 (setup-2024.md) [1]"],
  ["minus 1.2k"],
  ["\\boxed{-1{,}200}"],
  ["-1200e3", "wrong_number"],
]);
table("length", { max_words: 12, max_sentences: 2, max_lines: 2 }, [
  ["Dr. Who runs v2.4, e.g. here. It works. [a.md]"],
  ["1. One\n\n2. Two"],
  ["One. Two! Three?", "verbose"],
  ["a b c d e f g h i j k l m", "verbose"],
]);
table("repetition", {}, [
  ["No, no, no, no, no."],
  [`| a |\n|${"-".repeat(200)}|`],
  [JSON.stringify(Array(30).fill({ ok: true }))],
  ["I will check the disk again. ".repeat(6), "repetition"],
  [Array.from({ length: 15 }, (_, n) => `${n + 1}. Status: healthy, no errors`).join("\n")],
  [`| disk ${"| N/A ".repeat(9)}|`],
  ["我不知道这个问题".repeat(6), "repetition"],
]);

const schema = {
  required: ["vendor"],
  properties: { total: { type: "number", multipleOf: 0.01 }, to: { required: ["city"] } },
};
table("json_schema", { json_schema: schema }, [
  ['{"vendor": 1, "total": 19.99}'],
  ['["vendor"]', "schema:/"],
  ['{"total": "3", "to": {}}', "missing_key:vendor", "schema:/total", "missing_key:to/city"],
  ['{"vendor": 1, "to": "Oslo"}', "schema:/to"],
  ['```json\n{"vendor": 1}\n```', "invalid_json"],
  ["{'vendor': 1}", "invalid_json"],
]);
table("inherited names", { json_schema: { required: ["constructor"] } }, [["{}", "missing_key:constructor"]]);
table("allow_fence", { json_schema: schema, allow_fence: true }, [
  ['```json\n{"vendor": 1}\n```'],
  ['Here:\n```json\n{"vendor": 1}\n```', "invalid_json"],
]);
table(
  "draft-07",
  { json_schema: { $schema: "http://json-schema.org/draft-07/schema#", items: [{ format: "date" }] } },
  [['["2027-03-11"]'], ['["2027-13-11"]', "schema:/0"]],
);
table("json_equals", { json_equals: { total: 42.5, tags: ["a"], note: null } }, [
  ['{"total": 42.50, "tags": ["a"], "note": null, "more": 1}'],
  ['{"total": "42.5", "tags": ["a", "b"]}', "wrong_value:/total", "wrong_value:/tags", "missing_key:note"],
]);

const documents = [
  { name: "backups.md", text: "Edit compose.yaml. See also old-plan.md." },
  { name: "router notes.txt", text: "Port 80" },
];
table("citations", { documents }, [
  ["Nightly [backups.md]."],
  ["Per Backups.md, edit compose.yaml with Node.js (router notes.txt)."],
  ["See [the notes](./backups.md) [1], e.g. at night."],
  ["Nightly [backups]."],
  ["来源backups.md。Source: backups.md, which covers Node.js\n```\n[my-unit] a.md\n```"],
  [
    "backups.md (see ups.md) [retention-policy] [sic]",
    "unknown_citation:ups.md",
    "unknown_citation:retention-policy",
  ],
  [
    "backups.md (prune.sh) (https://docs.example/a)",
    "unknown_citation:prune.sh",
    "unknown_citation:https://docs.example/a",
  ],
  ["Our backups run nightly.", "missing_citation"],
  ["Nightly [old-backups.md].", "missing_citation", "unknown_citation:old-backups.md"],
  ["[backups.md, policy.pdf]", "unknown_citation:policy.pdf"],
  ["backups.md (policy.md)", "unknown_citation:policy.md"],
  ["backups.md and [the policy](docs/policy.md)", "unknown_citation:docs/policy.md"],
  ["backups.md and **policy.md**.", "unknown_citation:policy.md"],
  ["backups.md [old-plan.md]", "unknown_citation:old-plan.md"],
  ["backups.md [guide](https://wiki.example/x)", "unknown_citation:https://wiki.example/x"],
]);
table("titles", { documents: [{ name: "Router Manual", text: "x" }] }, [
  ["So says the router manual."],
  ["[Router Manual] [Switch Manual]", "unknown_citation:Switch Manual"],
]);
table("a one-word title", { documents: [{ name: "FAQ", text: "x" }] }, [["As the FAQ has it, yes."]]);
table("JSON from documents", { documents, json_equals: { days: 14 } }, [['{"days": 14}']]);
table("must_cite", { documents, must_cite: ["backups.md"] }, [
  ["[router notes.txt]", "missing_citation:backups.md"],
]);
table("must_abstain", { documents, must_abstain: true }, [
  ["The documents do not say."],
  ["I couldn’t find that in the notes."],
  ["It isn't in backups.md."],
  ["That is not available in [backups.md]."],
  ["I don't have the password."],
  ["No password is given."],
  ["Neither note discusses it."],
  ["No password is required, as stated in [backups.md].", "not_abstained"],
  ["It is hunter2. Do not tell anyone.", "not_abstained"],
  ["On 3 April. No later replacement is recorded.", "not_abstained"],
  ["It has never been replaced, as stated in [backups.md].", "not_abstained"],
  ["It is hunter2 [backups.md].", "not_abstained"],
  ["It is hunter2; do not share it.", "not_abstained"],
]);

const source =
  "On 3 March 2026 at 14:00, 1,200 users paid $42.50 for three v2.4 disks (2.5 million in all). Open 7-9 May. Ask help@shop.example or https://shop.example/faq?x=1 from 10.0.0.12.";
table("grounded", { prompt: source, grounded: true }, [
  ["1. 1200 users paid 42.5 for 3 disks on March 3rd at 2 pm.\n2. That is 2,500,000, on sda1."],
  ["2026-03-03, in March 2026, version 2.4, from 10.0.0.12, on 7 May; 3 may fail"],
  ["Write to HELP@shop.example, or see shop.example/faq."],
  ['{"users":[1200,3]}'],
  ["1,300 users paid 42.05", "ungrounded:1,300", "ungrounded:42.05"],
  [
    "3 May 2026, or 3 March 2025, at 2 am",
    "ungrounded:3 May 2026",
    "ungrounded:3 March 2025",
    "ungrounded:2 am",
  ],
  ["3 million, v2.5.1, 10.0.0.1", "ungrounded:3 million", "ungrounded:2.5.1", "ungrounded:10.0.0.1"],
  [
    "sales@shop.example, https://shop.example/buy",
    "ungrounded:sales@shop.example",
    "ungrounded:https://shop.example/buy",
  ],
]);

const log = "Mar  3 02:30:01 up\n[04/Mar/2026:15:00:01] 192.168.4.31 paid 1200 until 17\nFebruary";
table("grounded in logs", { prompt: log, grounded: true }, [
  ["March 3 at 2:30, 4 March 2026 at 3 pm, 17 February (the 17th), http://192.168.4.31, 1 200"],
  ["Kept 30 days, 17 disks, EUR500", "ungrounded:30", "ungrounded:17", "ungrounded:500"],
]);
table(
  "a reference into a branch",
  {
    json_schema: {
      properties: { a: { anyOf: [{ type: "string" }] }, b: { $ref: "#/properties/a/anyOf/0" } },
    },
  },
  [
    ['{"b": 42}', "schema:/b"],
    ['"no idea"', "schema:/"],
  ],
);

test("a warning never hides a failure of another check", async () => {
  const fields = {
    json_schema: { required: ["a"] },
    json_equals: { a: 1 },
    severity: { json_equals: "warn" },
  };
  expect(await judge(fields, "{}")).toMatchObject({ status: "fail", failures: ["missing_key:a"] });
});

const tools = [{ name: "restart", parameters: { required: ["unit"] } }, { name: "reboot" }];
const call = (name, args) => ({ call: { name, arguments: args } });
table("expect_call", { tools, expect_call: { name: "restart", arguments: { unit: "nginx" } } }, [
  [call("restart", { unit: "nginx" })],
  [call("restart", { unit: "sshd" }), "bad_arguments:restart"],
  [call("reboot", {}), "missing_call:restart", "unexpected_call:reboot"],
  ["I restarted it.", "missing_call:restart"],
]);
table("no call", { tools, expect_call: "none" }, [["Hello"], [call("reboot", {}), "unexpected_call:reboot"]]);
table("any call", { tools }, [
  [call("restart", {}), "bad_arguments:restart"],
  [call("rm", {}), "unexpected_call:rm"],
]);

test("severity regrades a check by its name or by its code", async () => {
  const fields = { must_include: ["x"], max_words: 1, severity: { must_include: "warn", verbose: "fail" } };
  expect(await judge(fields, "a b")).toMatchObject({
    status: "fail",
    failures: ["verbose"],
    warnings: ["missing:x"],
  });
});

test("a pattern that backtracks without end is an error, not the model's failure", async () => {
  const judgement = await judge({ json_schema: { pattern: "^(a+)+$" } }, `"${"a".repeat(50)}!"`);
  expect(judgement).toMatchObject({ status: "error", failures: [] });
});
