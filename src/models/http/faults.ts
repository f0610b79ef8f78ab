import { z } from "zod";
import { codeOf, messageOf } from "../../support/errors.js";
import { parseJson } from "../../support/json.js";
import { excerpt } from "../../support/text.js";
import { type Fault, ModelError } from "../model.js";
import { OMITTABLE } from "../settings.js";

export const CHECK_THE_LOG = "Look at the server's log.";

export class HttpError extends ModelError {
  readonly status: number;
  /** What may be shown of a body that is not JSON. The body itself is not kept, since a program may log the whole error. */
  readonly plainText: string | undefined;
  /** The optional fields of the request that the server's refusal names. */
  readonly refusedFields: string[];

  constructor(refusal: Refusal) {
    const { host, status, body, detail, sent } = refusal;
    const refusedFields = status === 400 || status === 422 ? fieldsNamedIn(body, sent) : [];
    const json = parseJson(body);
    const [fault, remedy] = classify(refusal, errorMessageIn(json) ?? body, refusedFields);
    super(fault, `${host} answered ${status}${detail && `: ${detail.replace(/\.$/, "")}`}.`, remedy);
    this.plainText = json === undefined ? detail : undefined;
    this.status = status;
    this.refusedFields = refusedFields;
    this.retryAfterMs = fault === "busy" ? refusal.retryAfterMs : undefined;
  }
}

/** A response with a status other than success, and the request that it answers. */
interface Refusal {
  host: string;
  url: string;
  /** The names of the request's fields. */
  sent: readonly string[];
  hasKey: boolean;
  status: number;
  retryAfterMs: number | undefined;
  body: string;
  /** What may be shown of the body. */
  detail: string;
}

