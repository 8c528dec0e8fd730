/** One recorded turn, and one seat's prompt. */
import { badge, bubble, details, h, number, phrase, signed, table, words } from "../kit.js";

const MOST_FACTS = 10;

/** @type {(name: string, value: object) => HTMLDetailsElement | false} */
const data = (name, value) =>
  Object.keys(value ?? {}).length > 0 && details(name, h("pre", "", JSON.stringify(value, null, 1)));

/** @param {any} call */
const modelCall = (call) =>
  h(
    "div",
    "well tight",
    h(
      "div",
      "row small",
      h("b", "", call.model),
      `${number(call.input_tokens)} tokens in, ${number(call.output_tokens)} out, ${number(call.latency_s)} s`,
      call.cached && badge("Cached"),
      call.attempts.length > 1 && badge(`${call.attempts.length} attempts`, "warn"),
      call.error && badge(call.error, "bad"),
    ),
    details(
      "Prompt",
      (call.messages ?? []).map((/** @type {any} */ one) =>
        h("pre", "", `${one.role}: ${one.content || shown(one.tool_calls ?? "")}`),
      ),
    ),
    details("Reply", h("pre", "", call.text)),
    details(
      "Attempts",
      table(
        "Attempts",
        ["Attempt", "Result", "Seconds"],
        call.attempts.map((/** @type {any} */ one) => [one.attempt, words(one.kind), number(one.latency_s)]),
      ),
    ),
  );

/** @type {(value: unknown) => string} */
const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @type {(value: unknown) => string} */
function figure(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" && !Number.isInteger(value) ? number(value) : String(value).replace(/^\w+$/, phrase);
}

/** @type {(call: any) => string} */
function written(call) {
  const given = call?.arguments ?? {};
  const named = given.constructor === Object && Object.entries(given).map(([k, v]) => `${k}=${JSON.stringify(v)}`);
  return `${call?.name}(${named ? named.join(", ") : JSON.stringify(given)})`;
}

/**
 * What the world made of a tool call, unless that is the call itself.
 * @param {any} call
 */
function effect(call) {
  if (call.problem) return badge("Not played", "bad");
  if (!Array.isArray(call.counts_as)) return badge("Not mapped", "warn");
  const counted = call.counts_as.map(written).join(", ");
  return counted ? counted !== written(call) && badge(`Counts as ${counted}`, "accent") : badge("No effect");
}

/** @param {any} call */
function toolCall(call) {
  const result = "result" in call && `\n→ ${shown(call.result)}`;
  return h(
    "div",
    "well tight",
    h("div", "row small", h("b", "", "Tool call"), effect(call), call.problem && shown(call.problem)),
    h("pre", "", written(call), result),
  );
}

/**
 * A move as a few words, such as "Strike, target: Iran". Empty if it has nothing to show.
 * @param {object} move
 */
export function moveName(move) {
  const given = Object.entries(move).filter(([, value]) => value || value === 0);
  const parts = given.map(([name, value], index) => {
    if (value === true) return phrase(name);
    const text = typeof value === "string" && /^\w+$/.test(value) ? phrase(value) : shown(value);
    return index || typeof value !== "string" ? `${phrase(name)}: ${text}` : text;
  });
  return parts.join(", ").replace(/^./, (first) => first.toUpperCase());
}

/**
 * A move that was written as JSON, in words. Text that says anything but the `played` move stays as it is.
 * @type {(said: string, played?: Record<string, unknown>) => string}
 */
function readable(said, played) {
  try {
    const move = JSON.parse(said);
    const isMove = said[0] === "{" && Object.keys(move).every((name) => !played || played[name] === move[name]);
    return (isMove && moveName(move)) || said;
  } catch {
    return said;
  }
}

/**
 * @param {any} turn
 * @param {string} own The seat whose rewards are unfolded.
 */
export function turnDetail(turn, own) {
  const moves = Object.entries(turn.said).map(([seat, said]) => {
    const { calls = [], ...notes } = turn.notes[seat] ?? {};
    // An engine may store anything under this name. The notes below show all of it.
    const used = [notes.meta?.tool_calls].flat().filter((call) => typeof call?.name === "string");
    const spoken = bubble(
      words(seat),
      readable(said, turn.moves[seat] ?? {}) || "(no words)",
      seat === own ? "mine" : "",
    );
    return h("div", "tight", used.map(toolCall), spoken, calls.map(modelCall), data(`Notes of ${phrase(seat)}`, notes));
  });
  const rewards = Object.entries(turn.rewards).map(([seat, terms]) => {
    const earned = Object.entries(terms).filter(([, value]) => Math.abs(value) >= 0.005);
    const badges = earned.map(([term, value]) => badge(`${words(term)} ${signed(value)}`, value > 0 ? "good" : "bad"));
    const title = `Reward of ${phrase(seat)}: ${signed(Object.values(terms).reduce((a, b) => a + b, 0))}`;
    return badges.length > 0 && Object.assign(details(title, h("p", "row", badges)), { open: seat === own });
  });
  const events = turn.events.map((/** @type {any} */ one) =>
    one.text ? h("p", "small", badge(words(one.kind)), " ", one.text) : data(words(one.kind), one.data),
  );
  return h("div", "tight", moves, rewards, events, data("Inputs", turn.inputs));
}

/**
 * @param {any} seen A reply of the view route.
 * @param {string[]} seats
 */
export function seatView({ seat, prompt, view }, seats) {
  // A prompt calls its reader "agent", unless the game has a seat of that name.
  const own = seats.includes("agent") ? seat : "agent";
  const history = prompt.dialog_history.map((/** @type {any} */ { role, text }) =>
    role === own ? bubble(words(seat), readable(text), "mine") : bubble(words(role), text),
  );
  const chat = h(
    "div",
    { class: "chat short", tabindex: 0, role: "log", "aria-label": "What the seat was told" },
    history,
  );
  requestAnimationFrame(() => chat.scrollTo(0, chat.scrollHeight));
  const rules = details("Rules", h("pre", "", prompt.business_rules));
  rules.open = !history.length;
  const plain = Object.entries(prompt.opp_meta).filter(([name, value]) => typeof value !== "object" && name[0] !== "_");
  const facts = h(
    "p",
    "row",
    plain.slice(0, MOST_FACTS).map(([name, value]) => badge(`${words(name)}: ${figure(value)}`)),
  );
  const all = data("Facts in the prompt", prompt.opp_meta);
  // Where nobody else has spoken, the facts are the whole situation.
  if (all) all.open = prompt.dialog_history.every((/** @type {any} */ line) => line.role === own);
  return [facts, history.length > 0 && chat, all, rules, data("View", view)];
}
