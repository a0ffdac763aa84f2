import { t } from "../language.js";
import { TabbedPage } from "../parts/layout.js";
import { html } from "../ui.js";
import { Costs } from "./costs.js";
import { Health } from "./health.js";
import { Jobs } from "./jobs.js";
import { Keys } from "./keys.js";
import { Pixie } from "./pixie.js";
import { Upload } from "./upload.js";

export function Admin({ tab }) {
  const tabs = {
    health: [t("Health"), Health],
    jobs: [t("Jobs"), Jobs],
    pixie: ["Pixie", Pixie],
    costs: [t("Costs"), Costs],
    keys: [t("Keys"), Keys],
    import: [t("Import"), Upload],
  };
  return html`<${TabbedPage}
    view="admin"
    tab=${tab}
    tabs=${tabs}
    title=${t("Admin")}
    lead=${t("The whole instance, for all its users.")}
  />`;
}
