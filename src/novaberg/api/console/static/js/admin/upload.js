import { Api, Problem, unreachable } from "../api.js";
import { number, when } from "../format.js";
import { t } from "../language.js";
import { Field, Form } from "../parts/forms.js";
import { Card, Details, Meter } from "../parts/layout.js";
import { Hint } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";

export function Upload() {
  const { api, pair, reloadPairs } = useSession();
  const [share, setShare] = useState(null);
  const [report, setReport] = useState(null);
  async function run({ file, user, character, ...options }) {
    setReport(null);
    setShare(0);
    const target = new Api(api.key, { user, character });
    setReport(await send(target, file, options, setShare).finally(() => setShare(null)));
    reloadPairs();
  }
  const orders = [
    ["", t("detect")],
    ["dmy", t("day, month, year")],
    ["mdy", t("month, day, year")],
    ["ymd", t("year, month, day")],
  ];
  return html`
    <div class="columns">
      <${Card} title=${t("Import earlier chats")}>
        <${Hint}
          >${t("An export of ChatGPT, Claude, Open WebUI, SillyTavern or Novaberg, or a table. Nothing is stored twice.")}<//
        >
        <${Form} submit=${t("Import")} run=${run}>
          <${Field} name="file" type="file" label=${t("File")} required />
          <${Field} name="user" label=${t("User")} defaultValue=${pair?.user} required pattern="[^\\/]+" />
          <${Field}
            name="character"
            label=${t("Character")}
            defaultValue=${pair?.character ?? "nova"}
            required
          />
          <${Field} name="date_order" label=${t("Order of dates")} options=${orders} />
          <${Field}
            name="salvage"
            type="checkbox"
            label=${t("Of a damaged file, take what comes before the damage")}
          />
          <${Field} name="dry_run" type="checkbox" label=${t("Dry run: store nothing")} />
        <//>
        ${share !== null && html`<${Meter} label=${share < 1 ? t("Uploading") : t("Reading")} value=${share < 1 ? share : undefined} text="" />`}
      <//>
      ${report && html`<${Report} ...${report} />`}
    </div>
  `;
}

// `fetch` does not tell how far an upload has come.
function send(api, file, options, onShare) {
  const request = new XMLHttpRequest();
  request.open("POST", api.url("/admin/users/{user}/upload", { ...options, name: file.name }));
  request.setRequestHeader("Authorization", api.headers.Authorization);
  request.responseType = "json";
  request.upload.onprogress = (event) => onShare(event.loaded / event.total);
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 200) resolve(response);
      else reject(response?.detail ? new Problem(status, response.detail) : unreachable());
    };
    request.send(file);
  });
}

function Report(report) {
  const count = (value) => value > 0 && number(value);
  const details = [
    [t("Format"), report.format],
    [t("Messages"), count(report.messages)],
    [t("Events"), count(report.lines)],
    [t("New"), count(report.accepted)],
    [t("Already there"), count(report.duplicates)],
    [t("From"), when(report.first)],
    [t("To"), when(report.last)],
    ...(report.skipped_by_reason ?? []).map((one) => [t("Skipped"), `${number(one.count)}: ${one.reason}`]),
    ...(report.damage ?? []).map((one) => [t("Damage"), one]),
  ];
  return html`<${Card} title=${report.dry_run ? t("This would be imported") : t("Imported")}
    ><${Details} of=${details}
  /><//>`;
}
