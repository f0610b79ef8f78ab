import type { JSX } from "hono/jsx/jsx-runtime";
import { STATUS_TONES } from "../../report/document.js";
import { highlight } from "../../report/html/highlight.js";
import { Marked } from "../../report/html/mark.js";
import { type JsonObject, stringifyJson } from "../../support/json.js";
import { countOf } from "../../support/text.js";
import { hasLabel, type Label } from "../answers.js";
import { asList } from "../fields.js";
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
  all: JudgedAnswer[];
}

export function AnswerView({ answer, offer, fields, all }: Props): JSX.Element {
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
      {offer && <OfferView {...{ answer, offer, fields, all }} />}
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

function OfferView({ answer, offer, fields, all }: Props & { offer: Offer }): JSX.Element {
  const missed = asList(fields.covers).findIndex((point) =>
    answer.judgement.failures.includes(`uncovered:${asList(point)[0]}`),
  );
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
        <Button class="primary" decision={{ type: "widen", answer: answer.key }} shortcut="w">
          Widen
        </Button>
        <Effect now={all} later={offer.answers} />
      </div>
      {missed >= 0 && (
        <div class="actions">
          <Button
            decision={{ type: "reword", index: missed, text: "" }}
            ask="Another wording of this point"
            shortcut="a"
          >
            Add a wording
          </Button>
          <small>Or select how this answer says "{String(asList(asList(fields.covers)[missed])[0])}".</small>
        </div>
      )}
    </div>
  );
}

/** What a change would do to the answers, before it is made. */
export function Effect({ now, later }: { now: JudgedAnswer[]; later: JudgedAnswer[] }): JSX.Element {
  const turning = (label: Label, passes: boolean): number =>
    later.filter(
      (answer, at) => hasLabel(answer, label) && answer.passes === passes && now[at]?.passes !== passes,
    ).length;
  const [caught, missed, lost] = [turning("bad", false), turning("bad", true), turning("good", false)];
  return (
    <small class="effect">
      {later.length > 0 && (
        <span>{`${later.filter(({ passes }) => passes).length} of ${later.length} would pass`}</span>
      )}
      {caught > 0 && <b class="good">catches {countOf(caught, "wrong answer")}</b>}
      {missed > 0 && <b class="bad">lets {countOf(missed, "wrong answer")} pass</b>}
      {lost > 0 && <b class="bad">fails {countOf(lost, "right answer")}</b>}
    </small>
  );
}
