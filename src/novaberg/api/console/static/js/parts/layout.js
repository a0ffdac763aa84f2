import { number } from "../format.js";
import { t, word } from "../language.js";
import { html } from "../ui.js";
import { Action } from "./dialogs.js";

const TONES = {
  good: "ok current done valid added active approach passed",
  warn: "degraded loading future waiting running changed superseded dormant gave_way worth_asking",
  bad: "down failed error removed revoked expired retracted avoid conflict impossible",
};

export const Page = ({ title, lead, actions, children }) => html`
  <div class="page">
    <div class="heading">
      <div>
        <h1>${title}</h1>
        <p class="muted">${lead}</p>
      </div>
      <div class="row">${actions}</div>
    </div>
    ${children}
  </div>
`;

// `tabs` maps the second part of the address to a label and a component.
export function TabbedPage({ view, tab, tabs, ...page }) {
  const current = Object.hasOwn(tabs, tab) ? tab : Object.keys(tabs)[0];
  return html`
    <${Page} ...${page}>
      <nav class="tabs" aria-label=${page.title}>
        ${Object.entries(tabs).map(
          ([name, [label]]) =>
            html`<a href="#/${view}/${name}" aria-current=${name === current ? "page" : null}>${label}</a>`,
        )}
      </nav>
      <${tabs[current][1]} />
    <//>
  `;
}

export const Card = ({ title, actions, children }) => html`
  <section class="card">
    ${
      title &&
      html`<div class="heading">
        <h2>${title}</h2>
        <div class="row">${actions}</div>
      </div>`
    }
    ${children}
  </section>
`;

export function Badge({ value }) {
  const tone = Object.keys(TONES).find((name) => TONES[name].split(" ").includes(value));
  return value && html`<span class="badge ${tone ?? ""}">${word(value)}</span>`;
}

// A column is a heading, what it shows of a row, and perhaps the class "number".
export const Table = ({ rows, columns }) => html`
  <div class="table" tabindex="0">
    <table>
      <thead>
        <tr>
          ${columns.map(([heading, , kind]) => html`<th class=${kind}>${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${columns.map(([, cell, kind]) => html`<td class=${kind}>${cell(row)}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>
`;

// Those without a value are left out.
export const Details = ({ of }) => html`
  <dl>
    ${of
      .filter(([, value]) => value)
      .map(
        ([name, value]) =>
          html`<dt>${name}</dt>
            <dd>${value}</dd>`,
      )}
  </dl>
`;

export const Meter = ({ label, value, max = 1, text = number(value, 2) }) => html`
  <label class="meter"
    ><span>${label}</span><progress value=${value} max=${max}></progress><span>${text}</span></label
  >
`;

export const More = ({ pages, label }) =>
  pages.more && html`<${Action} class="more" run=${pages.more}>${label ?? t("Show more")}<//>`;
