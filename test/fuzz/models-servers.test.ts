import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { parseAddress } from "../../src/models/http/address.js";
import { retryAfterMs } from "../../src/models/http/retry-after.js";
import { masker, secretsIn } from "../../src/models/http/secrets.js";
import { refusePeer } from "../../src/models/llama-swap/entries.js";
import { modelListSchema } from "../../src/models/openai/list.js";
import { hashOfArguments, optionIn } from "../../src/models/switching/arguments.js";
import { InputError } from "../../src/support/errors.js";
import { recorded } from "../support/dialects.js";
import { fuzzing } from "../support/fuzz.js";
import { mutatedJson, textOf } from "../support/mutations.js";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const secrets = textOf([..."/+=&\"'<>\\ %?#@:-_.é🙂07", "ab", "Z"], 6).map((rest) => `${rest}s3cret`);

/** The value, or the refusal. Any other error fails the test. */
function outcomeOf(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: `${error.message} ${error.remedy}` };
  }
}

describe("an address", () => {
  const parts = fc.record({
    scheme: fc.constantFrom("", "http://", "https://", "HTTP://"),
    user: fc.constantFrom("", "me"),
    host: fc.constantFrom("localhost", "10.0.0.7", "gpu.example", "[::1]"),
    port: fc.constantFrom("", ":80", ":8080"),
    path: fc.constantFrom("", "/llm", "/v3", "/@me/llm", "/user/a@b.example/proxy"),
    route: fc.constantFrom("", "/", "/v1", "/v1/", "/v1/chat/completions", "/api/chat", "?a=1"),
  });

  test("gives back its parts, and reads the same once it is stored", () => {
    const property = fc.property(parts, fc.option(secrets), (given, password) => {
      const { scheme, user, host, port, path, route } = given;
      const login = password === null ? "" : `${user}:${encodeURIComponent(password)}@`;
      const base = new URL(`${scheme || "http://"}${host}${port || (scheme ? "" : ":11434")}`).origin + path;
      expect(parseAddress(` ${scheme}${login}${host}${port}${path}${route}\n`)).toEqual({
        base,
        credentials: password === null ? undefined : `${user}:${password}`,
      });
      expect(parseAddress(base).base).toBe(base);
    });
    fc.assert(property, fuzzing());
  });

  test("never shows a password that was not escaped", () => {
    const property = fc.property(parts, secrets, ({ scheme, user, host, port, route }, password) => {
      const { base, refusal } = outcomeOf(() =>
        parseAddress(`${scheme}${user}:${password}@${host}${port}${route}`),
      );
      expect(base ?? refusal).not.toContain("s3cret");
      if (base) expect(new URL(base).hostname).toBe(host);
    });
    fc.assert(property, fuzzing());
  });

  test("is a web address or a refusal, whatever was typed", () => {
    const property = fc.property(
      textOf([..."/:@[].?#% \\\"'0a", "http", "://", "::1", "80", "/v1"], 7),
      (typed) => {
        const { base } = outcomeOf(() => parseAddress(typed));
        if (base)
          expect(new URL(base)).toMatchObject({ protocol: "http:", username: "", password: "", search: "" });
      },
    );
    fc.assert(property, fuzzing());
  });

  test.each([
    ["8080", "http://127.0.0.1:8080"],
    [":8080", "http://127.0.0.1:8080"],
    ["::1", "http://[::1]:11434"],
    ["0.0.0.0", "http://127.0.0.1:11434"],
  ])("%s is %s", (typed, base) => expect(parseAddress(typed).base).toBe(base));
});

