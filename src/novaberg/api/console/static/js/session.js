// Who is signed in, and whose memory is shown.
import { createContext, useContext } from "./ui.js";

// {api, rights, pair, names, canon, theme, canWrite, reloadPairs}
export const Session = createContext();
export const useSession = () => useContext(Session);

// The link of `novaberg up` has the key in its fragment, which a browser sends to no server.
export function takeKeyFromLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("key")) return false;
  keepKey(given.get("key"), false);
  if (given.has("user")) keepPair({ user: given.get("user"), character: given.get("character") ?? "nova" });
  history.replaceState(null, "", `#/${given.get("view") ?? "chat"}`);
  return true;
}

export const keptKey = () => sessionStorage.getItem("key") ?? localStorage.getItem("key");
export const keptPair = () => JSON.parse(sessionStorage.getItem("pair"));
export const keepPair = (pair) => sessionStorage.setItem("pair", JSON.stringify(pair));

export function keepKey(key, beyondThisTab) {
  forgetKey();
  (beyondThisTab ? localStorage : sessionStorage).setItem("key", key);
}

export function forgetKey() {
  sessionStorage.clear();
  localStorage.removeItem("key");
}
