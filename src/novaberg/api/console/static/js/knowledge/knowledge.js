// The Mappe of one entity, as a graph and as bars, at any two moments.
import { isoDay, shortened } from "../format.js";
import { useLoad, useSettled } from "../hooks.js";
import { t, word } from "../language.js";
import { useWording } from "../parts/facts.js";
import { Graph } from "../parts/graph.js";
import { Card, Page } from "../parts/layout.js";
import { Empty, Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";
import { Bars } from "./bars.js";
import { EntityActions, EntitySearch, Merges } from "./entities.js";
import { FactDrawer } from "./fact.js";
import { spanOf, TimeTravel } from "./time_travel.js";

const MAX_FACTS = 100;
const REDRAW_AFTER_MS = 40;
const LABEL_CHARACTERS = 30;
const HAS_TYPE = "has_type";
const NOT_FOUND = 404;

export function Knowledge() {
  const { api } = useSession();
  const wording = useWording();
  const [entityId, setEntityId] = useState("me");
  const [factId, setFactId] = useState(null);
  // Null is now.
  const [moment, setMoment] = useState({ trueAt: null, knownAt: null });
  const { trueAt, knownAt } = useSettled(moment, REDRAW_AFTER_MS);
  // The end of the chosen day, so that what began on it counts.
  const query = { as_of: trueAt && `${isoDay(trueAt)}T23:59:59`, known_at: knownAt };
  const moments = useLoad(() => api.get("/audit/{user}/moments"));
  const mappe = useLoad(() => readMappe(api, entityId, query), [entityId, trueAt, knownAt, moments.data]);
  const canChange = !knownAt;

  const nothing = html`
    <${Empty} icon="knowledge" title=${t("It knows no facts yet")}>
      ${t("Tell it something in the chat, such as “My sister Lena lives in Hamburg”, or add a fact here.")}
    <//>
  `;
  const actions = html`
    <${EntitySearch} knownAt=${knownAt} onChoice=${(one) => setEntityId(one.id)} />
    ${entityId !== "me" && html`<button onClick=${() => setEntityId("me")}>${t("Back to {name}", { name: wording.name("ME") })}</button>`}
    ${canChange && html`<${EntityActions} entity=${mappe.data?.entity} onChanged=${(id) => moments.reload(setEntityId(id ?? entityId))} />`}
  `;
  const drawn = ({ entity, facts, capped }, span) => {
    const stated = facts.filter((fact) => fact.relation !== HAS_TYPE);
    const onTap = (data) => (data.factId ? setFactId(data.factId) : setEntityId(data.id));
    return html`
      <div class="knowledge" aria-busy=${!!mappe.loading}>
        <${Card}
          title=${t("Around {name}", { name: wording.name(entity?.name ?? "…") })}
          actions=${html`<${Legend} />`}
        >
          <${Graph}
            key=${entityId}
            label=${t("The facts as a graph. The list beside it has the same.")}
            elements=${elementsOf(facts, entity, wording)}
            onTap=${onTap}
          />
        <//>
        <${Card} title=${t("When it held")}>
          ${stated.length ? html`<${Bars} facts=${stated} span=${span} trueAt=${moment.trueAt} onChoice=${setFactId} />` : html`<${Hint}>${t("Nothing was known of this then.")}<//>`}
          ${capped && html`<${Hint}>${t("These are the nearest facts. Choose an entity to see those around it.")}<//>`}
        <//>
      </div>
    `;
  };
  return html`
    <${Page}
      title=${t("Knowledge")}
      lead=${t("What is true, since when, and who said so.")}
      actions=${actions}
    >
      <${Loaded} from=${moments}>
        ${(data) =>
          data.known.length === 0
            ? nothing
            : html`
                <${TimeTravel}
                  known=${data.known}
                  span=${spanOf(data)}
                  moment=${moment}
                  onChange=${setMoment}
                />
                <${Loaded} from=${mappe}>${(found) => drawn(found, spanOf(data))}<//>
                ${canChange && html`<${Merges} since=${data} onChanged=${moments.reload} />`}
              `}
      <//>
      ${factId && html`<${FactDrawer} id=${factId} knownAt=${knownAt} onClose=${() => setFactId(null)} onChanged=${() => moments.reload(setFactId(null))} />`}
    <//>
  `;
}

// An entity that was not yet known then has an empty Mappe.
function readMappe(api, entityId, query) {
  const unknown = (error) => (error.status === NOT_FOUND ? { facts: [] } : Promise.reject(error));
  return api.get(`/fakten/{user}/${entityId}`, { ...query, limit: MAX_FACTS }).catch(unknown);
}

function elementsOf(facts, centre, { name, verb, objectType }) {
  const types = new Map(
    facts.filter((fact) => fact.relation === HAS_TYPE).map((fact) => [fact.subject_id, fact.object]),
  );
  // The outermost entities come without their types.
  for (const fact of facts)
    if (!types.has(fact.object_id)) types.set(fact.object_id, objectType(fact.relation));
  const nodes = new Map();
  function node(id, label, isCurrent, data = {}) {
    const holds = isCurrent || nodes.get(id)?.holds || id === centre.id;
    const kind = data.factId ? "value" : label === "ME" ? "person" : types.get(id);
    const classes = [kind, id === centre.id && "centre", !holds && "faint"].filter(Boolean);
    nodes.set(id, { data: { id, label: shortened(name(label), LABEL_CHARACTERS), ...data }, classes, holds });
    return id;
  }
  const edges = facts
    .filter((fact) => fact.relation !== HAS_TYPE)
    .map((fact) => {
      const isCurrent = fact.status === "current";
      const source = node(fact.subject_id, fact.subject, isCurrent);
      const target = fact.object_id
        ? node(fact.object_id, fact.object, isCurrent)
        : node(`${source} ${fact.object}`, fact.object, isCurrent, { factId: fact.id });
      return {
        data: { id: fact.id, factId: fact.id, source, target, label: verb(fact.relation) },
        classes: isCurrent ? [] : ["faint"],
      };
    });
  return [...nodes.values(), ...edges];
}

const Legend = () =>
  ["person", "place", "organization", "animal"].map(
    (kind) => html`<small class="key ${kind}">${word(kind)}</small>`,
  );
