// The questions that a service waits on, as buttons.
import { t } from "../language.js";
import { Action, tell } from "../parts/dialogs.js";
import { Field, Form } from "../parts/forms.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

export function Approvals({ waiting }) {
  return waiting.data?.plans.map(
    (plan) => html`<${Approval} key=${plan.id} plan=${plan} onAnswered=${waiting.reload} />`,
  );
}

function Approval({ plan, onAnswered }) {
  const { api, canWrite } = useSession();
  const question = plan.observations.findLast((one) => one.outcome === "question");
  async function answer(words) {
    const { observations } = await api.post(`/plans/{user}/${plan.id}/answer`, {
      answer: words,
      question_id: question.id,
    });
    tell(observations.at(-1).statement);
    onAnswered();
  }
  const button = (label, words, kind) =>
    html`<${Action} class=${kind} run=${() => answer(words)}>${label}<//>`;
  const choices = {
    approval: () => button(t("Yes"), "yes", "primary"),
    choice: () => question.options.map((option, index) => button(option.label, String(index + 1))),
    value: () => html`
      <${Form} inline submit=${t("Answer")} run=${({ value }) => answer(value)}
        ><${Field} name="value" label=${t("Answer")} required
      /><//>
    `,
  };
  return html`
    <div class="card approval" role="group" aria-label=${t("An open question")}>
      ${(plan.origin !== "turn" || !canWrite) && html`<p class="lines">${plan.question}</p>`}
      ${canWrite && html`<div class="row">${choices[question.asks_for]()} ${button(t("No"), "no")}</div>`}
    </div>
  `;
}
