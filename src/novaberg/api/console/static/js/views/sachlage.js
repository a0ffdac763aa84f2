import { when } from "../format.js";
import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { Action } from "../parts/dialogs.js";
import { Badge, Card, Details, Page } from "../parts/layout.js";
import { Empty, Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

export function Sachlage() {
  const { api } = useSession();
  const picture = useLoad(() => api.get("/sachlage/{user}"));
  const quiet = html`
    <${Empty} icon="sachlage" title=${t("No talk is running")}
      >${t("While you chat, this shows what the talk is about, what is known and what is still open.")}<//
    >
  `;
  const drawn = (data) => html`
    ${data.clarifications.map((one) => html`<${Clarification} ...${one} onAnswered=${picture.reload} />`)}
    <${Card} title=${data.topic || t("The talk")}>
      <${Details}
        of=${[
          [t("Subject"), data.subject],
          [t("Aim"), data.aim],
          [t("Manner"), data.manner],
          [t("Updated"), when(data.updated_at)],
        ]}
      />
      ${data.stand_in && html`<${Hint}>${t("Rules drew this. An analysis model would see more.")}<//>`}
    <//>
    <div class="cards">${data.objects.map((one) => html`<${Matter} ...${one} />`)}</div>
  `;
  return html`
    <${Page} title=${t("Sachlage")} lead=${t("The running picture of the talk.")}>
      <${Loaded} from=${picture}
        >${(data) => (data.topic || data.objects.length || data.clarifications.length ? drawn(data) : quiet)}<//
      >
    <//>
  `;
}

const Matter = ({ name, kind, acute, known, open, doubts }) => html`
  <${Card}
    title=${name}
    actions=${html`<${Badge} value=${kind} />${acute && html`<span class="badge good">${t("at hand")}</span>`}`}
  >
    <${Details} of=${known.map((one) => [word(one.property), one.value])} />
    <ul class="list">
      ${open.map(
        (one) =>
          html`<li>
            <span>${word(one.property)} <small>${one.assumption}</small></span
            ><span class="badge warn">${t("open")}</span>
          </li>`,
      )}
      ${doubts.map(
        (one) =>
          html`<li>
            <span>${one.claim} <small>${one.reason}</small></span
            ><${Badge} value=${one.finding} />
          </li>`,
      )}
    </ul>
    ${known.length + open.length + doubts.length === 0 && html`<${Hint}>${t("It has only been named.")}<//>`}
  <//>
`;

function Clarification({ id, name, candidates, onAnswered }) {
  const { api, canWrite } = useSession();
  const choose = (one) =>
    api.post(`/sachlage/{user}/clarifications/${id}`, { candidate: one.number }).then(onAnswered);
  const row = (one) => html`
    <li>
      <span>${one.name}<br /><small>${one.facts.join("; ")}</small></span>
      ${canWrite && html`<${Action} run=${() => choose(one)}>${t("This one")}<//>`}
    </li>
  `;
  return html`<${Card} title=${t("Which {name} was meant?", { name })}
    ><ul class="list">
      ${candidates.map(row)}
    </ul><//
  >`;
}
