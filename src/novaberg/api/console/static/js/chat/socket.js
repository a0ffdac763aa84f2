// The pair's WebSocket. A browser cannot send it a header, so it gets a token that opens only this.
import { Api } from "../api.js";
import { useEffect, useRef, useState } from "../ui.js";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 10_000;
const POLICY_VIOLATION = 1008;
const PREFIX = "socket ";

// `onNotice` also gets {type: "connected"}, after which anything may have been missed.
export function useSocket(api, isAllowed, onNotice) {
  const [socket, setSocket] = useState(null);
  const listener = useRef();
  listener.current = onNotice;
  useEffect(() => {
    const line = { isWanted: isAllowed };
    keepConnected(api, line, setSocket, (notice) => listener.current(notice));
    return () => {
      line.isWanted = false;
      line.socket?.close();
    };
  }, []);
  return socket;
}

async function keepConnected(api, line, setSocket, onNotice) {
  const name = PREFIX + JSON.stringify({ user: api.pair.user, character: api.pair.character });
  for (let waitMs = FIRST_RETRY_MS; line.isWanted; waitMs = Math.min(2 * waitMs, LAST_RETRY_MS)) {
    const token = await validToken(api, name).catch(() => null);
    if (token && line.isWanted) {
      const socket = (line.socket = new WebSocket(
        api.url("/ws/{user}", { token }).href.replace("http", "ws"),
      ));
      socket.onmessage = (frame) => onNotice(JSON.parse(frame.data));
      socket.onopen = () => {
        waitMs = FIRST_RETRY_MS;
        setSocket(socket);
        onNotice({ type: "connected" });
      };
      const closed = await new Promise((resolve) => (socket.onclose = resolve));
      setSocket(null);
      // A new token would bring an erased user back.
      if (closed.code === POLICY_VIOLATION) return onNotice({ type: "shut_out" });
    }
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

async function validToken(api, name) {
  const kept = JSON.parse(sessionStorage.getItem(name));
  if (kept && (await api.get("/tokens/{user}")).tokens.some((one) => one.id === kept.id)) return kept.token;
  const issued = await api.post("/tokens/{user}", { scope: "websocket" });
  sessionStorage.setItem(name, JSON.stringify(issued));
  return issued.token;
}

export function revokeSocketTokens(key) {
  const kept = Object.entries(sessionStorage).filter(([name]) => name.startsWith(PREFIX));
  const revoke = ([name, issued]) =>
    new Api(key, JSON.parse(name.slice(PREFIX.length))).delete(`/tokens/{user}/${JSON.parse(issued).id}`);
  return Promise.allSettled(kept.map(revoke));
}
