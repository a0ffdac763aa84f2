import { html } from "../ui.js";

const PATHS = {
  chat: "M4 5h16v11H10l-5 4v-4H4z",
  knowledge:
    "M8 6a2 2 0 1 0 0 .01M20 9a2 2 0 1 0 0 .01M12 19a2 2 0 1 0 0 .01M8 6.5l8 2M7 8l2.5 9M17 11l-5.5 6.5",
  timeline: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  memory: "M17 10.5a6.5 6.5 0 1 0 0 .01M15.5 15.5 20 20",
  sachlage: "M21 12a9 9 0 1 0 0 .01M15.5 8.5l-2 5-5 2 2-5z",
  kept: "M6 3h9l4 4v14H6zM9 11h7M9 15h7",
  character: "M21 12a9 9 0 1 0 0 .01M8.5 14.5q3.5 3.5 7 0M9 9v1.5M15 9v1.5",
  audit: "M12 3l7 3v6q0 6-7 9-7-3-7-9V6zM9 12l2 2 4-4",
  admin: "M4 7h16M4 17h16M9 4v6M15 14v6",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  sun: "M16 12a4 4 0 1 0 0 .01M12 3v2M12 19v2M3 12h2M19 12h2M5.5 5.5 7 7M17 17l1.5 1.5M5.5 18.5 7 17M17 7l1.5-1.5",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
