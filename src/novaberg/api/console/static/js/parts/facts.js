// Facts, messages and changes, as several views show them.
import { when } from "../format.js";
import { language, t } from "../language.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";
import { ask, tell } from "./dialogs.js";
import { Badge, Table } from "./layout.js";

export const ME = "ME";

// Words facts as the canon does.
export function useWording() {
  const { canon, names } = useSession();
  const defined = (relation) => canon.find((one) => one.name === relation);
  const template = (relation) => {
    const wording = defined(relation)?.wording ?? {};
    return wording[language] ?? wording.en ?? `$subject ${relation.replaceAll("_", " ")} $object`;
  };
  const name = (given, user = names.user) => (given === ME ? user : given);
  return {
    name,
    objectType: (relation) => defined(relation)?.object,
    sentence: (fact) =>
      template(fact.relation).replace(/\$(subject|object)/g, (_, part) => name(fact[part], fact.user_id)),
    verb: (relation) =>
      template(relation)
        .replace(/von \$subject:|\$(subject|object)('s)?/g, "")
        .replace(/\s+/g, " ")
        .trim(),
  };
}

export function validity(fact) {
  const [from, to] = [
    when(fact.valid_from, fact.precision === "minute" ? "day" : fact.precision),
    when(fact.valid_to, "day"),
  ];
  if (to) return `${from} – ${to}`;
  return fact.status === "future" ? t("from {date}", { date: from }) : t("since {date}", { date: from });
}

export function FactList({ facts }) {
  const { sentence } = useWording();
  return html`
    <ul class="list">
      ${facts.map(
        (fact) =>
          html`<li>
            <span>${sentence(fact)} <small>${validity(fact)}</small></span
            ><${Badge} value=${fact.status} />
          </li>`,
      )}
    </ul>
  `;
}

export function Changes({ changes }) {
  const { sentence } = useWording();
  const shown = (state, user_id) => {
    if (!state) return "–";
    const [text, time] = state.title
      ? [state.title, when(state.start, state.precision)]
      : [sentence({ ...state, user_id }), validity(state)];
    return html`${text}<br /><small>${time}</small>`;
  };
  const columns = [
    [t("Change"), (one) => html`<${Badge} value=${one.change} /> <small>${one.user_id}</small>`],
    [t("Before"), (one) => shown(one.before, one.user_id)],
    [t("After"), (one) => shown(one.after, one.user_id)],
  ];
  return html`<${Table} rows=${changes} columns=${columns} />`;
}

export function Quote({ text, marked }) {
  const at = marked ? text.indexOf(marked) : -1;
  if (at < 0) return html`<blockquote>${text}</blockquote>`;
  return html`<blockquote>
    ${text.slice(0, at)}<mark>${marked}</mark>${text.slice(at + marked.length)}
  </blockquote>`;
}

export function Forget({ id, text, onDone }) {
  const { api, canWrite } = useSession();
  const question = {
    title: t("Forget this message?"),
    text: t("It is erased for good, with the facts, memories and replies that were made of it."),
    content: html`<${Quote} text=${text} />`,
    submit: t("Forget"),
    danger: true,
    async run() {
      await api.delete(`/gedaechtnis/{user}/messages/${encodeURIComponent(id)}`);
      tell(t("Forgotten."));
      onDone();
    },
  };
  return canWrite && html`<button class="link" onClick=${() => ask(question)}>${t("Forget")}</button>`;
}
