// Profiles and wheels.
import { number, when } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { t, word } from "../language.js";
import { Radar, series } from "../parts/chart.js";
import { Action, Modal, tell } from "../parts/dialogs.js";
import { Quote } from "../parts/facts.js";
import { Card, Details, More } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";
import { SPEAKERS } from "./octagon.js";

export function Nature() {
  const { api, names, canWrite } = useSession();
  const nature = useLoad(() => api.get("/character/{user}"));
  const [opened, setOpened] = useState(null);
  const order = () =>
    api
      .post("/pixie/{user}/orders", { kind: "profiles" })
      .then(() => tell(t("Pixie will take it up within minutes.")));
  const none = html`
    <${Empty} icon="character" title=${t("No profiles yet")}>
      <p>${t("With an analysis model, Pixie forms a picture of both of you as you talk.")}</p>
      ${canWrite && html`<${Action} class="primary" run=${order}>${t("Form it now")}<//>`}
    <//>
  `;
  const profile = (one) => html`
    <div>
      <div class="heading">
        <h3>${word(one.kind)}</h3>
        <button class="link" onClick=${() => setOpened(one)}>${t("Sources and history")}</button>
      </div>
      <p class="lines">${one.text}</p>
    </div>
  `;
  const drawn = ({ profiles, wheels }) => html`
    <div class="columns">
      ${[
        ...Map.groupBy(
          wheels.filter((one) => one.measured),
          (one) => one.wheel,
        ),
      ].map(([name, both]) => html`<${Wheel} name=${name} both=${both} />`)}
    </div>
    <div class="columns">
      ${SPEAKERS.map((who) => html`<${Card} title=${names[who]}>${profiles.filter((one) => one.observer === who).map(profile)}<//>`)}
    </div>
  `;
  return html`
    <${Loaded} from=${nature}>${(data) => (data.profiles.length ? drawn(data) : none)}<//>
    ${opened && html`<${Versions} ...${opened} onClose=${() => setOpened(null)} />`}
  `;
}

function Wheel({ name, both }) {
  const { names } = useSession();
  const spokes = Object.keys(both[0].spokes);
  const datasets = () =>
    both.map((one) =>
      series(
        names[one.observer],
        one.observer,
        spokes.map((spoke) => one.spokes[spoke]),
      ),
    );
  return html`
    <${Card} title=${name === "regard" ? t("Regard") : t("Initiative")}>
      <${Radar} label=${word(name)} axes=${spokes.map(word)} datasets=${datasets} from=${both[0]} />
      <${Details} of=${both.map((one) => [names[one.observer], number(one.value, 2)])} />
    <//>
  `;
}

function Versions({ observer, kind, onClose }) {
  const { api, names } = useSession();
  const versions = usePages(
    (after) => api.get("/character/{user}/profiles", { observer, kind, after }),
    "profiles",
  );
  const version = (one) => html`
    <h3>
      ${when(one.distilled_at)}
      <small
        >${t("{model}, from {count} messages", { model: one.model, count: one.message_ids.length })}</small
      >
    </h3>
    <p class="lines">${one.text}</p>
    ${one.citations.map((cited) => html`<${Quote} text=${cited.quote} />`)}
  `;
  return html`
    <${Modal} drawer title="${names[observer]}: ${word(kind)}" onClose=${onClose}>
      <${Loaded} from=${versions}>${(all) => all.map(version)}<//>
      <${More} pages=${versions} />
    <//>
  `;
}
