/** Talks to the server that served this file, under whatever prefix that is. */
import { dismiss, failed, refusal } from "./failures.js";
import { search } from "./routes.js";

const BASE = new URL("../../", import.meta.url);
const RETRY_MS = 1500;
const SIGNED_OUT = 4401;

/** @type {(path: string, query?: import("./routes.js").Query) => string} */
export const url = (path, query = {}) => new URL(path + search(query), BASE).href;

/** @typedef {Error & {status?: number}} Refused The status is 0 if no reply came. */

/**
 * The JSON reply. A refusal is thrown with the server's reason.
 * @param {string} path Relative to the app's root.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function api(path, body, method = body ? "POST" : "GET", headers = {}) {
  const sent = body && { body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } };
  const lost = () => {
    throw Object.assign(new Error("The server does not answer."), { status: 0 });
  };
  const reply = await fetch(url(path), { method, ...sent }).catch(lost);
  const { status } = reply;
  if (reply.ok) return status === 204 ? null : reply.json().catch(lost);
  if (status === 401 && path !== "api/session") dispatchEvent(new Event("signedout"));
  const answer = await reply.json().catch(() => null);
  throw Object.assign(refusal(answer?.detail ?? `The server answered ${status}.`), { status });
}

/**
 * Follows a socket whose messages have a `seq`, and resumes after a drop, until `take` returns true.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(message: any) => boolean} take
 * @param {(connected: boolean) => void} status
 * @returns {(message: object) => void} Sends a message.
 */
export function follow(path, signal, take, status) {
  /** @type {WebSocket} */
  let socket;
  /** @type {number | undefined} */
  let after;
  let over = false;
  const open = () => {
    if (signal.aborted) return;
    socket = new WebSocket(url(path, { after }).replace("http", "ws"));
    socket.onopen = () => status(true);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      after = message.seq ?? after;
      over = take(message) || over;
      if (over) socket.close();
    };
    socket.onclose = ({ code }) => {
      if (code === SIGNED_OUT) dispatchEvent(new Event("signedout"));
      if (over || signal.aborted) return;
      status(false);
      setTimeout(open, RETRY_MS);
    };
  };
  open();
  signal.addEventListener("abort", () => socket.close());
  return (message) => {
    if (socket.readyState !== WebSocket.OPEN) throw new Error("Not connected. Try again in a moment.");
    socket.send(JSON.stringify(message));
  };
}

/**
 * Calls `look` again and again until it returns true. A failure is shown, and the looking goes on.
 * @param {() => Promise<boolean | undefined>} look
 * @param {AbortSignal} signal
 */
export async function poll(look, signal, everyMs = 600) {
  let failing = false;
  for (;;) {
    await new Promise((resume) => setTimeout(resume, everyMs));
    if (signal.aborted) return;
    try {
      const over = await look();
      if (failing) dismiss();
      failing = false;
      if (over) return;
    } catch (error) {
      failing = true;
      failed(error);
    }
  }
}
