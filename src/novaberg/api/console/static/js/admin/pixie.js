import { when } from "../format.js";
import { useLoad, usePolling } from "../hooks.js";
import { t, word } from "../language.js";
import { Action, tell } from "../parts/dialogs.js";
import { Badge, Card, Details, Table } from "../parts/layout.js";
import { Failure, Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";

const EVERY_MS = 3000;
const RUNS_SHOWN = 20;

export function Pixie() {
  const { api } = useSession();
  const state = useLoad(() =>
    Promise.all([api.get("/admin/pixie/status"), api.get("/admin/pixie/runs", { limit: RUNS_SHOWN })]),
  );
  usePolling(state, EVERY_MS);
  async function flush() {
    tell(t("{runs} runs, {errors} with an error.", await api.post("/admin/pixie/flush")));
    state.reload();
  }
  const parts = { all: t("Everything"), jobs: t("Jobs"), delivery: t("Unprompted messages and reminders") };
  const toggle = ([name, { paused, since }]) => html`
    <li>
      <span
        >${parts[name]}
        ${paused && html`<span class="badge warn">${t("paused since {date}", { date: when(since) })}</span>`}</span
      >
      <${Action}
        run=${() => api.post(`/admin/pixie/${paused ? "resume" : "pause"}`, { switch: name }).then(state.reload)}
        >${paused ? t("Resume") : t("Pause")}<//
      >
    </li>
  `;
  const jobColumns = [
    [t("Job"), (job) => word(job.name)],
    [
      t("Due"),
      (job) => (job.skipped ? html`<small>${t("needs an analysis model")}</small>` : when(job.due_at) || "–"),
    ],
    [t("Last run"), (job) => when(job.last_run?.started_at) || "–"],
  ];
  const counted = (run) =>
    [run.reason, ...Object.entries(run.counts).map(([name, count]) => `${word(name)}: ${count}`)]
      .filter(Boolean)
      .join(" · ");
  const runColumns = [
    [t("Started"), (run) => when(run.started_at), "whole"],
    [t("Job"), (run) => word(run.job)],
    [
      t("Outcome"),
      (run) => html`<${Badge} value=${run.outcome ?? "running"} /> <small>${counted(run)}</small>`,
    ],
  ];
  const drawn = ([status, { runs }]) => html`
    ${status.price_findings.map((message) => html`<${Failure} error=${{ message }} />`)}
    <div class="columns">
      <${Card}
        title="Pixie"
        actions=${html`<${Action} class="primary" run=${flush}>${t("Run all that is pending")}<//>`}
      >
        <${Details}
          of=${[
            [t("Running"), status.running.map((run) => word(run.job)).join(", ") || t("nothing")],
            [t("Active orders"), String(status.active_orders)],
          ]}
        />
        <ul class="list">
          ${Object.entries(status.switches).map(toggle)}
        </ul>
      <//>
      <${Card} title=${t("Jobs")}><${Table} rows=${status.jobs} columns=${jobColumns} /><//>
    </div>
    <${Card} title=${t("Latest runs")}
      >${runs.length ? html`<${Table} rows=${runs} columns=${runColumns} />` : html`<${Hint}>${t("None has run yet.")}<//>`}<//
    >
  `;
  return html`<${Loaded} from=${state}>${drawn}<//>`;
}
