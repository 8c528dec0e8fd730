/** Tables of episodes and of comparisons, which several pages show. */
import { moment } from "../kit/text.js";
import { badge, h, link, number, table, words } from "../kit.js";

/** @type {Record<string, import("../kit/parts.js").Tone>} */
const TONES = { running: "accent", done: "good", failed: "bad" };

/** @param {any} job */
export const playedOn = ({ order }) => `${order.pack ?? order.simulator}${order.seat ? `, as ${order.seat}` : ""}`;

/** @param {any} job */
export const jobStatus = (job) => badge(words(job.status), TONES[job.status]);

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

/** @param {any[]} jobs */
export const comparisonTable = (jobs) =>
  table(
    "Comparisons",
    ["Arms", "On", "Status", "Begun"],
    jobs.map((job) => [
      h("a", { href: link(`compare/${job.id}`) }, job.order.arms.join(" vs ")),
      playedOn(job),
      jobStatus(job),
      moment(job.created_at),
    ]),
    "No comparisons yet.",
  );
