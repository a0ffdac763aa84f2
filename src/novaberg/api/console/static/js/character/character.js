import { t } from "../language.js";
import { TabbedPage } from "../parts/layout.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";
import { Mood } from "./mood.js";
import { Nature } from "./nature.js";
import { Plans } from "./plans.js";
import { Praegung } from "./praegung.js";
import { Settings } from "./settings.js";

export function Character({ tab }) {
  const { names, canWrite } = useSession();
  const tabs = {
    mood: [t("Mood"), Mood],
    nature: [t("Nature"), Nature],
    plans: [t("On its mind"), Plans],
    praegung: [t("Praegung"), Praegung],
    ...(canWrite && { settings: [t("Settings"), Settings] }),
  };
  return html`<${TabbedPage}
    view="character"
    tab=${tab}
    tabs=${tabs}
    title=${names.assistant}
    lead=${t("How it feels, and what it has become.")}
  />`;
}
