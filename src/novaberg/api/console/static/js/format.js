import { language } from "./language.js";

export const DAY_MS = 86_400_000;
const STYLES = {
  year: { year: "numeric" },
  month: { year: "numeric", month: "long" },
  day: { dateStyle: "medium" },
  minute: { dateStyle: "medium", timeStyle: "short" },
  second: { dateStyle: "medium", timeStyle: "medium" },
  clock: { timeStyle: "short" },
  weekday: { weekday: "short", day: "numeric" },
  tick: { month: "short", day: "numeric" },
};
const formats = new Map();

// The API answers in the user's zone, and that is shown, whatever the browser's is.
export const wallClock = (at) => Date.parse(`${at.slice(0, 19)}Z`);
export const isoDay = (ms) => new Date(ms).toISOString().slice(0, 10);
export const today = () => Date.now() - new Date().getTimezoneOffset() * 60_000;

// `at` is a time of the API, or a `wallClock`.
export function when(at, precision = "minute") {
  if (!at) return "";
  const key = `${language} ${precision}`;
  if (!formats.has(key)) {
    formats.set(key, new Intl.DateTimeFormat(locale(), { ...STYLES[precision], timeZone: "UTC" }));
  }
  return formats.get(key).format(typeof at === "string" ? wallClock(at) : at);
}

export function number(value, digits = 0) {
  return (
    value?.toLocaleString(locale(), { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "–"
  );
}

export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function locale() {
  return navigator.language.startsWith(language) ? navigator.language : language;
}
