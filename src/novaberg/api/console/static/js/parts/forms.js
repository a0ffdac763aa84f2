import { t, word } from "../language.js";
import { html, useState } from "../ui.js";
import { Failure } from "./states.js";

// `run` gets the fields by name, with null for an empty one. If it fails, the input stays.
export function Form({ run, submit, danger, onCancel, inline, children }) {
  const [state, setState] = useState({});
  async function onSubmit(event) {
    event.preventDefault();
    setState({ busy: true });
    try {
      await run(valuesOf(event.target));
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return html`
    <form class=${inline ? "inline" : "stack"} onSubmit=${onSubmit}>
      ${children}
      <div class="buttons">
        ${onCancel && html`<button type="button" onClick=${onCancel}>${t("Cancel")}</button>`}
        <button class=${danger ? "danger" : "primary"} disabled=${state.busy}>${submit}</button>
      </div>
      ${state.error && html`<${Failure} error=${state.error} />`}
    </form>
  `;
}

function valuesOf(form) {
  const value = (input) =>
    input.type === "checkbox" ? input.checked : (input.files?.[0] ?? (input.value.trim() || null));
  return Object.fromEntries(
    [...form.elements].filter((input) => input.name).map((input) => [input.name, value(input)]),
  );
}

// An option is a word of the API, or a value with its label.
export function Field({ label, hint, options, lines, ...input }) {
  const listed = options?.map((one) => (Array.isArray(one) ? one : [one, word(one)]));
  const control = listed
    ? html`<select ...${input}>
        ${listed.map(([value, text]) => html`<option value=${value}>${text}</option>`)}
      </select>`
    : html`<${lines ? "textarea" : "input"} rows=${lines} autocomplete="off" ...${input} />`;
  return html`
    <label class=${input.type === "checkbox" ? "check" : "field"}>
      <span>${label}</span>${control}${hint && html`<small>${hint}</small>`}
    </label>
  `;
}
