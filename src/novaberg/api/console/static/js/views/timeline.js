import { DAY_MS, isoDay, today, when } from "../format.js";
import { usePages } from "../hooks.js";
import { t } from "../language.js";
import { ask, tell } from "../parts/dialogs.js";
import { Field } from "../parts/forms.js";
import { Badge, Card, More, TabbedPage } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";

const YEAR_MS = 366 * DAY_MS;
const ENTRIES_PER_PAGE = 100;
const TYPES = ["appointment", "reminder", "deadline", "birthday", "anniversary", "event"];

const Coming = () => html`<${Entries} start=${today()} />`;
const Past = () => html`<${Entries} start=${today() - YEAR_MS} />`;

export function Timeline({ tab }) {
  const tabs = { coming: [t("Coming"), Coming], past: [t("Past"), Past] };
  return html`<${TabbedPage}
    view="timeline"
    tab=${tab}
    tabs=${tabs}
    title=${t("Timeline")}
    lead=${t("Appointments, reminders and what has happened.")}
  />`;
}

const whenField = () =>
  html`<${Field}
    name="when"
    label=${t("When")}
    hint=${t("In words, such as “next Friday at 9”.")}
    required
  />`;

function Entries({ start }) {
  const { api, canWrite } = useSession();
  const [span, setSpan] = useState({ from: isoDay(start), to: isoDay(start + YEAR_MS) });
  const entries = usePages(
    (after) => api.get("/timeline/{user}", { ...span, after, limit: ENTRIES_PER_PAGE }),
    "entries",
    [span],
  );
  const saving = (path) => async (values) => {
    const saved = await api.post(`/timeline/{user}${path}`, values);
    if (saved.start) tell(`${saved.title}: ${when(saved.start, saved.precision)}`);
    entries.reload();
  };
  const addition = {
    title: t("Add an entry"),
    submit: t("Add"),
    content: html`<${Field} name="title" label=${t("Title")} required />${whenField()}<${Field}
        name="type"
        label=${t("Kind")}
        options=${TYPES}
      />`,
    run: saving(""),
  };
  const bound = (name, label) => html`
    <${Field}
      type="date"
      label=${label}
      value=${span[name]}
      onChange=${(event) => setSpan({ ...span, [name]: event.target.value })}
    />
  `;
  const none = html`<${Empty} icon="timeline" title=${t("Nothing in this span")}
    >${t("In the chat, try “Remind me tomorrow at 9 to call Ida”.")}<//
  >`;
  const month = ([name, listed]) => html`
    <${Card} title=${name}
      ><ul class="list">
        ${listed.map((entry) => html`<${Entry} entry=${entry} saving=${canWrite && saving} />`)}
      </ul><//
    >
  `;
  return html`
    <div class="heading filters">
      <div class="row">${bound("from", t("From"))}${bound("to", t("To"))}</div>
      ${canWrite && html`<button class="primary" onClick=${() => ask(addition)}>${t("Add an entry")}</button>`}
    </div>
    <${Loaded} from=${entries} empty=${none}
      >${(all) => [...Map.groupBy(all, (one) => when(one.start, "month"))].map(month)}<//
    >
    <${More} pages=${entries} />
  `;
}

function Entry({ entry, saving }) {
  const { title, start, precision } = entry;
  const move = () =>
    ask({ title, submit: t("Move"), content: whenField(), run: saving(`/${entry.id}/move`) });
  const cancel = () =>
    ask({
      title,
      text: when(start, precision),
      submit: t("Call it off"),
      danger: true,
      run: saving(`/${entry.id}/cancel`),
    });
  const isOnADay = precision === "day" || precision === "minute";
  return html`
    <li class="entry">
      <time
        ><b>${isOnADay ? when(start, "weekday") : t("some day")}</b>
        <small>${precision === "minute" && when(start, "clock")}</small></time
      >
      <span
        >${title}
        <${Badge}
          value=${entry.type}
        />${entry.source?.quote && html`<br /><small><q>${entry.source.quote}</q></small>`}</span
      >
      ${saving && html`<span class="row"><button class="link" onClick=${move}>${t("Move")}</button><button class="link" onClick=${cancel}>${t("Call it off")}</button></span>`}
    </li>
  `;
}
