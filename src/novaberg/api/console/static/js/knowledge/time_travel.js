// The two clocks. Recorded time comes in bursts, so its slider steps from one change to the next.
import { DAY_MS, isoDay, today, wallClock, when } from "../format.js";
import { t } from "../language.js";
import { html } from "../ui.js";

const MARGIN_MS = 21 * DAY_MS;
const FURTHEST_AHEAD_MS = 730 * DAY_MS;

const startOfDay = (ms) => Math.floor(ms / DAY_MS) * DAY_MS;

export function spanOf({ mostly_from, latest }) {
  const last = Math.min(Math.max(wallClock(latest), today()), today() + FURTHEST_AHEAD_MS);
  return {
    start: startOfDay(Math.min(wallClock(mostly_from), today()) - MARGIN_MS),
    end: startOfDay(last + MARGIN_MS),
  };
}

export function TimeTravel({ known, span, moment, onChange }) {
  const { trueAt, knownAt } = moment;
  const day = startOfDay(trueAt ?? today());
  const step = knownAt ? known.indexOf(knownAt) : known.length;
  const [trueText, knownText] = [
    trueAt ? when(day, "day") : t("now"),
    knownAt ? when(knownAt, "second") : t("now"),
  ];
  const setDay = (ms) =>
    onChange({ knownAt, trueAt: Number.isNaN(ms) || ms === startOfDay(today()) ? null : ms });
  const setStep = (event) => onChange({ trueAt, knownAt: known[event.target.valueAsNumber] ?? null });
  return html`
    <div class="card time-travel">
      <div>
        <div class="heading">
          <label for="true-at">${t("True at")}</label>
          <input
            type="date"
            aria-label=${t("An exact day")}
            value=${isoDay(day)}
            onChange=${(event) => setDay(event.target.valueAsNumber)}
          />
        </div>
        <input
          id="true-at"
          type="range"
          min=${span.start}
          max=${span.end}
          step=${DAY_MS}
          value=${day}
          aria-valuetext=${trueText}
          onInput=${(event) => setDay(event.target.valueAsNumber)}
        />
        <small>${t("How the world was on that day.")}</small>
      </div>
      <div>
        <div class="heading"><label for="known-at">${t("Known at")}</label><output>${knownText}</output></div>
        <input
          id="known-at"
          type="range"
          min="0"
          max=${known.length}
          value=${step}
          aria-valuetext=${knownText}
          onInput=${setStep}
        />
        <small>${t("What Novaberg had learned by then.")}</small>
      </div>
      <button disabled=${!trueAt && !knownAt} onClick=${() => onChange({ trueAt: null, knownAt: null })}>
        ${t("Back to now")}
      </button>
    </div>
  `;
}
