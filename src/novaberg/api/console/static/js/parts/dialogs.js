import { t } from "../language.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../ui.js";
import { Form } from "./forms.js";
import { Icon } from "./icons.js";

const TOAST_MS = 6000;
const shown = {};

// {title, text, content, submit, danger, run}. It closes once `run` has worked.
export const ask = (question) => shown.setQuestion(question);
export const tell = (text, isBad = false) => shown.setToast({ text, isBad });

export function Dialogs() {
  const [question, setQuestion] = useState();
  const [toast, setToast] = useState();
  Object.assign(shown, { setQuestion, setToast });
  useEffect(() => {
    const timer = setTimeout(() => setToast(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  const close = () => setQuestion(null);
  return html`
    ${
      question &&
      html`
        <${Modal} title=${question.title} onClose=${close}>
          ${question.text && html`<p class="muted">${question.text}</p>`}
          <${Form} ...${question} run=${async (values) => close(await question.run(values))} onCancel=${close}
            >${question.content}<//
          >
        <//>
      `
    }
    <div class="toasts" role="status">
      ${toast && html`<p class=${toast.isBad ? "bad" : ""}>${toast.text}</p>`}
    </div>
  `;
}

// The browser keeps the focus inside, closes it on Escape, and gives the focus back.
export function Modal({ title, drawer, onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    element.querySelector("input:not([readonly]), select, textarea")?.focus();
    return () => element.close();
  }, []);
  const onClick = (event) => drawer && event.target === dialog.current && onClose();
  return html`
    <dialog
      ref=${dialog}
      class=${drawer ? "drawer" : ""}
      aria-label=${title}
      onCancel=${onClose}
      onClick=${onClick}
    >
      <div>
        <div class="heading">
          <h2>${title}</h2>
          <button class="quiet" aria-label=${t("Close")} onClick=${onClose}><${Icon} name="close" /></button>
        </div>
        ${children}
      </div>
    </dialog>
  `;
}

// A button whose work takes a moment and may fail.
export function Action({ run, children, ...button }) {
  const [busy, setBusy] = useState(false);
  async function onClick() {
    if (busy) return;
    setBusy(true);
    await run().catch((error) => tell(error.message, true));
    setBusy(false);
  }
  return html`<button type="button" aria-busy=${busy} onClick=${onClick} ...${button}>${children}</button>`;
}
