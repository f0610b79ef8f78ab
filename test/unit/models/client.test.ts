import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { HttpClient } from "../../../dist/models/http/client.js";

/** A server that answers `answers` requests on each connection, and drops it at the next. */
async function dropping(answers) {
  const seen = new Map();
  const server = createServer(({ socket }, response) => {
    seen.set(socket, (seen.get(socket) ?? 0) + 1);
    if (seen.get(socket) > answers) socket.destroy();
    else response.end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const client = new HttpClient({ base: `http://127.0.0.1:${server.address().port}` });
  onTestFinished(() => {
    client.close();
    server.close();
  });
  return { client, ask: () => client.json("/", z.object({})), requests: () => [...seen.values()] };
}

test("an untimed request is sent again when the server has closed the kept connection", async () => {
  const { ask, requests } = await dropping(1);
  expect([await ask(), await ask()]).toEqual([{}, {}]);
  expect(requests()).toEqual([2, 1]);
});

test("a stream is not sent again, since its time would be wrong", async () => {
  const { client, ask, requests } = await dropping(1);
  await ask();
  await expect(client.stream("/", {}).next()).rejects.toMatchObject({ fault: "unreachable" });
  expect(requests()).toEqual([2]);
});

test("a server that drops a new connection is asked once", async () => {
  const { ask, requests } = await dropping(0);
  await expect(ask()).rejects.toMatchObject({ fault: "unreachable" });
  expect(requests()).toEqual([1]);
});
