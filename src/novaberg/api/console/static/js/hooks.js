import { useEffect, useMemo, useRef, useState } from "./ui.js";

// The last answer stays on show while the next loads, and a late one never overwrites a newer.
export function useLoad(load, dependencies = []) {
  const [state, setState] = useState({ loading: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    setState((old) => ({ data: old.data, error: old.error, loading: true }));
    load().then(
      (data) => isCurrent && setState({ data }),
      (error) => isCurrent && setState({ error }),
    );
    return () => (isCurrent = false);
  }, [...dependencies, round]);
  return { ...state, reload: () => setRound((old) => old + 1) };
}

// `data` are the items under `field` of the pages so far. `more` is there while one is left.
export function usePages(load, field, dependencies = []) {
  const opened = useMemo(() => ({ count: 1 }), dependencies);
  // A reload fetches as many pages as were open.
  const loaded = useLoad(async () => {
    const found = [await load(null)];
    while (found.length < opened.count && found.at(-1).next) found.push(await load(found.at(-1).next));
    return found;
  }, dependencies);
  const [later, setLater] = useState({});
  const pages = (later.after === loaded.data ? later.pages : loaded.data) ?? [];
  const next = pages.at(-1)?.next;
  async function more() {
    setLater({ after: loaded.data, pages: [...pages, await load(next)] });
    opened.count = pages.length + 1;
  }
  return { ...loaded, data: loaded.data && pages.flatMap((page) => page[field]), pages, more: next && more };
}

// Reloads while the tab is seen, and never while a load is under way.
export function usePolling(loaded, everyMs) {
  const latest = useRef();
  latest.current = loaded;
  useEffect(() => {
    if (!everyMs) return undefined;
    const timer = setInterval(
      () => document.hidden || latest.current.loading || latest.current.reload(),
      everyMs,
    );
    return () => clearInterval(timer);
  }, [everyMs]);
}

export function useSettled(value, afterMs) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), afterMs);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

export function useEvent(target, name, listener) {
  useEffect(() => {
    target.addEventListener(name, listener);
    return () => target.removeEventListener(name, listener);
  });
}

// The parts of an address like #/admin/jobs.
export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEvent(window, "hashchange", () => setHash(location.hash));
  return hash.split("/").slice(1);
}
