import { Api } from "./api.js";
import { useEvent, useLoad } from "./hooks.js";
import { language, setLanguage } from "./language.js";
import { Dialogs } from "./parts/dialogs.js";
import { Loaded } from "./parts/states.js";
import { forgetKey, keptKey, takeKeyFromLink } from "./session.js";
import { Shell } from "./shell.js";
import { SignIn } from "./sign_in.js";
import { html, render, useState } from "./ui.js";

const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");
const REFUSED = [401, 403];

function useLooks() {
  const chosen = () => localStorage.getItem("theme") ?? (PREFERS_DARK.matches ? "dark" : "light");
  const [looks, setLooks] = useState({ theme: chosen(), language });
  const update = () => setLooks({ theme: chosen(), language });
  useEvent(PREFERS_DARK, "change", update);
  document.documentElement.dataset.theme = looks.theme;
  return {
    ...looks,
    switchTheme: () => update(localStorage.setItem("theme", looks.theme === "dark" ? "light" : "dark")),
    switchLanguage: () => update(setLanguage(language === "de" ? "en" : "de")),
  };
}

function App() {
  const looks = useLooks();
  const [key, setKey] = useState(keptKey);
  const known = useLoad(async () => {
    const api = new Api(key);
    return key && { key, rights: await api.get("/me"), canon: (await api.get("/canon")).relations };
  }, [key]);
  useEvent(window, "hashchange", () => takeKeyFromLink() && location.reload());
  const signOut = () => setKey(forgetKey() ?? null);

  if (!key || REFUSED.includes(known.error?.status)) {
    return html`<${SignIn} looks=${looks} refusal=${key && known.error} onKey=${setKey} />`;
  }
  return html`
    <${Loaded} from=${known}
      >${(data) => html`<${Shell} apiKey=${data.key} ...${data} looks=${looks} onSignOut=${signOut} />`}<//
    >
    <${Dialogs} />
  `;
}

takeKeyFromLink();
render(html`<${App} />`, document.getElementById("app"));
