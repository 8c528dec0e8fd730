/** What was run in an episode or a run, in words. */
import { badge, counted, phrase, words } from "../kit.js";

/** @type {Record<string, import("../kit/parts.js").Tone>} */
const TONES = { running: "accent", done: "good", failed: "bad" };

/** @type {(...parts: unknown[]) => string} */
const joined = (...parts) => [...new Set(parts.flat().filter(Boolean))].join(" · ");

/** @type {(options: object) => string[]} */
const settings = (options) =>
  Object.entries(options).map(([name, value]) => {
    if (typeof value === "boolean") return `${phrase(name)}${value ? "" : ": off"}`;
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return `${phrase(name)}: ${/^\w+$/.test(text) ? phrase(text) : text}`;
  });

/** @type {(metric: string) => string} */
export const metricName = (metric) =>
  words(metric.replace(/^(min|max):/, "")) + (metric.startsWith("min:") ? " (lower is better)" : "");

/** @param {any} run */
export function playedOn({ title, folder, tournament, comparison }) {
  if (!comparison) return joined(tournament && "Tournament", title === folder ? title : `${title}, in ${folder}`);
  const { pack, seat, others, against, limit, repeats, seed, metric, model, checks, options } = comparison.order;
  return joined(
    tournament && "Tournament",
    words(comparison.simulator),
    pack !== comparison.simulator && pack,
    seat && `as ${phrase(seat)}`,
    others && `against ${others}`,
    against.length > 0 && `against ${against.join(", ")}`,
    limit && `up to ${counted(limit, "scenario")}`,
    repeats > 1 && `${repeats} repeats`,
    `seed ${seed}`,
    metric && `on ${phrase(metric.replace(/^(min|max):/, ""))}`,
    model,
    checks && `checks: ${checks}`,
    settings(options),
  );
}

/** @param {any} run */
export const runStatus = ({ comparison }) =>
  comparison ? badge(words(comparison.status), TONES[comparison.status]) : badge("From a folder");

/** @type {(episode: any) => string[]} */
export const peopleIn = ({ players }) => Object.keys(players).filter((seat) => !players[seat]);

/** @type {(episode: any, seat: string) => string} */
export function playerIn(episode, seat) {
  if (episode.players[seat] === "house") return "the simulator";
  // Where no seat has a player, the caller says at each step who moves.
  return episode.players[seat] ?? (peopleIn(episode).length > 1 ? "chosen each turn" : "a person");
}

/** @param {any} episode A summary. */
export const episodeTitle = ({ label, players, seat, simulator, scenario_id }) =>
  joined(label !== players[seat] && label, words(simulator), scenario_id !== simulator && phrase(scenario_id));

/** @param {any} episode A summary. */
export const episodeSetup = (episode) =>
  joined(
    episode.pack !== episode.simulator && episode.pack,
    `as ${phrase(episode.seat)}`,
    episode.repeat != null && `repeat ${episode.repeat}`,
    episode.parent_id && `forked at turn ${episode.parent_turn}`,
    settings(episode.settings),
  );

/** @type {(episode: any, seat?: string) => HTMLElement} */
export function episodeStatus(episode, seat = episode.seat) {
  const outcome = episode.outcomes[seat];
  if (outcome)
    return badge(
      outcome.reason === "max_turns" ? "Last turn played" : words(outcome.reason),
      outcome.won ? "good" : "",
    );
  if (episode.halted) return badge(words(episode.halted), "warn");
  return peopleIn(episode).length ? badge("In play", "accent") : badge("Unfinished");
}
