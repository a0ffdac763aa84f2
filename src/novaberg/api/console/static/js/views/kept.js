// Notes, directives and the library. A change is a service call, as one from the chat would be.
import { when } from "../format.js";
import { useLoad, usePages } from "../hooks.js";
import { t } from "../language.js";
import { ask, Modal, tell } from "../parts/dialogs.js";
import { Field } from "../parts/forms.js";
import { Badge, Card, Details, More, TabbedPage } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { Empty, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";

const PER_PAGE = 60;

export function Kept({ tab }) {
  const tabs = {
    notes: [t("Notes"), Notes],
    directives: [t("Directives"), Directives],
    library: [t("Library"), Library],
  };
  return html`<${TabbedPage}
    view="kept"
    tab=${tab}
    tabs=${tabs}
    title=${t("Notes")}
    lead=${t("What it keeps for you, the rules you gave it, and what it has learned.")}
  />`;
}

// `button` gives one that asks and then calls the tool. Confirming there is the approval.
function useKept(path, field) {
  const { api, canWrite } = useSession();
  const listed = usePages((after) => api.get(path, { after, limit: PER_PAGE }), field);
  async function call(tool, given) {
    const plan = await api.post(`/services/{user}/${tool}`, { arguments: given });
    const needsYes = plan.observations.at(-1).asks_for === "approval";
    const last = (
      needsYes ? await api.post(`/plans/{user}/${plan.id}/answer`, { answer: "yes" }) : plan
    ).observations.at(-1);
    if (last.outcome !== "done") throw new Error(last.statement);
    tell(last.statement);
    listed.reload();
  }
  const button = (kind, label, tool, argumentsOf, question) => {
    const open = () =>
      ask({ title: label, submit: label, run: (values) => call(tool, argumentsOf(values)), ...question });
    return canWrite && html`<button class=${kind} onClick=${open}>${label}</button>`;
  };
  const deletion = (tool, target, text) =>
    button("link", t("Delete"), tool, () => target, { text, danger: true });
  return { listed, button, deletion };
}

const Listing = ({ listed, addition, empty, children }) => html`
  <div class="row">${addition}</div>
  <${Loaded} from=${listed} empty=${html`<${Empty} icon="kept" title=${t("Nothing here yet")}>${empty}<//>`}
    >${children}<//
  >
  <${More} pages=${listed} />
`;

const nameField = () => html`<${Field} name="name" label=${t("Name")} required />`;

function Notes() {
  const { listed, button, deletion } = useKept("/notes/{user}", "notes");
  const content = html`${nameField()}<${Field} name="text" label=${t("Text")} lines="5" />`;
  const card = (note) => html`
    <${Card} title=${note.name} actions=${deletion("notes.delete", { note: note.name }, note.name)}>
      ${
        note.items.length > 1
          ? html`<ul>
              ${note.items.map((item) => html`<li>${item}</li>`)}
            </ul>`
          : html`<p class="lines">${note.text}</p>`
      }
    <//>
  `;
  return html`
    <${Listing}
      listed=${listed}
      addition=${button("primary", t("Add a note"), "notes.create", (values) => values, { content })}
      empty=${t("In the chat, try “Put tea on my shopping list”.")}
    >
      ${(notes) => html`<div class="cards">${notes.map(card)}</div>`}
    <//>
  `;
}

function Directives() {
  return html`
    <${Guidance}
      service="directives"
      field="directives"
      title=${t("Rules for every reply")}
      add=${t("Add a rule")}
      empty=${t("Such as “Never use emojis”.")}
    />
    <${Guidance}
      service="identity"
      field="statements"
      title=${t("Who the character is")}
      add=${t("Add a statement")}
      empty=${t("Such as “You are a retired sea captain”.")}
    />
  `;
}

function Guidance({ service, field, title, add, empty }) {
  const { listed, button, deletion } = useKept(`/${service}/{user}`, field);
  const content = html`<${Field} name="text" label=${t("Text")} lines="3" required />`;
  const row = (one) =>
    html`<li><span>${one.text}</span>${deletion(`${service}.delete`, { target: one.id }, one.text)}</li>`;
  return html`
    <${Card} title=${title} actions=${button("", add, `${service}.create`, (values) => values, { content })}>
      <${Loaded} from=${listed} empty=${html`<p class="muted">${empty}</p>`}
        >${(all) =>
          html`<ul class="list">
            ${all.map(row)}
          </ul>`}<//
      >
      <${More} pages=${listed} />
    <//>
  `;
}

function Library() {
  const { listed, button, deletion } = useKept("/library/{user}", "entries");
  const [opened, setOpened] = useState(null);
  const content = html`${nameField()}<${Field} name="content" label=${t("Text")} lines="8" required />`;
  const card = (entry) => html`
    <${Card} title=${entry.name} actions=${html`<${Badge} value=${entry.type} />`}>
      <div class="excerpt"><${Markdown} text=${entry.summary} /></div>
      <div class="row">
        <button class="link" onClick=${() => setOpened(entry.name)}>${t("Read")}</button>
        ${deletion("library.delete", { name: entry.name }, entry.name)}
      </div>
    <//>
  `;
  return html`
    <${Listing}
      listed=${listed}
      addition=${button("primary", t("Add an article"), "library.put", (values) => values, { content })}
      empty=${t("The character's own articles and research reports show here.")}
    >
      ${(entries) => html`<div class="cards">${entries.map(card)}</div>`}
    <//>
    ${opened && html`<${Article} name=${opened} onClose=${() => setOpened(null)} />`}
  `;
}

function Article({ name, onClose }) {
  const { api } = useSession();
  const entry = useLoad(() => api.get(`/library/{user}/${encodeURIComponent(name)}`));
  const drawn = ({ content, versions }) => html`
    <${Markdown} text=${content} />
    <h3>${t("Versions")}</h3>
    <${Details} of=${versions.map((one) => [one.version, when(one.changed_at)])} />
  `;
  return html`<${Modal} drawer title=${name} onClose=${onClose}><${Loaded} from=${entry}>${drawn}<//><//>`;
}
