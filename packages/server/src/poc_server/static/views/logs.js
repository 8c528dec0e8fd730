/** Finds stored episodes. */
import { search } from "../kit/routes.js";
import { api, card, field, fill, h, heading, input, remember, select } from "../kit.js";
import { episodeTable, pager } from "./lists.js";
import replay from "./replay.js";

const PAGE = 25;

/** @param {import("../kit.js").Visit} visit */
export default async function logs(visit) {
  if (visit.path[0]) return replay(visit);
  const { query } = visit;
  const { simulators } = await api("api/simulators");
  const found = h("div", "stack");
  const ids = simulators.map((/** @type {any} */ one) => one.id);
  const simulator = select([["", "All"], ...ids], query.get("simulator"));
  const done = select(
    [
      ["", "All"],
      ["true", "Finished"],
      ["false", "In play"],
    ],
    query.get("done"),
  );
  const text = input("search", { value: query.get("q"), placeholder: "Label or scenario" });
  let latest = 0;
  const list = async (offset = 0) => {
    const asked = ++latest;
    const filters = { simulator: simulator.value, done: done.value, q: text.value, offset: offset || null };
    remember(filters);
    const { episodes, total } = await api(`api/episodes${search({ ...filters, limit: PAGE })}`);
    if (asked !== latest) return;
    fill(
      found,
      episodeTable(episodes, "No episode matches. Play one, or run a comparison."),
      pager(offset, PAGE, total, list),
    );
  };
  await list(Number(query.get("offset")));
  const filters = [field("Simulator", simulator), field("Status", done), field("Search", text)];
  return [
    heading("Logs", "Every stored episode, turn by turn."),
    card("Stored episodes", h("div", { class: "grid fields", oninput: () => list() }, filters), found),
  ];
}
