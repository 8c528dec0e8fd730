/** Orders a batch of episodes for any simulator, and lists every run. */
import {
  api,
  button,
  card,
  check,
  details,
  empty,
  field,
  fill,
  form,
  go,
  h,
  heading,
  input,
  remember,
  select,
} from "../kit.js";
import episodes from "./episodes.js";
import label from "./label.js";
import { pager, runTable } from "./lists.js";
import result from "./result.js";
import { openSeats, playersFor, schemaFields } from "./schemas.js";

const PAGE = 10;

/**
 * By simulator. They outlive a visit, so that Back from a result finds the form as it was filled in.
 * @type {Map<string, HTMLElement>}
 */
const forms = new Map();

/**
 * Two players that need no model: the simulator's own engines, else its policies.
 * @param {any} simulator
 */
export function usualOrder(simulator) {
  const able = playersFor(simulator, openSeats(simulator)[0]).map(([id]) => id);
  const pair = [
    ["baseline", "planner"],
    ["random", "heuristic"],
  ].find((ids) => ids.every((id) => able.includes(id)));
  return { simulator: simulator.id, pack: simulator.packs.at(-1)?.id, arms: pair ?? able.slice(0, 2) };
}

/** @type {(simulator: any, models: string[]) => HTMLElement} */
function orderForm(simulator, models) {
  const usual = usualOrder(simulator);
  const pack = select(
    [["", "All scenarios"], ...simulator.packs.map((/** @type {any} */ one) => [one.id, one.name])],
    usual.pack,
  );
  const seat = select(openSeats(simulator));
  const metric = select(["wins", "return"], simulator.metric);
  const model = select([["", "Default"], ...models]);
  const limit = input("number", { min: 1, placeholder: simulator.worlds || "All" });
  const repeats = input("number", { min: 1, value: 1, required: true });
  const seed = input("number", { min: 0, value: 0, required: true });
  const early = input("checkbox");
  const options = schemaFields(simulator.options_schema);
  const arms = h("div", "grid fields");
  const addArm = (/** @type {string | undefined} */ chosen) => {
    const name = arms.children.length ? `Challenger ${arms.children.length}` : "Reference";
    const players = playersFor(simulator, seat.value);
    arms.append(field(name, select(arms.children.length > 1 ? [["", "None"], ...players] : players, chosen)));
  };
  usual.arms.forEach(addArm);
  const start = async () => {
    const job = await api("api/comparisons", {
      simulator: simulator.id,
      arms: [...arms.querySelectorAll("select")].map((list) => list.value).filter(Boolean),
      pack: pack.value || null,
      seat: seat.length > 1 ? seat.value : null,
      metric: metric.value,
      model: model.value || null,
      limit: limit.valueAsNumber || null,
      repeats: repeats.valueAsNumber,
      seed: seed.valueAsNumber,
      until_decided: early.checked,
      options: options.read(),
    });
    go(`compare/${job.id}`);
  };
  const content = [
    arms,
    h(
      "div",
      "grid fields",
      field("Pack", pack),
      seat.length > 1 && field("Seat", seat),
      field("Metric", metric),
      models.length > 0 && field("Model", model),
      field("Scenarios", limit),
      field("Repeats", repeats),
      field("Seed", seed),
      check("Stop once decided", early),
    ),
    details("Simulator options", options.element),
  ];
  return form(
    "Start comparison",
    start,
    content,
    button("Add a challenger", () => addArm("")),
  );
}

/** @param {import("../kit.js").Visit} visit */
export default async function compare(visit) {
  if (visit.path[1] === "episodes") return episodes(visit);
  if (visit.path[1] === "label") return label(visit);
  if (visit.path[0]) return result(visit);
  const past = h("div", "stack");
  const list = async (/** @type {number} */ offset) => {
    const { runs, total } = await api(`api/results?limit=${PAGE}&offset=${offset}`);
    if (!visit.signal.aborted) remember({ offset: offset || null });
    fill(past, runTable(runs), pager(offset, PAGE, total, list));
  };
  const [{ simulators }, { models }] = await Promise.all([
    api("api/simulators"),
    api("api/providers"),
    list(Number(visit.query.get("offset")) || 0),
  ]);
  /** @type {Map<string, any>} */
  const byId = new Map(simulators.map((/** @type {any} */ one) => [one.id, one]));
  const order = h("div");
  const choose = (/** @type {string} */ id) => {
    if (!visit.signal.aborted) remember({ simulator: id });
    if (byId.has(id) && !forms.has(id)) forms.set(id, orderForm(byId.get(id), models));
    fill(order, forms.get(id) ?? empty("No simulator is installed."));
  };
  const simulator = select([...byId.keys()], visit.query.get("simulator"), choose);
  choose(simulator.value);
  return [
    heading("Compare", "Every arm plays the same scenarios and meets the same luck."),
    card("New comparison", field("Simulator", simulator), order),
    card("All runs", past),
  ];
}
