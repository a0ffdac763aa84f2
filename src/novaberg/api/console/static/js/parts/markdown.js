// Markdown from a model or a person. HTML in it stays text, and the result is sanitised all the same.
import { Marked } from "../../vendor/marked.esm.js";
import "../../vendor/purify.min.js";
import { html, useLayoutEffect, useRef } from "../ui.js";

const ALLOWED_TAGS =
  "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul".split(
    " ",
  );
const RULES = {
  ALLOWED_TAGS,
  ALLOWED_ATTR: ["href", "start"],
  ALLOWED_URI_REGEXP: /^(?:https?:|mailto:|\d+$)/i,
};

const marked = new Marked({
  breaks: true,
  tokenizer: { html() {}, tag() {} },
  renderer: {
    // Loading an image would tell its server that, and what, the model has said.
    image({ href, text, tokens }) {
      return this.link({ href, tokens, text });
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

export function Markdown({ text }) {
  const box = useRef();
  useLayoutEffect(() => {
    const content = DOMPurify.sanitize(marked.parse(text), { ...RULES, RETURN_DOM_FRAGMENT: true });
    for (const link of content.querySelectorAll("a"))
      Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
    box.current.replaceChildren(content);
  }, [text]);
  return html`<div class="markdown" ref=${box}></div>`;
}
