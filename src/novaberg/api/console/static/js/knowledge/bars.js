// Each fact's validity as a bar, under a line at the moment that is looked at.
import { today, wallClock, when } from "../format.js";
import { word } from "../language.js";
import { useWording, validity } from "../parts/facts.js";
import { html } from "../ui.js";

export function Bars({ facts, span, trueAt, onChoice }) {
  const { sentence } = useWording();
  const percent = (ms) => 100 * Math.min(1, Math.max(0, (ms - span.start) / (span.end - span.start)));
  const cursor = { left: `${percent(trueAt ?? today())}%` };
  const order = (fact) => `${fact.distance} ${fact.subject} ${fact.relation} ${fact.valid_from}`;
  function row(fact) {
    const from = percent(wallClock(fact.valid_from));
    const to = fact.valid_to ? percent(wallClock(fact.valid_to)) : 100;
    return html`
      <li key=${fact.id}>
        <button class=${fact.status} onClick=${() => onChoice(fact.id)}>
          <span>${sentence(fact)}</span>
          <small>${validity(fact)}<span class="unseen">, ${word(fact.status)}</span></small>
          <span class="track"
            ><span class="bar" style=${{ left: `${from}%`, width: `${to - from}%` }}></span
            ><span class="cursor" style=${cursor}></span
          ></span>
        </button>
      </li>
    `;
  }
  return html`
    <div class="heading axis">
      <small>${when(span.start, "day")}</small><small>${when(span.end, "day")}</small>
    </div>
    <ul class="bars">
      ${facts.toSorted((a, b) => order(a).localeCompare(order(b))).map(row)}
    </ul>
  `;
}
