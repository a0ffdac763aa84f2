import { shortened, when } from "../format.js";
import { usePages } from "../hooks.js";
import { t, word } from "../language.js";
import { Badge, Card, Meter, More } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { useSession } from "../session.js";
import { html } from "../ui.js";
import { SECTORS } from "./octagon.js";

const TEXT_CHARACTERS = 160;

export function Praegung() {
  const { api } = useSession();
  const threads = usePages((after) => api.get("/praegung/{user}", { after }), "threads");
  const none = html`
    <${Empty} icon="character" title=${t("No leanings yet")}>
      ${t("A moment in the chat that moves the character leaves a thread. Threads on one subject grow into a strand.")}
    <//>
  `;
  const drawn = (all) => html`
    <div class="cards">
      ${threads.pages[0].strands.map((one) => html`<${Strand} strand=${one} threads=${all.filter((thread) => thread.strand_id === one.id)} />`)}
    </div>
  `;
  return html`<${Loaded} from=${threads} empty=${none}>${drawn}<//><${More} pages=${threads} />`;
}

const Strand = ({ strand, threads }) => html`
  <${Card}>
    <blockquote>${shortened(strand.text, TEXT_CHARACTERS)}</blockquote>
    <div class="row">
      <${Badge} value=${strand.direction} />
      ${strand.counts.map((count, at) => count > 0 && html`<span class="badge">${count} × ${word(SECTORS[at].emotions[0])}</span>`)}
    </div>
    <${Meter} label=${t("Strength")} value=${strand.strength} />
    <h3>${t("Threads")}</h3>
    <div>
      ${threads.map((one) => html`<div title=${one.text}><${Meter} label=${when(one.at, "day")} value=${one.level} /></div>`)}
    </div>
  <//>
`;
