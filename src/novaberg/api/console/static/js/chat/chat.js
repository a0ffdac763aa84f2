import { when } from "../format.js";
import { useLoad } from "../hooks.js";
import { t, word } from "../language.js";
import { tell } from "../parts/dialogs.js";
import { Forget } from "../parts/facts.js";
import { Icon } from "../parts/icons.js";
import { More } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { Empty, Failure, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";
import { Approvals } from "./approvals.js";
import { useTalk } from "./talk.js";
import { Why } from "./why.js";

const FOLLOWS_WITHIN_PX = 80;

export function Chat() {
  const { api, names, canWrite } = useSession();
  const [draft, setDraft] = useState("");
  const [explained, setExplained] = useState(null);
  const waiting = useLoad(() => api.get("/plans/{user}", { waiting: true }));
  const talk = useTalk({
    onRefused: (text) => setDraft((old) => [text, old].filter(Boolean).join("\n")),
    onReply(reply) {
      waiting.reload();
      if (reply.notices?.length) tell(reply.notices.join(" "));
    },
  });
  const scroller = useFollowing();
  const greeting = html`
    <${Empty} icon="chat" title=${t("Say hello to {name}", { name: names.assistant })}>
      ${t("What you tell it, it remembers. Under each reply you can see why it answered so.")}
    <//>
  `;
  const shown = (one) => html`
    <${Message}
      key=${one.message_id ?? one.turn_id}
      message=${one}
      onWhy=${setExplained}
      onForgotten=${() => [talk.stored, waiting].forEach((one) => one.reload())}
    />
  `;
  return html`
    <div class="chat">
      <h1 class="unseen">${t("Chat")}</h1>
      <div class="scroller" tabindex="0" ...${scroller}>
        <div class="thread" role="log" aria-label=${t("Chat")}>
          <${More} pages=${talk.stored} label=${t("Show earlier messages")} />
          <${Loaded} from=${{ ...talk.stored, data: talk.stored.data && talk.messages }} empty=${greeting}
            >${(all) => all.map(shown)}<//
          >
          ${talk.problem && html`<${Failure} error=${talk.problem} />`}
          <${Approvals} waiting=${waiting} />
        </div>
      </div>
      ${canWrite && html`<${Composer} draft=${draft} setDraft=${setDraft} talk=${talk} />`}
      ${explained && html`<${Why} turnId=${explained} onClose=${() => setExplained(null)} />`}
    </div>
  `;
}

// Stays at the end of the talk, unless the reader has scrolled away from it.
function useFollowing() {
  const ref = useRef();
  const follows = useRef(true);
  useLayoutEffect(() => void (follows.current && ref.current.scrollTo(0, ref.current.scrollHeight)));
  const onScroll = ({ target }) =>
    (follows.current = target.scrollHeight - target.scrollTop - target.clientHeight < FOLLOWS_WITHIN_PX);
  return { ref, onScroll };
}

function Message({ message, onWhy, onForgotten }) {
  const { role, text, at, turn_id, message_id } = message;
  const isReply = role === "assistant";
  const thinking = html`<span class="thinking">${word(message.stage)}</span>`;
  return html`
    <article class="message ${role}" aria-busy=${isReply && !at}>
      <div class="bubble">${isReply ? (text ? html`<${Markdown} text=${text} />` : thinking) : text}</div>
      <footer>
        ${message.unprompted && html`<span class="badge">${t("unprompted")}</span>`}
        <time>${when(at)}</time>
        ${at && isReply && html`<button class="link" onClick=${() => onWhy(turn_id)}>${t("Why this answer")}</button>`}
        ${at && !isReply && html`<${Forget} id=${message_id} text=${text} onDone=${onForgotten} />`}
      </footer>
    </article>
  `;
}

function Composer({ draft, setDraft, talk }) {
  const { names } = useSession();
  function submit(event) {
    event.preventDefault();
    if (draft.trim()) talk.send(draft.trim());
    setDraft("");
  }
  const onKeyDown = (event) =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event);
  const label = t("Write to {name}", { name: names.assistant });
  return html`
    <form class="composer" onSubmit=${submit}>
      <textarea
        rows="1"
        aria-label=${label}
        placeholder=${label}
        value=${draft}
        onInput=${(event) => setDraft(event.target.value)}
        onKeyDown=${onKeyDown}
      ></textarea>
      <button class="primary" aria-label=${t("Send")} disabled=${!draft.trim()}>
        <${Icon} name="send" />
      </button>
      <small role="status"
        >${!talk.isConnected && t("Connecting. What you write is sent as soon as that has worked.")}</small
      >
    </form>
  `;
}
