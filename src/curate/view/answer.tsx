import type { JSX } from "hono/jsx/jsx-runtime";
import { STATUS_TONES } from "../../report/document.js";
import { highlight } from "../../report/html/highlight.js";
import { Marked } from "../../report/html/mark.js";
import { type JsonObject, stringifyJson } from "../../support/json.js";
import { countOf } from "../../support/text.js";
import { hasLabel, type Label } from "../answers.js";
import type { JudgedAnswer } from "../turn.js";
import { Button } from "./button.js";
import { Value } from "./value.js";

/** A widening, and the answers as they would be judged after it. */
export interface Offer {
  changes: JsonObject;
  answers: JudgedAnswer[];
}

const STATUS_WORDS = {
  pass: "passes",
  warn: "passes with a warning",
  fail: "fails",
  error: "cannot be judged",
};

interface Props {
  answer: JudgedAnswer;
  offer: Offer | undefined;
  fields: JsonObject;
}

export function AnswerView({ answer, offer, fields }: Props): JSX.Element {
  const { key, text, calls, sources, judgement, passes, contradicts } = answer;
  const quotes = judgement.findings.flatMap(({ quote }) => quote ?? []);
  const labelButton = (label: Label, words: string, shortcut: string): JSX.Element => {
    const pressed = hasLabel(answer, label);
    return (
      <Button
        class={label}
        decision={{ type: "label", answer: key, label: pressed ? null : label }}
        {...{ pressed, shortcut }}
      >
        {words}
      </Button>
    );
  };
  return (
    <article class="card answer" data-answer={key}>
      <div class="byline">
        <Marked tone={STATUS_TONES[judgement.status]} text={STATUS_WORDS[judgement.status]} />
        <small>{sources.join(" · ") || "sample"}</small>
      </div>
      {(text !== "" || calls.length === 0) && (
        <div class="text reply">
          {highlight(text, quotes).map((part) => (part.marked ? <mark>{part.text}</mark> : part.text))}
        </div>
      )}
      {calls.map((call) => (
        <div class="text">{`${call.name}(${stringifyJson(call.arguments)})`}</div>
      ))}
      {judgement.findings.map(({ code, severity, explanation }) => (
        <p class={`finding ${severity}`}>
          <code>{code}</code> {explanation}
        </p>
      ))}
      <div class="actions">
        {labelButton("good", "This is right", "y")}
        {labelButton("bad", "This is wrong", "n")}
      </div>
      {offer && <OfferView answer={key} offer={offer} fields={fields} />}
      {contradicts && !offer && (
        <p class="offer">
          {passes
            ? "It is wrong, but it passes. Require or forbid words, or accept a suggestion that fails it."
            : "It is right, but it fails, and no change to this case's checks lets it pass."}
        </p>
      )}
    </article>
  );
}

function OfferView({
  answer,
  offer,
  fields,
}: {
  answer: string;
  offer: Offer;
  fields: JsonObject;
}): JSX.Element {
  return (
    <div class="offer">
      <p>It is right, but it fails. The smallest change that lets it pass:</p>
      {Object.entries(offer.changes).map(([field, value]) => (
        <div>
          <code>{value === undefined ? `${field} is removed` : field}</code>
          {fields[field] !== undefined && <Value value={fields[field]} tone="before" />}
          {value !== undefined && <Value value={value} tone="after" />}
        </div>
      ))}
      <div class="actions">
        <Button class="primary" decision={{ type: "widen", answer }} shortcut="w">
          Widen
        </Button>
        <Effect answers={offer.answers} />
      </div>
    </div>
  );
}

/** What a change would do to the answers, before it is made. */
export function Effect({ answers }: { answers: JudgedAnswer[] }): JSX.Element {
  const count = (fits: (answer: JudgedAnswer) => boolean): number => answers.filter(fits).length;
  const wrongPassing = count(({ contradicts, passes }) => contradicts && passes);
  const rightFailing = count(({ contradicts, passes }) => contradicts && !passes);
  return (
    <small>
      {answers.length > 0 && `${count(({ passes }) => passes)} of ${answers.length} would pass`}
      {wrongPassing > 0 && <b class="bad">; {countOf(wrongPassing, "wrong answer")} among them</b>}
      {rightFailing > 0 && <b class="bad">; {countOf(rightFailing, "right answer")} would fail</b>}
    </small>
  );
}
