import type { JSX } from "hono/jsx/jsx-runtime";
import type { Turn } from "../../cases/history.js";
import { messagesOf, turnOf } from "../../cases/request.js";
import { turnCount } from "../../cases/turns.js";
import { stringifyJson } from "../../support/json.js";
import { countOf, excerpt } from "../../support/text.js";
import { asList, type CheckItem, checksIn } from "../fields.js";
import type { CaseTurn, JudgedAnswer } from "../turn.js";
import { AnswerView, Effect, type Offer } from "./answer.js";
import { Button } from "./button.js";
import { Value } from "./value.js";

export interface Suggestion extends CheckItem {
  /** As they would be judged once it is accepted. Undefined if it cannot be accepted yet. */
  answers: JudgedAnswer[] | undefined;
}

interface Props {
  turn: CaseTurn;
  kept: boolean;
  answers: JudgedAnswer[];
  suggestions: Suggestion[];
  offers: Map<string, Offer>;
}

export function CaseView({ turn, kept, answers, suggestions, offers }: Props): JSX.Element {
  const { obstacle } = turn.filed.file;
  const passing = answers.filter(({ passes }) => passes).length;
  return (
    <fieldset disabled={obstacle !== undefined}>
      {obstacle && <p class="card caution">{obstacle}</p>}
      <section class="card">
        <Heading turn={turn} />
        <Prompt turn={turn} />
      </section>
      <div class="columns">
        <section id="answers">
          <h3>
            Answers <span>{answers.length > 0 && `${passing} of ${answers.length} pass`}</span>
          </h3>
          {answers.map((answer) => (
            <AnswerView answer={answer} offer={offers.get(answer.key)} fields={turn.fields} all={answers} />
          ))}
          {answers.length === 0 && (
            <p class="card quiet">
              No answer is stored. To see a model's, name its record: swapgate curate RECORD
            </p>
          )}
        </section>
        <div>
          <Checks turn={turn} />
          {suggestions.length > 0 && <Suggestions suggestions={suggestions} now={answers} />}
        </div>
      </div>
      <div class="decide">
        <Button decision={{ type: "require", text: "" }} ask="Words that an answer must hold" shortcut="r">
          Require words
        </Button>
        <Button decision={{ type: "forbid", text: "" }} ask="Text that an answer must not hold" shortcut="f">
          Forbid words
        </Button>
        <Button class="drop" decision={{ type: "drop" }} shortcut="d">
          Drop
        </Button>
        <Button class="primary" decision={{ type: "keep" }} shortcut="enter">
          {kept ? "Kept; go on" : "Keep"}
        </Button>
      </div>
    </fieldset>
  );
}

function Heading({ turn }: { turn: CaseTurn }): JSX.Element {
  const { file, entry, testCase } = turn.filed;
  const { id, job, critical } = testCase;
  const turns = turnCount(testCase);
  return (
    <div class="heading">
      <div>
        <h2>{id}</h2>
        <small>
          {file.path}:{entry.lineOf([])}
        </small>
      </div>
      {turns > 1 && (
        <button type="button" data-key="t" data-turn={(turn.number % turns) + 1}>
          Turn {turn.number} of {turns}
          <kbd>T</kbd>
        </button>
      )}
      <Button id="move" decision={{ type: "move", text: "" }} ask="Move to the job" shortcut="m">
        Job: <bdi>{excerpt(job, 30)}</bdi>
      </Button>
      <Button decision={{ type: "critical", critical: !critical }} pressed={critical} shortcut="c">
        Critical
      </Button>
    </div>
  );
}

/** The last question and what follows it stand open. What leads up to it is often long, and the same in a whole job. */
function Prompt({ turn }: { turn: CaseTurn }): JSX.Element {
  const { testCase } = turn.filed;
  const { follow_ups = [], tools = [] } = testCase;
  const messages = [...messagesOf(testCase), ...follow_ups.slice(0, turn.number - 1).map(turnOf)];
  const question = messages.findLastIndex(({ role }) => role === "user");
  const earlier = messages.slice(0, question);
  return (
    <div class="prompt">
      {earlier.length > 0 && (
        <details>
          <summary>
            <b>{earlier.length === 1 ? earlier[0]?.role : countOf(earlier.length, "earlier message")}</b>{" "}
            {excerpt(earlier[0]?.content ?? "", 200)}
          </summary>
          {earlier.map((message) => (
            <Message message={message} />
          ))}
        </details>
      )}
      {tools.length > 0 && (
        <details>
          <summary>
            <b>{countOf(tools.length, "tool")}</b> {tools.map(({ name }) => name).join(", ")}
          </summary>
          <Value value={tools} />
        </details>
      )}
      {messages.slice(question).map((message) => (
        <Message message={message} />
      ))}
    </div>
  );
}

function Message({ message }: { message: Turn }): JSX.Element {
  const { role, content, images = [], tool_calls = [] } = message;
  const calls = tool_calls.map((call) => `${call.name}(${stringifyJson(call.arguments)})`);
  return (
    <div class="message">
      <small>
        {role}
        {images.length > 0 && `, with ${countOf(images.length, "image")}`}
      </small>
      <div class="text">{[content, ...calls].filter(Boolean).join("\n")}</div>
    </div>
  );
}

function Checks({ turn }: { turn: CaseTurn }): JSX.Element {
  const checks = checksIn(turn.fields);
  return (
    <section id="checks">
      <h3>Checks</h3>
      <ul class="card">
        {checks.map(({ field, index, value }) => (
          <li>
            <div>
              <code>{field}</code>
              <Value value={field === "covers" ? asList(value).join("  |  ") : value} />
            </div>
            {field === "covers" && index !== undefined && (
              <Button
                class="small"
                decision={{ type: "reword", index, text: "" }}
                ask="Another wording of this point"
                label="Accept another wording"
              >
                +
              </Button>
            )}
            <Button class="small" decision={{ type: "remove", field, index }} label={`Remove ${field}`}>
              ✕
            </Button>
          </li>
        ))}
        {checks.length === 0 && <li class="quiet">None yet. Select words in an answer to require them.</li>}
      </ul>
    </section>
  );
}

function Suggestions({ suggestions, now }: { suggestions: Suggestion[]; now: JudgedAnswer[] }): JSX.Element {
  return (
    <section id="suggestions">
      <h3>Suggested</h3>
      <ul class="card">
        {suggestions.map(({ field, index, value, answers }, place) => (
          <li>
            <div>
              <code>{field}</code>
              <Value value={value} />
              {answers ? (
                <Effect now={now} later={answers} />
              ) : (
                <small>Does not fit the case's other checks</small>
              )}
            </div>
            <Button
              decision={{ type: "accept", field, index }}
              shortcut={place < 9 ? String(place + 1) : undefined}
            >
              Accept
            </Button>
            <Button class="small" decision={{ type: "dismiss", field, index }} label={`Dismiss ${field}`}>
              ✕
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