describe("a secret", () => {
  const eachSymbol = (write) => (text) =>
    text.replace(/[^a-z\d]/giu, (symbol) => write(symbol.codePointAt(0)));
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  const escapes = fc.constantFrom(
    (text) => text,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)).toLowerCase(),
    (text) => String(new URLSearchParams({ k: text })).slice(2),
    (text) => inJson(text).replaceAll("/", "\\/"),
    (text) => inJson(inJson(text)),
    (text) => text.replace(/[^a-z\d]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    eachSymbol((code) => `&#${code};`),
    eachSymbol((code) => `&amp;#x${code.toString(16).toUpperCase()};`),
  );

  test("is masked in any escaping, beside a shorter one that it holds", () => {
    const property = fc.property(secrets, escapes, (secret, escaped) => {
      expect(masker([secret.slice(0, -2), secret])(`bad (${escaped(secret)})`)).toBe("bad (***)");
    });
    fc.assert(property, fuzzing(50));
  });

  test("is masked at the length of a signed token", () => {
    const token = Buffer.from(Array.from({ length: 6000 }, (_, n) => n * n)).toString("base64");
    expect(masker(secretsIn(`Bearer ${token}`))(`bad ${encodeURIComponent(token)}`)).toBe("bad ***");
  });

  test("of one letter leaves other words whole", () => {
    expect(masker(["x"])("key x exceeds the context")).toBe("key *** exceeds the context");
  });
});

describe("Retry-After", () => {
  test("is the same wait in seconds and in each form of date, in any time zone", () => {
    const now = Date.UTC(2026, 0, 25, 23, 59, 30);
    vi.setSystemTime(now);
    vi.stubEnv("TZ", "Asia/Tokyo");
    const property = fc.property(fc.integer({ min: 1, max: 1e7 }), (seconds) => {
      const date = new Date(now + seconds * 1000).toUTCString();
      const [weekday, day, month, year, time] = date.split(/,? /);
      const obsolete = [
        `Monday, ${day}-${month}-${year.slice(2)} ${time} GMT`,
        `${weekday} ${month} ${day.replace(/^0/, " ")} ${time} ${year}`,
      ];
      for (const header of [`${seconds}`, date, ...obsolete])
        expect(retryAfterMs(header)).toBe(seconds * 1000);
    });
    fc.assert(property, fuzzing(50));
  });

  test("is no wait at all where it is neither", () => {
    const property = fc.property(
      fc.nat(99),
      fc.constantFrom("-#", "#, #", "in #", "#s", "#.#.#", ""),
      (n, form) => {
        expect(retryAfterMs(form.replaceAll("#", n))).toBe(undefined);
      },
    );
    fc.assert(property, fuzzing(50));
  });
});

describe("llama-swap's entries", () => {
  test("refuse a peer's model whatever else has changed in the list", () => {
    const { models } = recorded("llama-swap");
    const peer = models.data.find(({ id }) => id === "other/far");
    const others = { data: models.data.filter((entry) => entry !== peer) };
    const property = fc.property(mutatedJson(others), (changed) => {
      const entries = modelListSchema.safeParse(changed).data?.data ?? [];
      for (const name of ["other/far", "far"])
        expect(() => refusePeer(name, [...entries, peer])).toThrow("could leave this machine");
      expect(() => refusePeer("full", [...entries, peer])).not.toThrow();
    });
    fc.assert(property, fuzzing(50));
  });
});

describe("a server's arguments", () => {
  const SHAPING = ["-c", "--temp", "-ctk", "MAX_TOKENS=", "KEYFRAMES=", "LLAMA_ARG_CTX_SIZE="];
  const OTHERS = [
    "--port",
    "--port=",
    "-m",
    "--api-key",
    "-hft",
    "HF_TOKEN=",
    "API_KEY=",
    "AWS_SECRET_ACCESS_KEY=",
  ];
  const options = fc.array(fc.tuple(fc.constantFrom(...SHAPING, ...OTHERS), fc.constantFrom("1", "2")), {
    maxLength: 3,
  });
  const wordsOf = (pairs) =>
    pairs.flatMap(([name, value]) => (name.endsWith("=") ? name + value : [name, value]));
  const shaping = (pairs) => String(pairs.filter(([name]) => SHAPING.includes(name)));

  test("hash alike exactly when the options that shape answers are alike", () => {
    const property = fc.property(options, options, (a, b) => {
      expect(hashOfArguments(wordsOf(a)) === hashOfArguments(wordsOf(b))).toBe(shaping(a) === shaping(b));
      expect(optionIn(wordsOf(a), "-c")).toBe(a.findLast(([name]) => name === "-c")?.[1]);
    });
    fc.assert(property, fuzzing());
  });
});