/** What servers say, under whatever status or in the middle of a stream, and what it means. */
const KNOWN_MESSAGES: [pattern: RegExp, fault: Fault, remedy: string][] = [
  [
    /(?:error parsing|(?:failed|unable) to parse|invalid|malformed) tool[ _-]?call(?![ _-]?(?:id|parser)s?\b)/i,
    "malformed_call",
    "The model wrote a tool call that the server could not parse.",
  ],
  [
    /--enable-auto-tool-choice|--tool-call-parser/,
    "unsupported:tools",
    "Start the server with --enable-auto-tool-choice and the model's --tool-call-parser.",
  ],
  [/tools?\w* param requires --jinja/, "unsupported:tools", "Start llama-server with --jinja."],
  [
    /(?:does not|doesn't) support (?:tool|function)|(?:tools?|function|tool use)(?: call\w*)? (?:is|are) not supported/i,
    "unsupported:tools",
    "Use a model that was trained to call tools, with a chat template that has a place for them.",
  ],
  [
    /(?:does not|doesn't) support (?:image|vision|multimodal)|images?(?: inputs?)? (?:is|are) not supported|not a multimodal model|required for image input|at most 0 image|only 'text' content/i,
    "unsupported:images",
    "Use a vision model, and serve it with its projector (llama-server: --mmproj).",
  ],
  [
    /context (?:length|size|window)|max_model_len|maximum model length/i,
    "context_overflow",
    "Raise the context size.",
  ],
];

const TRUST =
  "To trust it, put the certificate, or its authority's, in a PEM file and name that in NODE_EXTRA_CA_CERTS.";

const TLS_FAULTS: [code: RegExp, cause: string, remedy: string][] = [
  [/SELF_SIGNED/, "its TLS certificate is self-signed", TRUST],
  [/UNABLE_TO_(?:VERIFY|GET_ISSUER)|CERT_UNTRUSTED/, "its TLS certificate has an unknown issuer", TRUST],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET/, "its TLS certificate is out of date", "Renew it, or check the clock."],
  [/CERT_ALTNAME/, "its TLS certificate is for another name", "Give --host the name in the certificate."],
  [
    /^EPROTO$|^ERR_SSL_/,
    "the TLS handshake failed",
    "If the server does not use TLS, write http:// in --host.",
  ],
];

const errorSchema = z.union([
  z.object({ error: z.string().min(1) }).transform(({ error }) => error),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ object: z.literal("error"), message: z.string() }).transform(({ message }) => message),
  z.object({ code: z.number(), message: z.string() }).transform(({ message }) => message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

/** The message of an error object, in the shapes that servers use. */
export function errorMessageIn(value: unknown): string | undefined {
  return errorSchema.safeParse(value).data;
}

/** An error that came under status 200. `detail` is what may be shown of its message. */
export function reportedError(host: string, message: string, detail: string): ModelError {
  const [fault, remedy] = meaningOf(message) ?? ["broken_stream", CHECK_THE_LOG];
  return new ModelError(fault, `${host} reported an error: ${detail.replace(/\.$/, "")}.`, remedy);
}

export function connectionError(host: string, error: Error): ModelError {
  const code = codeOf(error) ?? messageOf(error);
  const [, cause, remedy] = TLS_FAULTS.find(([pattern]) => pattern.test(code)) ?? [];
  return new ModelError(
    "unreachable",
    `Cannot reach ${host}${cause ? `: ${cause}` : ""} (${code}).`,
    remedy ?? "Start the server (for Ollama: ollama serve), or give its address with --host.",
  );
}

/** `mask` comes before the text is shortened, which could leave half of a secret. */
export function describeBody(body: string, mask: (text: string) => string): string {
  if (!/^\s*<(!doctype|html|head|body|h1)/i.test(body))
    return excerpt(mask(errorMessageIn(parseJson(body)) ?? body), 300);
  const title = /<title>([^<]*)/i.exec(body)?.[1];
  return `an HTML page${title ? ` titled "${excerpt(mask(title), 80)}"` : ""}, probably from a proxy`;
}

function meaningOf(message: string): [Fault, string] | undefined {
  // The rest of a long message may quote the prompt or the reply.
  const opening = message.slice(0, 600);
  const known = KNOWN_MESSAGES.find(([pattern]) => pattern.test(opening));
  return known && [known[1], known[2]];
}

function fieldsNamedIn(body: string, sent: readonly string[]): string[] {
  return OMITTABLE.filter((field) => sent.includes(field) && body.includes(field));
}

function classify(refusal: Refusal, said: string, refusedFields: string[]): [Fault, string] {
  const { status, url, hasKey, retryAfterMs } = refusal;
  if (status < 400) return ["rejected", "swapgate follows no redirects. Give the final address as --host."];
  if (status === 401 || status === 403) {
    return [
      "rejected",
      hasKey
        ? "A key or password was sent, and refused. Check that it is the one for this server."
        : "Put the server's API key in LLM_API_KEY, or name its variable with --api-key-env.",
    ];
  }
  if (status === 429 || status === 503) {
    const when = retryAfterMs === undefined ? "when it is idle" : `in ${Math.ceil(retryAfterMs / 1000)} s`;
    return ["busy", `The server is busy. Try again ${when}.`];
  }
  const known = meaningOf(said);
  if (known) return known;
  if (status === 502 || status === 504) return ["unreachable", "Check the model server behind the proxy."];
  if (status === 404 && (refusal.sent.length === 0 || !/model/i.test(said)))
    return ["rejected", wrongPath(url)];
  const strange = refusal.sent.filter((field) => /^(?:top_k|min_p|repe\w+_penalty)$/.test(field));
  if (refusedFields.length > 0 || (status === 422 && strange.length > 0)) {
    const fields = [...new Set([...refusedFields, ...strange])].join(",");
    return [
      "rejected",
      `If the server takes only OpenAI's own fields, leave the others out with --omit ${fields}`,
    ];
  }
  return [status >= 500 ? "broken_stream" : "rejected", CHECK_THE_LOG];
}

function wrongPath(url: string): string {
  const { origin } = new URL(url);
  return `There is nothing at ${url}. Give --host the address that the routes start from: ${origin} for Ollama and most others, or one such as ${origin}/v3 where the chat route is /v3/chat/completions.`;
}
