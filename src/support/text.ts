/** One line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const characters = [
    ...text
      .trim()
      .slice(0, length * 8)
      .replace(/\s+/g, " "),
  ];
  const whole = characters.length <= length && text.trim().length <= length * 8;
  return whole ? characters.join("") : `${characters.slice(0, length - 1).join("")}…`;
}

/** The first call of `toLocaleString` loads locale data, a noticeable share of a short run. */
export function withCommas(amount: number): string {
  return Number.isSafeInteger(amount)
    ? String(amount).replace(/\B(?=(\d{3})+$)/g, ",")
    : amount.toLocaleString("en-US");
}

export function countOf(count: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : plural}`;
}

export function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += 1;
  return count;
}

/** Quoted, where it must be, for a command that the user may paste into a shell. */
export function shellWord(text: string): string {
  if (process.platform === "win32")
    return /^[\w@+=:./\\-]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
