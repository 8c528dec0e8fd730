/** Sends a move so that it is played at most once, and only on the turn that the visitor saw. */
import { api } from "./api.js";

/** A second click within this time belongs to the first. */
const DOUBLE_CLICK_MS = 450;
const STALE = "The game had moved on, perhaps in another tab, so this move was not played. The page is up to date now.";

/** The last move whose reply was not shown. Sent again, it keeps its key, and so gets the first reply. */
let unanswered = { move: "", key: "" };

/**
 * @param {string} path A route that reads the `At-Turn` and `Idempotency-Key` headers.
 * @param {object} body
 * @param {object} page
 * @param {number} page.turn The episode's turn that the page shows.
 * @param {(reply: any) => unknown} page.show Draws the reply.
 * @param {() => Promise<number>} page.catchUp Reads the game again, draws it and returns its turn.
 */
export async function sendMove(path, body, { turn, show, catchUp }) {
  // The mark is on the whole page, because the reply may replace the button that was clicked.
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  const settled = new Promise((resume) => setTimeout(resume, DOUBLE_CLICK_MS));
  const move = JSON.stringify([path, turn, body]);
  if (unanswered.move !== move) unanswered = { move, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  try {
    await show(await api(path, body, "POST", { "At-Turn": String(turn), "Idempotency-Key": unanswered.key }));
    unanswered = { move: "", key: "" };
  } catch (error) {
    const { status } = /** @type {import("./api.js").Refused} */ (error);
    if (status === 0) throw new Error("The server does not answer. Send the move again: it cannot be played twice.");
    throw status === 409 && (await catchUp()) !== turn ? new Error(STALE) : error;
  } finally {
    settled.then(() => main.removeAttribute("aria-busy"));
  }
}
