// The source is in English, and `german.js` maps it.
import { GERMAN_TEXTS } from "./german.js";
import { GERMAN_WORDS } from "./german_words.js";

export let language = localStorage.getItem("language") ?? (navigator.language.startsWith("de") ? "de" : "en");
document.documentElement.lang = language;

export function setLanguage(chosen) {
  language = document.documentElement.lang = chosen;
  localStorage.setItem("language", chosen);
}

export function t(text, values = {}) {
  const own = (language === "de" && GERMAN_TEXTS[text]) || text;
  return own.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// For a value of the API, such as an emotion or a state.
export function word(value) {
  const isKnown = language === "de" && Object.hasOwn(GERMAN_WORDS, value);
  return isKnown ? GERMAN_WORDS[value] : String(value ?? "").replaceAll("_", " ");
}
