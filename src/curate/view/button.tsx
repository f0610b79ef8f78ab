import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Decision } from "../decisions.js";

const SHOWN: Record<string, string> = { enter: "↵" };

interface Props {
  children?: Child;
  /** As `KeyboardEvent.key` names it, in lower case. */
  shortcut?: string;
  decision?: Decision;
  /** The question by which the page asks for the decision's `text`, unless words are selected. */
  ask?: string;
  id?: string;
  class?: string;
  label?: string;
  pressed?: boolean;
}

/** The page's script knows no decision: it sends the one that a button carries. */
export function Button({ children, shortcut, decision, ask, label, pressed, ...rest }: Props): JSX.Element {
  return (
    <button
      type="button"
      data-key={shortcut}
      data-decision={decision && JSON.stringify(decision)}
      data-ask={ask}
      aria-label={label}
      title={label}
      aria-pressed={pressed === undefined ? undefined : pressed ? "true" : "false"}
      {...rest}
    >
      {children}
      {shortcut && <kbd>{SHOWN[shortcut] ?? shortcut.toUpperCase()}</kbd>}
    </button>
  );
}
