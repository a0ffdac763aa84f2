import { Api } from "./api.js";
import { t } from "./language.js";
import { Field, Form } from "./parts/forms.js";
import { Icon } from "./parts/icons.js";
import { Failure } from "./parts/states.js";
import { keepKey } from "./session.js";
import { html } from "./ui.js";

export function SignIn({ looks, refusal, onKey }) {
  async function signIn({ key, stay }) {
    await new Api(encodeURI(key)).get("/me");
    keepKey(key, stay);
    onKey(key);
  }
  return html`
    <main class="sign-in">
      <div class="card">
        <h1 class="brand"><img src="console/icon.svg" alt="" />Novaberg</h1>
        <p class="muted">${t("Open the link that “novaberg up” prints, or enter a key.")}</p>
        ${refusal && html`<${Failure} error=${refusal} />`}
        <${Form} submit=${t("Sign in")} run=${signIn}>
          <${Field} name="key" label=${t("Key")} type="password" required autofocus />
          <${Field} name="stay" label=${t("Stay signed in on this device")} type="checkbox" />
        <//>
      </div>
      <div class="row"><${LookButtons} looks=${looks} /></div>
    </main>
  `;
}

export function LookButtons({ looks }) {
  const isDark = looks.theme === "dark";
  return html`
    <button class="quiet" onClick=${looks.switchLanguage}>
      ${looks.language === "de" ? "English" : "Deutsch"}
    </button>
    <button
      class="quiet"
      onClick=${looks.switchTheme}
      aria-label=${isDark ? t("Light theme") : t("Dark theme")}
    >
      <${Icon} name=${isDark ? "sun" : "moon"} />
    </button>
  `;
}
