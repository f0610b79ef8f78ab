import { once } from "node:events";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { type Address, basicLogin } from "../../models/http/address.js";
import { masker, secretsIn } from "../../models/http/secrets.js";
import { codeOf, InputError, messageOf, SetupError } from "../../support/errors.js";
import { copyBody } from "./body-copy.js";
import type { Recording } from "./recording.js";

const LOOPBACK = "127.0.0.1";
/** Names that no web site can have. The last two are how an app in a container calls its host. */
const LOCAL_NAME =
  /^(127\.0\.0\.1|localhost|\[::1\]|0\.0\.0\.0|host\.(docker|containers)\.internal)(:\d+)?$/i;
/** The origins of desktop apps and editors, which no web page can have. */
const APP_ORIGIN = /^(app|file|tauri|vscode-webview|vscode-file):\/\/|^https?:\/\/tauri\.localhost$/;
const RECORDED_PATH = /\/(api\/(chat|generate)|completions|responses|v1\/messages)\/?$/;
/** Headers about one connection, which each side sets for its own. */
const CONNECTION_HEADER = /^(host|connection|keep-alive|proxy-.*|te|upgrade|expect)$/i;
/** Headers and query parameters that hold a secret. */
const KEY_NAME = /^authorization$|(?:^|[-_]|api)(?:key|token|secret)$/i;
/** A key such as "ollama", "lm-studio" or "sk-1234", which an answer may hold by chance. */
const PLACEHOLDER_KEY = /^(.{0,7}|[a-z _-]{0,15})$/i;
/** Shorter than any server keeps an idle connection, so that none is reused just as it is closed. */
const IDLE_CONNECTION_MS = 1000;

export interface RecordingProxy {
  url: string;
  /** Cuts off what is in flight, and settles once that is recorded. */
  close(): Promise<void>;
}

/** Passes every request to `server`, and records those that ask a model. Port 0 takes any free one. */
export async function startProxy(
  server: Address,
  port: number,
  recording: Recording,
): Promise<RecordingProxy> {
  const target = new URL(server.base);
  if (LOCAL_NAME.test(target.host) && Number(target.port || 80) === port) {
    throw new InputError(
      `${server.base} is where the proxy itself would listen.`,
      "Name the model's server with --host, or another port with --port.",
    );
  }
  const client = target.protocol === "https:" ? https : http;
  const agent = new client.Agent({ keepAlive: true, noDelay: true, timeout: IDLE_CONNECTION_MS });
  const login = basicLogin(server);
  const inFlight = new Set<ServerResponse>();

  // Loading a model or sending one can take any time, and an app may keep its connection as long as it likes.
  const listener = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const refusal = refusalOf(request);
    if (refusal) return refuse(response, 403, refusal);
    const headers = ["Host", target.host, ...headersWithout([CONNECTION_HEADER], request)];
    if (login && !request.headers.authorization) headers.push("Authorization", login);
    const path = target.pathname.replace(/\/$/, "") + request.url;
    inFlight.add(response.once("close", () => inFlight.delete(response)));
    try {
      const onward = client.request(target, { agent, method: request.method, path, headers });
      if (request.method === "POST" && RECORDED_PATH.test(pathOf(request)))
        record(request, headers, onward, response, recording);
      relay(request, onward, response, server.base);
    } catch (error) {
      refuse(response, 400, `swapgate record cannot pass this on: ${messageOf(error)}.`);
    }
  });
  try {
    await once(listener.listen(port, LOOPBACK), "listening");
  } catch (error) {
    throw new SetupError(`Cannot listen on port ${port}: ${messageOf(error)}.`, "Name another with --port.");
  }
  return {
    url: `http://${LOOPBACK}:${(listener.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      const closed = [...inFlight].map((response) => once(response, "close"));
      listener.close().closeAllConnections();
      await Promise.allSettled(closed);
      agent.destroy();
    },
  };
}

/** Host stops a site whose name was pointed at loopback, and Origin a page that calls loopback by its address. */
function refusalOf({ url = "", headers: { host = "", origin } }: IncomingMessage): string | undefined {
  if (!url.startsWith("/"))
    return "swapgate record forwards only to its own server. Use its address as the base URL.";
  if (!LOCAL_NAME.test(host)) return `swapgate record answers only as ${LOOPBACK} or localhost.`;
  if (origin === undefined || APP_ORIGIN.test(origin) || LOCAL_NAME.test(origin.replace(/^https?:\/\//, "")))
    return undefined;
  return "swapgate record does not answer pages from other sites.";
}

function refuse(response: ServerResponse, status: number, error: string): void {
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify({ error }));
}

function pathOf({ url = "" }: IncomingMessage): string {
  return url.replace(/\?.*/s, "");
}

/** The names and values of the other headers, in their own order and spelling. */
function headersWithout(names: RegExp[], { rawHeaders }: IncomingMessage): string[] {
  return rawHeaders.filter(
    (_, index) => !names.some((name) => name.test(rawHeaders[index - (index % 2)] ?? "")),
  );
}

/** Each piece goes on as it arrives, and a broken connection on one side breaks the other. */
function relay(
  request: IncomingMessage,
  onward: http.ClientRequest,
  response: ServerResponse,
  base: string,
): void {
  onward.on("response", (reply) => {
    response.sendDate = false;
    // The client's own connection decides how the body is framed.
    const headers = headersWithout([CONNECTION_HEADER, /^transfer-encoding$/i], reply);
    try {
      response.writeHead(reply.statusCode ?? 502, reply.statusMessage, headers).flushHeaders();
    } catch {
      response.destroy();
    }
    reply.on("error", () => response.socket?.end()).pipe(response);
  });
  onward.on("error", (error) => {
    request.resume();
    if (response.headersSent) return;
    refuse(response, 502, `swapgate record cannot reach ${base}: ${codeOf(error) ?? messageOf(error)}.`);
  });
  response.on("close", () => {
    if (!response.writableFinished) onward.destroy();
  });
  request.pipe(onward);
}

/** The secrets that a request held. `headers` are the names and values that were sent to the server, in turn. */
function keysIn(headers: readonly string[], { url = "" }: IncomingMessage): string[] {
  const fields = [...headers, ...[...new URLSearchParams(url.replace(/^[^?]*/, ""))].flat()];
  return fields
    .filter((_, index) => index % 2 === 1 && KEY_NAME.test(fields[index - 1] ?? ""))
    .flatMap(secretsIn);
}

function record(
  request: IncomingMessage,
  headers: readonly string[],
  onward: http.ClientRequest,
  response: ServerResponse,
  recording: Recording,
): void {
  const [startedAt, start] = [new Date(), performance.now()];
  const requestText = copyBody(request);
  let responseText = (): string | null => "";
  let isRecorded = false;
  const append = (status: number | null, partial: boolean): void => {
    if (isRecorded) return;
    isRecorded = true;
    recording.append(() => ({
      started_at: startedAt.toISOString(),
      path: pathOf(request),
      status,
      elapsed_ms: Math.round(performance.now() - start),
      partial,
      request: requestText(),
      response: responseText(),
    }));
  };
  onward.on("response", (reply) => {
    const { statusCode = 0 } = reply;
    const text = copyBody(reply);
    // An error may quote the key, even inside a stream with status 200.
    const keys = keysIn(headers, request).filter((key) => statusCode >= 300 || !PLACEHOLDER_KEY.test(key));
    responseText = () => {
      const body = text();
      return body && masker(keys)(body);
    };
    reply.on("end", () => append(statusCode, false));
  });
  response.on("close", () => append(response.headersSent ? response.statusCode : null, true));
}
