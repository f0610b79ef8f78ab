const MEGABYTES_PER_UNIT: Record<string, number> = { m: 1, g: 1024, t: 1024 * 1024 };

export const SIZE_HINT = "write a size with its unit, such as 20G or 512M";

/** "20G", "1.5 GiB" or "512mb" in megabytes (of 1,024 kB, as `free` counts); null if it is no size. */
export function parseSize(text: string): number | null {
  const [, amount = "", unit = ""] = /^\s*(\d+(?:[.,]\d{1,2})?)\s*([mgt])(?:i?b)?\s*$/i.exec(text) ?? [];
  return Number(amount.replace(",", ".")) * (MEGABYTES_PER_UNIT[unit.toLowerCase()] ?? 0) || null;
}
