import { when } from "../format.js";
import { usePages } from "../hooks.js";
import { t, word } from "../language.js";
import { ask } from "../parts/dialogs.js";
import { Field } from "../parts/forms.js";
import { Badge, Card, Details, More, Table } from "../parts/layout.js";
import { Hint, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html, useState } from "../ui.js";

export function Keys() {
  const { api, pair } = useSession();
  const keys = usePages((after) => api.get("/admin/keys", { after }), "keys");
  const [issued, setIssued] = useState(null);
  const addition = {
    title: t("Add a key"),
    submit: t("Add"),
    content: html`
      <${Field} name="name" label=${t("Name")} />
      <${Field} name="role" label=${t("Role")} options=${["user", "auditor", "admin"]} />
      <${Field}
        name="user_id"
        label=${t("User")}
        defaultValue=${pair?.user}
        hint=${t("Leave it empty for an admin, or an auditor of all.")}
      />
      <${Field} name="expires_at" label=${t("Until")} type="date" />
    `,
    run: (values) => api.post("/admin/keys", values).then(setIssued).then(keys.reload),
  };
  const revoke = (key) =>
    ask({
      title: key.name ?? t("Key"),
      text: t("It stops working at once."),
      submit: t("Revoke"),
      danger: true,
      run: () => api.delete(`/admin/keys/${key.id}`).then(keys.reload),
    });
  const columns = [
    [t("Name"), (key) => key.name ?? "–"],
    [t("Role"), (key) => word(key.role)],
    [t("User"), (key) => [key.user_id ?? t("all"), key.character_id].filter(Boolean).join(" · ")],
    [t("Until"), (key) => when(key.expires_at, "day") || "–"],
    [t("State"), (key) => html`<${Badge} value=${key.state} />`],
    [
      "",
      (key) =>
        key.state === "valid" &&
        html`<button class="link" onClick=${() => revoke(key)}>${t("Revoke")}</button>`,
    ],
  ];
  return html`
    ${
      issued &&
      html`
        <${Card} title=${t("Copy it now. It is not shown again.")}>
          <${Details}
            of=${[
              [t("Key"), html`<code>${issued.key}</code>`],
              [t("Link"), html`<code>${new URL(`#key=${issued.key}`, location).href}</code>`],
            ]}
          />
        <//>
      `
    }
    <${Card}
      title=${t("Keys")}
      actions=${html`<button class="primary" onClick=${() => ask(addition)}>${t("Add a key")}</button>`}
    >
      <${Loaded}
        from=${keys}
        empty=${html`<${Hint}>${t("There is only the first admin key. Give each person and each program a key of its own.")}<//>`}
      >
        ${(rows) => html`<${Table} rows=${rows} columns=${columns} />`}
      <//>
      <${More} pages=${keys} />
    <//>
  `;
}
