import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { tell } from "../parts/dialogs.js";
import { Field, Form } from "../parts/forms.js";
import { Card } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

export function Settings() {
  const { api, reloadPairs } = useSession();
  const paths = ["/character/{user}", "/pixie/{user}", "/pairs/{user}/settings"];
  const stored = useLoad(() => Promise.all(paths.map((path) => api.get(path))));
  const card = (title, save, fields) => {
    const run = (values) =>
      save(values)
        .then(stored.reload)
        .then(() => tell(t("Saved.")));
    return html`<${Card} title=${title}><${Form} submit=${t("Save")} run=${run}>${fields}<//><//>`;
  };
  // What is left as it was keeps following the instance's setting.
  const changed = (values, before) =>
    Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== before[name]));

  function drawn([nature, { settings }, pair]) {
    const saveCharacter = async ({ mode, ...names }) => {
      await api.patch("/character/{user}", changed(names, nature));
      if (mode !== pair.mode) await api.put("/pairs/{user}/settings", { mode });
      reloadPairs();
    };
    const character = html`
      <${Field} name="name" label=${t("Name")} defaultValue=${nature.name} />
      <${Field} name="pronouns" label=${t("Pronouns")} defaultValue=${nature.pronouns} />
      <${Field}
        key=${pair.mode}
        name="mode"
        label=${t("Replies")}
        options=${pair.mode === "fast" ? ["fast", "deliberate"] : ["deliberate", "fast"]}
      />
    `;
    const speaking = html`
      <${Field}
        name="proactive"
        type="checkbox"
        label=${t("It may speak first")}
        defaultChecked=${settings.proactive}
      />
      <${Field} name="quiet_from" type="time" label=${t("Quiet from")} defaultValue=${settings.quiet_from} />
      <${Field}
        name="quiet_until"
        type="time"
        label=${t("Quiet until")}
        defaultValue=${settings.quiet_until}
        hint=${t("Reminders that you asked for come anyway.")}
      />
    `;
    const switches = Object.entries(nature.mechanisms).map(
      ([name, on]) =>
        html`<${Field} name=${name} type="checkbox" label=${word(name)} defaultChecked=${on} />`,
    );
    return html`
      <div class="columns">
        ${card(t("Character"), saveCharacter, character)}
        ${card(t("Speaking first"), (values) => api.put("/pixie/{user}/settings", values), speaking)}
      </div>
      ${card(t("Mechanisms"), (values) => api.patch("/character/{user}", { mechanisms: changed(values, nature.mechanisms) }), html`<div class="checks">${switches}</div>`)}
    `;
  }
  return html`<${Loaded} from=${stored}>${drawn}<//>`;
}
