import { language } from "../language.js";
import { useSession } from "../session.js";
import { html, useEffect, useRef } from "../ui.js";

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export function series(label, name, data) {
  return {
    label,
    data,
    borderColor: colour(name),
    backgroundColor: `${colour(name)}33`,
    pointBackgroundColor: colour(name),
    borderWidth: 2,
  };
}

// `describe` gives a configuration of Chart.js, which is loaded when it is first needed.
export function Chart({ label, describe, from }) {
  const canvas = useRef();
  const { theme } = useSession();
  useEffect(() => {
    const element = canvas.current;
    const drawn = import("../../vendor/chart.umd.min.js").then(() => {
      if (!element.isConnected) return null;
      const { defaults } = window.Chart;
      Object.assign(defaults, {
        color: colour("muted"),
        borderColor: colour("line"),
        animation: false,
        maintainAspectRatio: false,
        locale: language,
      });
      Object.assign(defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 8 });
      defaults.plugins.legend.position = "bottom";
      defaults.font.family = getComputedStyle(document.body).fontFamily;
      return new window.Chart(element, describe());
    });
    return () => drawn.then((chart) => chart?.destroy());
  }, [from, theme, language]);
  return html`<div class="chart"><canvas ref=${canvas} role="img" aria-label=${label}></canvas></div>`;
}

export function Radar({ label, axes, datasets, from }) {
  // Zero lies off the centre, so that one strong value makes a shape and not a line.
  const scale = {
    min: -0.25,
    max: 1,
    ticks: { display: false, stepSize: 0.25 },
    pointLabels: { font: { size: 12 } },
  };
  const describe = () => ({
    type: "radar",
    data: { labels: axes, datasets: datasets() },
    options: { scales: { r: scale } },
  });
  return html`<${Chart} label=${label} describe=${describe} from=${from} />`;
}
