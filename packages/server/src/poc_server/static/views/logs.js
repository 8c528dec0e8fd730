/** Finds stored episodes. */
import { api, card, heading, select, words } from "../kit.js";
import { episodeTable, searchable } from "./lists.js";
import replay from "./replay.js";

const STATUSES = [
  ["", "All"],
  ["true", "Finished"],
  ["false", "Not finished"],
];

/** @param {import("../kit.js").Visit} visit */
export default async function logs(visit) {
  if (visit.path[0]) return replay(visit);
  const { simulators } = await api("api/simulators");
  const named = simulators.map((/** @type {any} */ one) => [one.id, words(one.id)]);
  const list = await searchable(visit, {
    path: "api/episodes",
    size: 25,
    hint: "Scenario, pack, player, label, status",
    filters: [
      ["simulator", "Simulator", select([["", "All"], ...named], visit.query.get("simulator"))],
      ["done", "Status", select(STATUSES, visit.query.get("done"))],
    ],
    draw: ({ episodes }, isFiltered) =>
      episodeTable(episodes, isFiltered ? "No episode matches." : "No episodes yet. Play one, or run a comparison."),
  });
  return [heading("Logs", "Every stored episode, turn by turn."), card("Stored episodes", list)];
}
