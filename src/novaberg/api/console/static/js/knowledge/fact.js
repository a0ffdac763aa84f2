// One fact: the words that it came from, and the ways to put it right.
import { when } from "../format.js";
import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { ask, Modal, tell } from "../parts/dialogs.js";
import { FactList, Forget, Quote, useWording } from "../parts/facts.js";
import { Field } from "../parts/forms.js";
import { Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

export function FactDrawer({ id, knownAt, onClose, onChanged }) {
  const { api, canWrite } = useSession();
  const why = useLoad(() => api.get(`/audit/{user}/facts/${id}`, { known_at: knownAt }), [id]);
  const related = (title, facts) =>
    facts.length > 0 &&
    html`<h3>${title}</h3>
      <${FactList} facts=${facts} />`;
  return html`
    <${Modal} drawer title=${t("Fact")} onClose=${onClose}>
      <${Loaded} from=${why}>
        ${({ fact, chain, supersedes, superseded_by }) => html`
          <${FactList} facts=${[fact]} />
          ${canWrite && (knownAt ? html`<${Hint}>${t("Go back to now to change it.")}<//>` : html`<${Changes} fact=${fact} onChanged=${onChanged} />`)}
          <h3>${t("Where it comes from")}</h3>
          ${chain.map((link) => html`<${Link} link=${link} onForgotten=${onChanged} />`)}
          ${related(t("It replaced"), supersedes)}
          ${related(t("It was replaced by"), superseded_by ? [superseded_by] : [])}
        `}
      <//>
    <//>
  `;
}

const Link = ({ link, onForgotten }) => html`
  <div>
    <div class="heading">
      <span><b>${word(link.step)}</b> <small>${when(link.said_at)}</small></span>
      ${link.message_id && html`<${Forget} id=${link.message_id} text=${link.text} onDone=${onForgotten} />`}
    </div>
    ${link.text && html`<${Quote} text=${link.text} marked=${link.quote} />`}
    <small>${t("Recorded {date}, by {reader}", { date: when(link.recorded_at), reader: link.reader })}</small>
  </div>
`;

function Changes({ fact, onChanged }) {
  const { api } = useSession();
  const { sentence, name } = useWording();
  const change = (verb, submit, question) => {
    async function run(values) {
      await api.post(`/fakten/{user}/facts/${fact.id}/${verb}`, values);
      tell(t("Saved. What it knew before stays in the log."));
      onChanged();
    }
    return html`<button onClick=${() => ask({ title: sentence(fact), submit, run, ...question })}>
      ${submit}
    </button>`;
  };
  const correction = html`
    <${Field} name="object" label=${t("The right value")} defaultValue=${name(fact.object)} required />
    <${Field}
      name="valid_from"
      label=${t("True from")}
      type="date"
      hint=${t("Leave it empty to keep the date.")}
    />
  `;
  const ending = html`<${Field}
    name="valid_to"
    label=${t("True until")}
    type="date"
    hint=${t("Leave it empty for now.")}
  />`;
  return html`
    <div class="row">
      ${change("correct", t("Correct"), { text: t("It was wrong, and something else was true instead."), content: correction })}
      ${!fact.valid_to && change("end", t("End"), { text: t("It was true, and is so no longer."), content: ending })}
      ${change("retract", t("Retract"), { text: t("It was never true."), danger: true })}
    </div>
  `;
}
