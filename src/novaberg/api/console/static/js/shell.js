// The frame around every view: whose memory it is, and where to go.
import { Admin } from "./admin/admin.js";
import { Api } from "./api.js";
import { Character } from "./character/character.js";
import { Chat } from "./chat/chat.js";
import { revokeSocketTokens } from "./chat/socket.js";
import { useLoad, useRoute } from "./hooks.js";
import { Knowledge } from "./knowledge/knowledge.js";
import { t, word } from "./language.js";
import { ask } from "./parts/dialogs.js";
import { Field } from "./parts/forms.js";
import { Icon } from "./parts/icons.js";
import { Empty, Failure, Loaded } from "./parts/states.js";
import { keepPair, keptPair, Session } from "./session.js";
import { LookButtons } from "./sign_in.js";
import { html, useEffect, useErrorBoundary, useState } from "./ui.js";
import { Audit } from "./views/audit.js";
import { Kept } from "./views/kept.js";
import { Memory } from "./views/memory.js";
import { Sachlage } from "./views/sachlage.js";
import { Timeline } from "./views/timeline.js";

const PAIRS_LISTED = 200;

const viewsFor = (role) => ({
  chat: [t("Chat"), Chat],
  knowledge: [t("Knowledge"), Knowledge],
  timeline: [t("Timeline"), Timeline],
  memory: [t("Memory"), Memory],
  sachlage: [t("Sachlage"), Sachlage],
  kept: [t("Notes"), Kept],
  character: [t("Character"), Character],
  audit: [t("Audit"), Audit],
  ...(role === "admin" && { admin: [t("Admin"), Admin] }),
});

export function Shell({ apiKey, rights, canon, looks, onSignOut }) {
  const [asked, tab] = useRoute();
  const views = viewsFor(rights.role);
  const current = Object.hasOwn(views, asked) ? asked : "chat";
  const [title, View] = views[current];
  const { pairs, pair, choose, listed } = usePairs(apiKey, rights);
  const api = new Api(apiKey, pair);
  const canWrite = rights.role !== "auditor";
  const names = { user: pair?.userName ?? pair?.user, assistant: pair?.name ?? pair?.character };
  const session = {
    api,
    rights,
    pair,
    names,
    canon,
    canWrite,
    theme: looks.theme,
    reloadPairs: listed.reload,
  };
  const addPair = () => askForPair(rights, choose);
  useEffect(() => {
    document.title = `${title} · Novaberg`;
    document.querySelector("header [aria-current]").scrollIntoView({ block: "nearest", inline: "center" });
  }, [title]);

  const nobody = html`
    <${Empty} icon="chat" title=${t("Nobody has talked here yet")}>
      <p>${t("Say who you are to begin, or run “novaberg demo” for an invented half year to explore.")}</p>
      ${canWrite && html`<button class="primary" onClick=${addPair}>${t("Start a conversation")}</button>`}
    <//>
  `;
  const place = current === "admin" ? current : JSON.stringify([current, pair?.user, pair?.character]);
  return html`
    <div class="shell">
      <button class="skip" onClick=${() => document.querySelector("main").focus()}>
        ${t("Skip to the content")}
      </button>
      <header>
        <a class="brand" href="#/chat"><img src="console/icon.svg" alt="" /><span>Novaberg</span></a>
        <${PairChoice}
          pairs=${pairs}
          pair=${pair}
          onChoice=${choose}
          onAdd=${canWrite && !rights.character_id && addPair}
        />
        <nav aria-label=${t("Views")}>
          ${Object.entries(views).map(
            ([name, [label]]) => html`
              <a href="#/${name}" aria-current=${name === current ? "page" : null}
                ><${Icon} name=${name} />${label}</a
              >
            `,
          )}
        </nav>
        <div class="account">
          <span class="badge">${word(rights.role)}</span>
          <${LookButtons} looks=${looks} />
          <button
            class="quiet"
            aria-label=${t("Sign out")}
            onClick=${() => revokeSocketTokens(apiKey).then(onSignOut)}
          >
            <${Icon} name="leave" />
          </button>
        </div>
      </header>
      <main tabindex="-1">
        <${Session.Provider} value=${session}>
          <${Loaded} from=${listed}>
            ${() => (pair || current === "admin" ? html`<${Guarded} key=${place}><${View} tab=${tab} /><//>` : nobody)}
          <//>
        <//>
      </main>
    </div>
  `;
}

// A pair that has only been named comes into being with its first write.
function usePairs(apiKey, rights) {
  const listed = useLoad(() => new Api(apiKey).get("/pairs", { limit: PAIRS_LISTED }));
  const [chosen, setChosen] = useState(keptPair);
  const pairs =
    listed.data?.pairs.map((one) => ({
      user: one.user_id,
      character: one.character_id,
      name: one.character_name,
      userName: one.user_name,
    })) ?? [];
  const own = rights.user_id && { user: rights.user_id, character: rights.character_id ?? "nova" };
  const wanted = chosen ?? pairs[0] ?? own;
  const pair = pairs.find((one) => one.user === wanted.user && one.character === wanted.character) ?? wanted;
  const choose = (one) => setChosen(keepPair(one) ?? one);
  // So that a new pair, which may sort before it, does not take its place.
  useEffect(() => void (!chosen && pairs.length && setChosen(pairs[0])), [listed.data]);
  return { pairs: !pair || pairs.includes(pair) ? pairs : [...pairs, pair], pair, choose, listed };
}

function PairChoice({ pairs, pair, onChoice, onAdd }) {
  return html`
    <div class="pair">
      <select
        aria-label=${t("Whose memory")}
        disabled=${!pair}
        onChange=${(event) => onChoice(pairs[event.target.selectedIndex])}
      >
        ${pairs.map((one) => html`<option selected=${one === pair}>${one.user} · ${one.name ?? one.character}</option>`)}
      </select>
      ${onAdd && html`<button class="quiet" aria-label=${t("Start a conversation")} onClick=${onAdd}><${Icon} name="add" /></button>`}
    </div>
  `;
}

function askForPair(rights, choose) {
  ask({
    title: t("Start a conversation"),
    submit: t("Start"),
    content: html`
      <${Field}
        name="user"
        label=${t("User")}
        defaultValue=${rights.user_id}
        readonly=${!!rights.user_id}
        required
        pattern="[^\\/]+"
      />
      <${Field} name="character" label=${t("Character")} defaultValue="nova" required />
    `,
    run: choose,
  });
}

// A fault in one view leaves the others within reach.
function Guarded({ children }) {
  const [error, retry] = useErrorBoundary((fault) => console.error(fault));
  return error ? html`<${Failure} error=${error} retry=${retry} />` : children;
}
