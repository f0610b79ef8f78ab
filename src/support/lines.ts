/** The lines of streamed text that are not blank, with their numbers. The last counts even when nothing ends it. */
export async function* numberedLines(
  pieces: AsyncIterable<string>,
): AsyncGenerator<{ number: number; text: string }> {
  let unfinished = "";
  let number = 0;
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const text of lines) {
      number += 1;
      if (text.trim() !== "") yield { number, text };
    }
  }
  if (unfinished.trim() !== "") yield { number: number + 1, text: unfinished };
}
