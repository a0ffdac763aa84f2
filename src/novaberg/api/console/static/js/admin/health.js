import { number } from "../format.js";
import { useLoad, usePolling } from "../hooks.js";
import { t, word } from "../language.js";
import { Badge, Card, Details, Table } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

const EVERY_MS = 3000;

// Each loads by itself: what is broken must not hide the card that says so.
function Polled({ title, path, children }) {
  const { api } = useSession();
  const loaded = useLoad(() => api.get(path));
  usePolling(loaded, EVERY_MS);
  return html`<${Card} title=${title} actions=${html`<${Badge} value=${loaded.data?.status} />`}
    ><${Loaded} from=${loaded}>${children}<//><//
  >`;
}

export function Health() {
  const part = ([name, { status, detail }]) =>
    html`<li>
      <span>${word(name)} <small>${detail}</small></span
      ><${Badge} value=${status} />
    </li>`;
  const parts = (health) => html`
    <${Details}
      of=${[
        [t("Connector"), health.connector],
        [t("Leaves this machine"), health.leaves_machine.join(", ") || t("nothing")],
      ]}
    />
    <ul class="list">
      ${Object.entries(health)
        .filter(([, one]) => one.status)
        .map(part)}
    </ul>
  `;
  const projections = [
    [t("Name"), (one) => html`${one.name} <small>${one.problem}</small>`],
    [t("Position"), (one) => number(one.position), "number"],
    [t("Lag"), (one) => number(one.lag), "number"],
  ];
  const chores = [
    [t("Name"), (one) => html`${one.name} <small>${one.problem}</small>`],
    [t("Queue"), (one) => one.queue],
    [t("Pairs waiting"), (one) => number(one.pairs), "number"],
  ];
  return html`
    <div class="columns">
      <div class="stack">
        <${Polled} title=${t("Health")} path="/health">${parts}<//>
        <${Polled} title=${t("Queues")} path="/admin/queues"
          >${(data) => html`<${Table} rows=${data.chores} columns=${chores} />`}<//
        >
      </div>
      <${Polled} title=${t("Projections")} path="/admin/projections"
        >${(data) => html`<${Table} rows=${data.projections} columns=${projections} />`}<//
      >
    </div>
  `;
}
