import { getOrInsert } from "./collections.js";

/** Works a value out when it is first asked for, and keeps it. For the few keys of a fixed set. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => getOrInsert(values, key, compute);
}
