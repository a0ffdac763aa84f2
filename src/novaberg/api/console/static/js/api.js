// The public HTTP API. Paths are relative to the page, so that a proxy may serve it under a prefix.
import { t } from "./language.js";

export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

export const unreachable = () =>
  new Problem(0, t("Novaberg does not answer. Check that it is running, and try again."));

export class Api {
  // With a pair, `{user}` in a path is its user, and every request names its character.
  constructor(key, pair = null) {
    this.key = key;
    this.pair = pair;
  }

  get = (path, query) => this.#json("GET", path, query);
  post = (path, body = {}) => this.#json("POST", path, {}, body);
  put = (path, body) => this.#json("PUT", path, {}, body);
  patch = (path, body) => this.#json("PATCH", path, {}, body);
  delete = (path) => this.#json("DELETE", path);

  get headers() {
    return { Authorization: `Bearer ${this.key}` };
  }

  url(path, query = {}) {
    const own = path.replace("{user}", encodeURIComponent(this.pair?.user));
    const url = new URL(`.${own}`, document.baseURI);
    for (const [name, value] of Object.entries({ character_id: this.pair?.character, ...query })) {
      for (const one of [value ?? []].flat()) if (one !== "") url.searchParams.append(name, one);
    }
    return url;
  }

  async download(path, query, name) {
    const file = await (await this.#fetch("GET", path, query)).blob();
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(file),
      download: name,
    });
    link.click();
    URL.revokeObjectURL(link.href);
  }

  async #json(...request) {
    return (await this.#fetch(...request)).json();
  }

  async #fetch(method, path, query, body) {
    const headers = { ...this.headers, "Content-Type": "application/json" };
    const options = { method, headers, body: body && JSON.stringify(body), cache: "no-store" };
    const response = await fetch(this.url(path, query), options).catch(() => Promise.reject(unreachable()));
    // /health describes the server whatever its status.
    if (response.ok || path === "/health") return response;
    const problem = await response.json().catch(unreachable);
    throw new Problem(response.status, problem.detail ?? problem.message);
  }
}
