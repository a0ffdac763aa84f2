// A turn's audit: what it recalled, what the character added, and where the time went.
import { number } from "../format.js";
import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { Modal } from "../parts/dialogs.js";
import { FactList, Quote } from "../parts/facts.js";
import { Badge, Details, Meter } from "../parts/layout.js";
import { Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

export function Why({ turnId, onClose }) {
  const { api } = useSession();
  const turn = useLoad(() => api.get(`/audit/{user}/turns/${turnId}`), [turnId]);
  return html`
    <${Modal} drawer title=${t("Why this answer")} onClose=${onClose}>
      <${Loaded} from=${turn}
        >${(data) => html`<${Recalled} ...${data} /><${Stages} ...${data} /><${Direction} ...${data} /><${Calls} ...${data} />`}<//
      >
    <//>
  `;
}

const Recalled = ({ memories, facts, steps }) => html`
  <h3>${t("What it recalled")}</h3>
  ${!memories.length && !facts.length && html`<${Hint}>${t("Nothing beyond the running talk.")}<//>`}
  ${facts.length > 0 && html`<${FactList} facts=${facts} />`}
  ${memories.map((one) => html`<${Quote} text=${one.text ?? t("Forgotten.")} />`)}
  ${
    steps.length > 0 &&
    html`
      <h3>${t("What it did")}</h3>
      <ul class="list">
        ${steps.map(
          (one) =>
            html`<li>
              <span><code>${one.tool}</code> ${one.statement}</span><${Badge} value=${one.outcome} />
            </li>`,
        )}
      </ul>
    `
  }
`;

function Stages({ stages }) {
  const ran = stages.filter((one) => one.outcome !== "skipped");
  const total = ran.reduce((sum, one) => sum + one.ms, 0);
  return html`
    <h3>${t("Where the time went")} <small>${number(total)} ms</small></h3>
    <div>
      ${ran.map(
        (one) => html`
          <${Meter} label=${word(one.stage)} value=${one.ms} max=${total} text="${number(one.ms, 1)} ms" />
          ${one.outcome === "failed" && html`<p><${Badge} value="failed" /> <small>${one.note}</small></p>`}
        `,
      )}
    </div>
  `;
}

function Direction({ direction, added }) {
  const { names } = useSession();
  if (!direction) return null;
  const felt = (one) => `${word(one.emotion)} (${number(one.arousal, 2)})`;
  const moment = [
    [names.user, felt(direction.person)],
    [names.assistant, felt(direction.character)],
    [t("Kind of talk"), word(direction.cluster)],
  ];
  return html`
    <h3>${t("The moment")}</h3>
    <${Details} of=${moment} />
    <details>
      <summary>${t("What the character added to the prompt")}</summary>
      <${Details} of=${added.map((one) => [word(one.mechanism), one.text])} />
    </details>
  `;
}

const Calls = ({ calls }) =>
  calls.map(
    (call) => html`
      <details>
        <summary>
          ${t("Prompt for {model}: {tokens} tokens", { model: call.model, tokens: number(call.input_tokens) })}
        </summary>
        ${call.trace?.prompt.map((part) => html`<pre><b>${part.role}</b>${"\n"}${part.content}</pre>`) ?? t("It is no longer kept.")}
      </details>
    `,
  );
