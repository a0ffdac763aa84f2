// What stands in for content that is loading, missing or out of reach.
import { t } from "../language.js";
import { html } from "../ui.js";
import { Icon } from "./icons.js";

export function Loaded({ from, empty, children }) {
  if (from.error) return html`<${Failure} error=${from.error} retry=${from.reload} />`;
  if (!from.data) return html`<div class="loading" role="status" aria-label=${t("Loading")}></div>`;
  return empty && from.data.length === 0 ? empty : children(from.data);
}

export const Failure = ({ error, retry }) => html`
  <div class="failure" role="alert">
    <span>${error.message}</span>
    ${retry && html`<button type="button" onClick=${retry}>${t("Try again")}</button>`}
  </div>
`;

export const Empty = ({ icon, title, children }) => html`
  <div class="empty">
    ${icon && html`<${Icon} name=${icon} />`}
    <h2>${title}</h2>
    <div>${children}</div>
  </div>
`;

export const Hint = ({ children }) => html`<p class="muted">${children}</p>`;
