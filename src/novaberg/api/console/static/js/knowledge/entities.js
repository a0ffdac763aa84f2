// Finding an entity, stating a fact about it, and merging two that are one.
import { useLoad, useSettled } from "../hooks.js";
import { t } from "../language.js";
import { Action, ask, tell } from "../parts/dialogs.js";
import { ME, useWording } from "../parts/facts.js";
import { Field } from "../parts/forms.js";
import { Badge, Card } from "../parts/layout.js";
import { Session, useSession } from "../session.js";
import { html, useState } from "../ui.js";

const SEARCH_AFTER_MS = 150;
const MATCHES = 8;

export function EntitySearch({ knownAt, onChoice }) {
  const { api } = useSession();
  const { name } = useWording();
  const [typed, setTyped] = useState("");
  const sought = useSettled(typed.trim(), SEARCH_AFTER_MS);
  const found = useLoad(
    async () => sought && api.get("/fakten/{user}", { prefix: sought, limit: MATCHES, known_at: knownAt }),
    [sought],
  );
  const match = (one) => html`
    <li>
      <button type="button" onClick=${() => onChoice(one, setTyped(""))}>
        ${name(one.name)} <${Badge} value=${one.type} />
      </button>
    </li>
  `;
  const label = t("Find a person or place");
  return html`
    <div class="finder">
      <input
        type="search"
        aria-label=${label}
        placeholder=${label}
        value=${typed}
        onInput=${(event) => setTyped(event.target.value)}
      />
      ${
        typed &&
        found.data &&
        html`<ul>
          ${found.data.entities.length ? found.data.entities.map(match) : html`<li class="muted">${t("Nothing found")}</li>`}
        </ul>`
      }
    </div>
  `;
}

// `onChanged` gets the id of the entity to show next, if that is another.
export function EntityActions({ entity, onChanged }) {
  const session = useSession();
  const { api, canon, canWrite } = session;
  const { name, verb } = useWording();
  const known = (given) => (given === name(ME) ? ME : given);
  const addition = {
    title: t("Add a fact"),
    submit: t("Add"),
    content: html`
      <${Field} name="subject" label=${t("Who or what")} defaultValue=${name(entity?.name ?? ME)} required />
      <${Field}
        name="relation"
        label=${t("Relation")}
        options=${canon.map((one) => [one.name, verb(one.name)])}
      />
      <${Field} name="object" label=${t("Value")} required />
      <${Field} name="valid_from" label=${t("True from")} type="date" hint=${t("Leave it empty for now.")} />
    `,
    run: (fact) =>
      api
        .post("/fakten/{user}", { ...fact, subject: known(fact.subject), object: known(fact.object) })
        .then(() => onChanged()),
  };
  const merge = () => ({
    title: t("Merge {name}", { name: entity.name }),
    text: t("Use this where two names mean the same. It can be undone."),
    submit: t("Merge"),
    content: html`<${Session.Provider} value=${session}><${MergeTarget} /><//>`,
    async run({ target }) {
      if (!target) throw new Error(t("Choose what to merge it into."));
      await api.post("/fakten/{user}/merges", { source: entity.id, target });
      tell(t("Merged."));
      onChanged(target);
    },
  });
  return (
    canWrite &&
    html`
      ${entity && entity.name !== ME && html`<button onClick=${() => ask(merge())}>${t("Merge")}</button>`}
      <button class="primary" onClick=${() => ask(addition)}>${t("Add a fact")}</button>
    `
  );
}

function MergeTarget() {
  const [target, setTarget] = useState();
  return html`
    <${EntitySearch} onChoice=${setTarget} />
    <input type="hidden" name="target" value=${target?.id} />
    <p role="status">${target && t("It becomes part of {name}.", target)}</p>
  `;
}

export function Merges({ since, onChanged }) {
  const { api, canWrite } = useSession();
  const { name } = useWording();
  const merges = useLoad(() => api.get("/fakten/{user}/merges"), [since]).data?.merges ?? [];
  const row = (one) => html`
    <li>
      <span>${one.source_name} → ${name(one.target_name)}</span>
      ${canWrite && html`<${Action} class="link" run=${() => api.delete(`/fakten/{user}/merges/${one.id}`).then(onChanged)}>${t("Undo")}<//>`}
    </li>
  `;
  return (
    merges.length > 0 &&
    html`<${Card} title=${t("Merged entities")}
      ><ul class="list">
        ${merges.map(row)}
      </ul><//
    >`
  );
}
