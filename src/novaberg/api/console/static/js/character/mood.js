import { number, wallClock, when } from "../format.js";
import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { Chart, colour, Radar, series } from "../parts/chart.js";
import { Card, Details } from "../parts/layout.js";
import { Empty, Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";
import { SECTORS, signOf, SPEAKERS } from "./octagon.js";

const READINGS = 400;
const TICKS = 7;

export function Mood() {
  const { api } = useSession();
  const history = useLoad(
    async () => (await api.get("/emotionen/{user}/history", { limit: READINGS })).readings,
  );
  const none = html`<${Empty} icon="character" title=${t("Nothing here yet")}
    >${t("Feelings show here once you have talked.")}<//
  >`;
  return html`<${Loaded} from=${history} empty=${none}
    >${(readings) => html`<${Moods} readings=${readings} />`}<//
  >`;
}

function Moods({ readings }) {
  const { api, names } = useSession();
  // A mood is gone within hours, so it starts at the last message.
  const [index, setIndex] = useState(0);
  const at = readings[index].said_at;
  const state = useLoad(() => api.get("/emotionen/{user}", { as_of: at }), [at]);
  const weights = ({ feelings }) =>
    SECTORS.map(({ emotions }) =>
      Math.max(0, ...feelings.filter((one) => emotions.includes(one.emotion)).map((one) => one.weight)),
    );
  const described = (one) =>
    [word(one.emotion), `${t("arousal")} ${number(one.arousal, 2)}`, word(one.vector)].join(" · ");
  const drawn = (data) => html`
    <${Radar}
      label=${t("Both speakers' feelings")}
      from=${data}
      axes=${SECTORS.map((one) => word(one.emotions[0]))}
      datasets=${() => SPEAKERS.map((who) => series(names[who], who, weights(data[who])))}
    />
    <${Details}
      of=${[...SPEAKERS.map((who) => [names[who], described(data[who])]), [t("Kind of talk"), word(data.cluster)]]}
    />
    ${data.user.stand_in && html`<${Hint}>${t("Rules read this, and no model.")}<//>`}
  `;
  const last = readings.length - 1;
  return html`
    <div class="columns narrow-first">
      <${Card} title=${when(at)}><${Loaded} from=${state}>${drawn}<//><//>
      <${Card} title=${t("Over time")}>
        <${Chart}
          label=${t("Both speakers' feelings")}
          from=${at}
          describe=${() => historyChart(readings, names, at, setIndex)}
        />
        <input
          type="range"
          aria-label=${t("Choose a message")}
          aria-valuetext=${when(at)}
          min="0"
          max=${last}
          value=${last - index}
          onInput=${(event) => setIndex(last - event.target.valueAsNumber)}
        />
        <${Hint}>${t("Each dot is a message with a feeling. Choose one to see the mood then.")}<//>
      <//>
    </div>
  `;
}

function historyChart(readings, names, chosenAt, onChoice) {
  const points = readings.map((one, index) => ({
    ...one,
    index,
    x: wallClock(one.said_at),
    y: signOf(one.emotion) * one.arousal,
  }));
  const felt = (who) => points.filter((one) => one.observer === who && one.emotion !== "neutral");
  const pointRadius = ({ raw }) => (raw?.said_at === chosenAt ? 8 : 4);
  const datasets = SPEAKERS.map((who) => ({
    ...series(names[who], who, felt(who)),
    pointRadius,
    clip: false,
    pointStyle: who === "user" ? "circle" : "rectRot",
  }));
  const sides = { "-1": t("bad"), 1: t("good") };
  const options = {
    scales: {
      x: {
        min: points.at(-1).x,
        max: points[0].x,
        grid: { display: false },
        ticks: { count: TICKS, callback: (ms) => when(ms, "tick") },
      },
      y: {
        min: -1,
        max: 1,
        grid: { color: ({ tick }) => colour(tick.value ? "line" : "edge") },
        ticks: { stepSize: 0.5, callback: (y) => sides[y] ?? "" },
      },
    },
    plugins: { tooltip: { callbacks: { label: ({ raw }) => `${when(raw.said_at)}: ${word(raw.emotion)}` } } },
    onClick: (_, [hit]) => hit && onChoice(datasets[hit.datasetIndex].data[hit.index].index),
  };
  return { type: "scatter", data: { datasets }, options };
}
