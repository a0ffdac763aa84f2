// Goals, curiosity, and what Pixie has in hand for this pair.
import { number, when } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { t, word } from "../language.js";
import { Action, ask } from "../parts/dialogs.js";
import { Field } from "../parts/forms.js";
import { Badge, Card, Meter, More, Table } from "../parts/layout.js";
import { Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

const ORDERS_PER_PAGE = 20;

export const Plans = () =>
  html`<div class="columns"><${Goals} /><${Thoughts} /></div>
    <${Orders} />`;

function Adding({ label, name, path, onAdded }) {
  const { api, canWrite } = useSession();
  const content = html`<${Field} name=${name} label=${t("Text")} required />`;
  const open = () =>
    ask({ title: label, submit: t("Add"), content, run: (values) => api.post(path, values).then(onAdded) });
  return canWrite && html`<button onClick=${open}>${label}</button>`;
}

function Goals() {
  const { api, canWrite } = useSession();
  const nature = useLoad(() => api.get("/character/{user}"));
  const retire = (goal) =>
    api.put(`/character/{user}/goals/${goal.id}`, { motivation: 0 }).then(nature.reload);
  const row = (goal) => html`
    <div>
      <div class="heading">
        <span>${goal.text}</span>
        ${canWrite && goal.term !== "short" && html`<${Action} class="link" run=${() => retire(goal)}>${t("Drop")}<//>`}
      </div>
      <${Meter} label=${t("{term}-term", { term: word(goal.term) })} value=${goal.motivation} />
    </div>
  `;
  const drawn = ({ goals, gaps }) => html`
    ${goals.length ? goals.map(row) : html`<${Hint}>${t("It has no goals yet.")}<//>`}
    ${
      gaps.length > 0 &&
      html`<h3>${t("Curious about")}</h3>
        <div class="row">${gaps.map((gap) => html`<span class="badge">${gap.topic}</span>`)}</div>`
    }
  `;
  return html`
    <${Card}
      title=${t("Goals")}
      actions=${html`<${Adding} label=${t("Give it a goal")} name="text" path="/character/{user}/goals" onAdded=${nature.reload} />`}
    >
      <${Loaded} from=${nature}>${drawn}<//>
    <//>
  `;
}

function Thoughts() {
  const { api } = useSession();
  const state = useLoad(() => api.get("/pixie/{user}"));
  const drawn = ({ thoughts, gate, gate_at }) => html`
    <ul class="list">
      ${thoughts.map((one) => html`<li><span>${one.text}</span><${Badge} value=${one.kind} /></li>`)}
    </ul>
    ${!thoughts.length && html`<${Hint}>${t("Nothing waits to be said.")}<//>`}
    ${gate && html`<${Hint}>${t("The gate that last decided: {gate}, {date}", { gate: word(gate), date: when(gate_at) })}<//>`}
  `;
  return html`<${Card} title=${t("Waiting to be said")}><${Loaded} from=${state}>${drawn}<//><//>`;
}

function Orders() {
  const { api } = useSession();
  const orders = usePages(
    (after) => api.get("/pixie/{user}/orders", { after, limit: ORDERS_PER_PAGE }),
    "orders",
  );
  const columns = [
    [t("Topic"), (one) => one.topic],
    [t("Kind"), (one) => word(one.kind)],
    [t("State"), (one) => html`<${Badge} value=${one.state} /> <small>${word(one.reason)}</small>`],
    [t("Priority"), (one) => number(one.priority, 2), "number"],
  ];
  return html`
    <${Card}
      title=${t("Pixie's orders")}
      actions=${html`<${Adding} label=${t("Order a research")} name="topic" path="/pixie/{user}/orders" onAdded=${orders.reload} />`}
    >
      <${Loaded}
        from=${orders}
        empty=${html`<${Hint}>${t("A weighty question or a strong feeling gives Pixie something to do.")}<//>`}
      >
        ${(rows) => html`<${Table} rows=${rows} columns=${columns} />`}
      <//>
      <${More} pages=${orders} />
    <//>
  `;
}
