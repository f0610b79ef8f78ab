import { alternativesOf, type Call, type ExpectedCall } from "../cases/tools.js";
import { fitsCall } from "../checks/expected-calls.js";
import type { ToolCall } from "../models/message.js";
import type { JsonObject } from "../support/json.js";
import { maximumMatching } from "../support/matching.js";
import { asPattern, widenPattern } from "./widen-json.js";

/**
 * Expectations that `calls` meet too. One that no call fits is widened to a spare call of its tool, else to
 * any spare call, and else becomes optional. Calls that are still spare are added as optional, unless allowed.
 */
export function widenCalls(
  expected: ExpectedCall[],
  calls: ToolCall[],
  othersAllowed: boolean,
): ExpectedCall[] {
  const order = expected.toSorted((a, b) => Number(a.optional ?? false) - Number(b.optional ?? false));
  const partners = maximumMatching(order, calls, fitsCall);
  const spare = calls.filter((_, index) => !partners.includes(index));
  const take = (fits: (call: ToolCall) => boolean): ToolCall | undefined => {
    const index = spare.findIndex(fits);
    return index < 0 ? undefined : spare.splice(index, 1)[0];
  };

  const widened = new Map<ExpectedCall, ExpectedCall>();
  const unmet = order.filter((_, index) => partners[index] === undefined);
  for (const entry of unmet) {
    const call = take(({ name }) => alternativesOf(entry).some((one) => one.name === name));
    if (call) widened.set(entry, withArgumentsOf(entry, call));
  }
  for (const entry of unmet.filter((each) => !widened.has(each) && !each.optional)) {
    const call = take(() => true);
    widened.set(
      entry,
      call ? { any_of: [...alternativesOf(entry), asCall(call)] } : { ...entry, optional: true },
    );
  }
  const further = othersAllowed ? [] : spare.map((call) => ({ ...asCall(call), optional: true }));
  return [...expected.map((entry) => widened.get(entry) ?? entry), ...further];
}

function withArgumentsOf(entry: ExpectedCall, call: ToolCall): ExpectedCall {
  const widen = <T extends Partial<Call>>(one: T): T => ({
    ...one,
    arguments: widenPattern(one.arguments ?? {}, call.arguments),
  });
  if (!entry.any_of) return widen(entry);
  const index = entry.any_of.findIndex(({ name }) => name === call.name);
  return { ...entry, any_of: entry.any_of.map((one, at) => (at === index ? widen(one) : one)) };
}

export function asCall(call: { name: string; arguments?: unknown }): Call {
  return { name: call.name, arguments: asPattern(call.arguments ?? {}) as JsonObject };
}
