/** Tables of episodes and of runs, which several pages show. */
import { moment } from "../kit/text.js";
import { badge, button, h, link, number, table, words } from "../kit.js";

/** @type {Record<string, import("../kit/parts.js").Tone>} */
const TONES = { running: "accent", done: "good", failed: "bad" };

/** @param {any} run */
export function playedOn({ title, folder, comparison }) {
  if (comparison) return `${title}${comparison.order.seat ? `, as ${comparison.order.seat}` : ""}`;
  return title === folder ? title : `${title}, in ${folder}`;
}

/** @param {any} run */
export const runStatus = ({ comparison }) =>
  comparison ? badge(words(comparison.status), TONES[comparison.status]) : badge("From a folder");

/** @type {(offset: number, size: number, total: number, list: (offset: number) => unknown) => HTMLElement} */
export const pager = (offset, size, total, list) =>
  h(
    "div",
    "row",
    h(
      "span",
      { class: "muted small", role: "status" },
      offset < total && `${offset + 1} to ${Math.min(offset + size, total)} of ${total}`,
    ),
    offset > 0 && button("Newer", () => list(Math.max(0, offset - size))),
    offset + size < total && button("Older", () => list(offset + size)),
  );

/**
 * The seat that an episode is about: a person's, else the first that is not the simulator's own.
 * @param {any} episode
 */
export function mainSeat({ players }) {
  const seats = Object.keys(players);
  return seats.find((seat) => !players[seat]) ?? seats.find((seat) => players[seat] !== "house") ?? seats[0];
}

/** @param {any} episode */
export function episodeStatus(episode) {
  const outcome = episode.outcomes[mainSeat(episode)];
  if (!outcome && episode.halted) return badge(words(episode.halted), "warn");
  return outcome ? badge(words(outcome.reason), outcome.won ? "good" : "") : badge("In play", "accent");
}

/** @type {(episodes: any[], ifEmpty: string) => HTMLElement} */
export const episodeTable = (episodes, ifEmpty) =>
  table(
    "Episodes",
    ["Episode", "Player", "Turns", "Return", "Status", "Begun"],
    episodes.map((one) => [
      h("a", { href: link(`logs/${one.id}`) }, one.label || `${one.simulator} · ${one.scenario_id}`),
      one.players[mainSeat(one)] ?? "a person",
      one.turn,
      number(one.returns[mainSeat(one)]),
      episodeStatus(one),
      moment(one.created_at),
    ]),
    ifEmpty,
  );

/** @param {any[]} runs */
export const runTable = (runs) =>
  table(
    "Runs",
    ["Arms", "On", "Status", "Begun"],
    runs.map((run) => [
      h("a", { href: link(`compare/${run.id}`) }, run.arms.join(" vs ") || run.title),
      playedOn(run),
      runStatus(run),
      moment(run.started_at),
    ]),
    "No runs yet.",
  );
