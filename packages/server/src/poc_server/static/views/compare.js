/** The form that starts a comparison on any simulator, and the list of every run. */
import { search } from "../kit/routes.js";
import {
  api,
  button,
  card,
  check,
  empty,
  field,
  fill,
  form,
  go,
  h,
  heading,
  input,
  offer,
  remember,
  select,
  words,
} from "../kit.js";
import { metricName } from "./about.js";
import episodes from "./episodes.js";
import label from "./label.js";
import { runTable, searchable } from "./lists.js";
import result from "./result.js";
import { openSeats, optionFields, playersFor, seatFields } from "./schemas.js";

const MOST_ARMS = 8;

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

/**
 * The lists of the arms. They offer the players that can take the chosen seat.
 * @type {(simulator: any, seat: HTMLSelectElement) => {element: HTMLElement, add: HTMLElement, read: () => string[]}}
 */
function armFields(simulator, seat) {
  const element = h("div", "grid fields");
  const lists = () => [...element.querySelectorAll("select")];
  const choices = (/** @type {number} */ place) => [
    ...(place > 1 ? [["", "None"]] : []),
    ...playersFor(simulator, seat.value),
  ];
  const append = (chosen = "") => {
    const place = lists().length;
    const list = select(choices(place), chosen);
    element.append(field(place ? `Challenger ${place}` : "Reference arm", list));
    add.hidden = place + 1 >= MOST_ARMS;
    return list;
  };
  const add = button("Add a challenger", () => append().focus());
  for (const arm of usualOrder(simulator).arms) append(arm);
  seat.addEventListener("change", () => lists().map((list, place) => offer(list, choices(place))));
  return { element, add, read: () => lists().flatMap((list) => list.value || []) };
}

/**
 * The list of the metrics that the chosen pack and checks give.
 * @type {(simulator: any, pack: HTMLSelectElement, checks: HTMLSelectElement) => HTMLSelectElement}
 */
function metricList(simulator, pack, checks) {
  const list = select([[simulator.metric, metricName(simulator.metric)]]);
  const path = () =>
    `api/simulators/${encodeURIComponent(simulator.id)}/metrics${search({ pack: pack.value, checks: checks.value })}`;
  const load = async () => {
    const asked = path();
    /** @type {{metrics: string[]}} */
    const { metrics } = await api(asked);
    if (asked === path())
      offer(
        list,
        metrics.map((one) => [one, metricName(one)]),
      );
  };
  for (const control of [pack, checks]) control.addEventListener("change", load);
  load();
  return list;
}

/**
 * The choice of a tournament, and its opponents. While it is on, the `replaced` controls are off.
 * @param {(HTMLInputElement | HTMLSelectElement)[]} replaced
 */
function tournamentFields(replaced) {
  const chosen = input("checkbox");
  const against = input("text", { name: "against", disabled: true, placeholder: "The usual ones" });
  chosen.addEventListener("change", () => {
    against.disabled = !chosen.checked;
    for (const control of replaced) control.disabled = chosen.checked;
  });
  const order = { tournament: true, seat: null, others: null, until_decided: false };
  return {
    shown: [check("Tournament: every seat and opponent", chosen), field("Tournament opponents", against)],
    read: () => chosen.checked && { ...order, against: against.value.match(/(?:\[.*?\]|\S)+/g) ?? [] },
  };
}

/** @type {(simulator: any, offered: {models: string[], checks: string[]}) => HTMLElement} */
function orderForm(simulator, offered) {
  const packs = simulator.packs.map((/** @type {any} */ one) => [one.id, one.name]);
  const pack = select([["", "All scenarios"], ...packs], usualOrder(simulator).pack);
  const seats = seatFields(simulator, "Seat");
  const arms = armFields(simulator, seats.seat);
  const checks = select([["", "None"], ...offered.checks]);
  const metric = metricList(simulator, pack, checks);
  const model = select([["", "Default"], ...offered.models.filter((name) => !/[*?]/.test(name))]);
  const limit = input("number", { name: "limit", min: 1, placeholder: simulator.worlds || "All" });
  const repeats = input("number", { min: 1, value: 1, required: true });
  const seed = input("number", { min: 0, value: 0, required: true });
  const early = input("checkbox");
  const options = optionFields(simulator);
  const tournament = tournamentFields([seats.seat, seats.others, early]);
  const start = async () => {
    const job = await api("api/comparisons", {
      simulator: simulator.id,
      arms: arms.read(),
      pack: pack.value || null,
      ...(seats.shown.length > 0 && { seat: seats.seat.value, others: seats.others.value }),
      metric: metric.value,
      checks: checks.value || null,
      model: model.value || null,
      limit: limit.valueAsNumber || null,
      repeats: repeats.valueAsNumber,
      seed: seed.valueAsNumber,
      until_decided: early.checked,
      options: options.read(),
      ...tournament.read(),
    });
    go(`compare/${job.id}`);
  };
  const settings = h(
    "div",
    "grid fields roomy",
    packs.length > 0 && field("Pack", pack),
    seats.shown,
    options.listed,
    offered.checks.length > 0 && field("Checks", checks),
    field("Metric", metric),
    model.length > 1 && field("Model", model),
    field("Scenarios", limit),
    field("Repeats", repeats),
    field("Seed", seed),
    check("Stop once decided", early),
    tournament.shown,
  );
  const note =
    !offered.models.length && h("p", "muted small", "This server offers no model, so engines speak from templates.");
  return form("Start comparison", start, [arms.element, note, settings, options.folded], arms.add);
}

/** @param {import("../kit.js").Visit} visit */
export default async function compare(visit) {
  if (visit.path[1] === "episodes") return episodes(visit);
  if (visit.path[1] === "label") return label(visit);
  if (visit.path[0]) return result(visit);
  const [{ simulators, checks }, { models }, past] = await Promise.all([
    api("api/simulators"),
    api("api/providers"),
    searchable(visit, {
      path: "api/results",
      size: 10,
      hint: "Arm, simulator, pack, seat or folder",
      draw: ({ runs }, isFiltered) => runTable(runs, isFiltered ? "No run matches." : undefined),
    }),
  ]);
  /** @type {Map<string, any>} */
  const byId = new Map(simulators.map((/** @type {any} */ one) => [one.id, one]));
  const order = h("div");
  const choose = (/** @type {string} */ id) => {
    if (!visit.signal.aborted) remember({ simulator: id });
    if (byId.has(id) && !forms.has(id)) forms.set(id, orderForm(byId.get(id), { models, checks }));
    fill(order, forms.get(id) ?? empty("No simulator is installed."));
  };
  const simulator = select(
    [...byId.keys()].map((id) => [id, words(id)]),
    visit.query.get("simulator"),
    choose,
  );
  choose(simulator.value);
  return [
    heading("Compare", "Every arm plays the same scenarios and meets the same luck."),
    card("New comparison", field("Simulator", simulator), order),
    card("All runs", past),
  ];
}
