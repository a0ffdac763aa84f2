// A graph that keeps its nodes in place while they come and go, so that a change shows as one.
import { useSession } from "../session.js";
import { html, useEffect, useRef, useState } from "../ui.js";
import { colour } from "./chart.js";
import { rings } from "./rings.js";

const PADDING_PX = 12;
const ZOOM = { minZoom: 0.2, maxZoom: 2 };
const KINDS = ["person", "place", "organization", "animal"];

function styles() {
  const text = {
    label: "data(label)",
    color: colour("text"),
    "font-family": getComputedStyle(document.body).fontFamily,
  };
  const backed = {
    "text-background-color": colour("surface"),
    "text-background-opacity": 0.9,
    "text-background-padding": 2,
  };
  const node = {
    width: 20,
    height: 20,
    "background-color": colour("muted"),
    "font-size": 13,
    "text-valign": "bottom",
    "text-margin-y": 5,
  };
  const line = {
    "line-color": colour("edge"),
    "target-arrow-color": colour("edge"),
    "target-arrow-shape": "triangle",
  };
  return Object.entries({
    node: { ...text, ...backed, ...node, "text-wrap": "wrap", "text-max-width": 130 },
    edge: {
      ...text,
      ...backed,
      ...line,
      width: 1.5,
      color: colour("muted"),
      "font-size": 10.5,
      "curve-style": "bezier",
      "text-rotation": "autorotate",
    },
    ...Object.fromEntries(KINDS.map((kind) => [`.${kind}`, { "background-color": colour(kind) }])),
    ".value": { width: 12, height: 12, shape: "round-rectangle" },
    ".centre": {
      width: 32,
      height: 32,
      "font-weight": "bold",
      "border-width": 4,
      "border-color": colour("accent-soft"),
    },
    ".upper": { "text-valign": "top", "text-margin-y": -4 },
    ".mutual": { "target-arrow-shape": "none" },
    "node.faint": { opacity: 0.35 },
    "edge.faint": { opacity: 0.35, "line-style": "dashed" },
  }).map(([selector, style]) => ({ selector, style }));
}

// An element is {data: {id, label, source?, target?}, classes}. `onTap` gets its data.
export function Graph({ label, elements, onTap }) {
  const box = useRef();
  const kept = useRef({ places: new Map() }).current;
  const [graph, setGraph] = useState();
  const { theme } = useSession();
  kept.onTap = onTap;

  useEffect(() => {
    const container = box.current;
    const made = import("../../vendor/cytoscape.esm.min.mjs").then(({ default: cytoscape }) => {
      if (!container.isConnected) return null;
      const one = cytoscape({ container, ...ZOOM, autounselectify: true });
      one.on("tap", "node, edge", (event) => kept.onTap(event.target.data()));
      one.on("resize", () => fit(one));
      setGraph(one);
      return one;
    });
    return () => made.then((one) => one?.destroy());
  }, []);
  useEffect(() => void graph?.style(styles()), [graph, theme]);
  useEffect(() => graph && redraw(graph, elements, kept.places), [graph, JSON.stringify(elements)]);
  return html`<div class="graph" ref=${box} role="img" aria-label=${label}></div>`;
}

function redraw(graph, elements, places) {
  if (graph.destroyed()) return;
  graph.nodes().forEach((node) => void places.set(node.id(), { ...node.position() }));
  graph.elements().remove();
  graph.add(
    elements.map(({ data, classes }) => ({ data: { ...data }, classes, position: places.get(data.id) })),
  );
  if (graph.nodes().some((node) => !places.has(node.id()))) {
    graph.layout({ name: "preset", positions: rings(graph), fit: false }).run();
    fit(graph);
  }
  graph.nodes((node) => node.position().y < -1).addClass("upper");
}

function fit(graph) {
  graph.fit(PADDING_PX);
  graph.zoom(Math.min(1, graph.zoom()));
  graph.center();
}
