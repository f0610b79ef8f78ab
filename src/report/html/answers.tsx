import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ShownTurn } from "../document.js";
import { differenceOf } from "./difference.js";
import { cutAt, highlight, type Span } from "./highlight.js";
import type { Pictures } from "./pictures.js";

export interface Answer {
  label: string;
  /** Null where there is no answer. */
  turns: ShownTurn[] | null;
  /** Text that a check objected to. */
  quotes?: string[];
  /** What stands under the answer. */
  footer?: Child;
}

interface Marks {
  quotes: string[];
  tag: "del" | "ins";
  changed: Map<ShownTurn, Span[]>;
}

/** Side by side, each marked where it differs from the first. Of two, the first is marked as well. */
export function Answers({ answers, pictures }: { answers: Answer[]; pictures?: Pictures }): JSX.Element {
  const [first, ...others] = answers.filter(({ turns }) => turns);
  const changed = new Map<ShownTurn, Span[]>();
  const notes = new Map<Answer, string>();
  for (const other of others) {
    const pairs = pairsOf(first?.turns ?? [], other.turns ?? []);
    const differences = pairs.map(([before, after]) => {
      const difference = differenceOf(before?.text ?? "", after?.text ?? "");
      if (difference && before && others.length === 1) changed.set(before, difference.before);
      if (difference && after) changed.set(after, difference.after);
      return difference;
    });
    if (pairs.every(([before, after]) => before?.text === after?.text))
      notes.set(other, "Same as the first.");
    else if (differences.includes(null)) notes.set(other, "Too unlike the first to mark every difference.");
    else notes.set(other, "Shaded where it differs from the first.");
  }
  return (
    <div class="answers">
      {answers.map((answer) => (
        <article>
          <h3>{answer.label}</h3>
          {answer.turns && (
            <Turns
              turns={answer.turns}
              pictures={pictures}
              marks={{ quotes: answer.quotes ?? [], tag: answer === first ? "del" : "ins", changed }}
            />
          )}
          {notes.has(answer) && <p class="quiet compared">{notes.get(answer)}</p>}
          {answer.footer}
        </article>
      ))}
    </div>
  );
}

/** The last replies are compared with each other, and the earlier ones in their order. */
function pairsOf(first: ShownTurn[], other: ShownTurn[]): [ShownTurn | undefined, ShownTurn | undefined][] {
  const [before = [], after = []] = [first, other].map((turns) => turns.filter(({ isAnswer }) => isAnswer));
  const last: [ShownTurn | undefined, ShownTurn | undefined] = [before.pop(), after.pop()];
  const length = Math.max(before.length, after.length);
  return [...Array.from({ length }, (_, index): typeof last => [before[index], after[index]]), last];
}

/** A lone turn needs no speaker beside it. */
export function Turns(props: { turns: ShownTurn[]; pictures?: Pictures; marks?: Marks }): JSX.Element {
  const { turns, pictures, marks } = props;
  const contents = turns.map((turn) => (
    <>
      {turn.images?.map((image) => pictures?.show(image))}
      <div class={turn.isAnswer ? "text answer" : "text prompt"} tabindex={0}>
        {marks && turn.isAnswer ? markedText(turn, marks) : turn.text}
      </div>
    </>
  ));
  if (contents.length === 1) return <>{contents}</>;
  return (
    <ol class="turns">
      {turns.map(({ speaker, isAnswer }, index) => (
        <li class={isAnswer ? "reply" : undefined}>
          <small>{speaker}</small>
          {contents[index]}
        </li>
      ))}
    </ol>
  );
}

function markedText(turn: ShownTurn, { quotes, tag: Tag, changed }: Marks): Child[] {
  let offset = 0;
  return highlight(turn.text, quotes).map(({ text, marked }) => {
    const spans = (changed.get(turn) ?? []).map(([start, end]): Span => [start - offset, end - offset]);
    offset += text.length;
    const parts = cutAt(text, spans).map((part) => (part.marked ? <Tag>{part.text}</Tag> : part.text));
    return marked ? <mark>{parts}</mark> : parts;
  });
}
