/** Picks the customer and the two engines. */
import {
  api,
  badge,
  button,
  card,
  check,
  empty,
  field,
  fill,
  form,
  go,
  h,
  input,
  select,
  words,
} from "../../static/kit.js";
import { SPEEDS } from "./match.js";

const TRAITS = ["primary_resistance", "primary_motivator", "decision_logic", "trust_level", "communication_style"];

/** @type {(side: string, engines: any[], chosen: string) => {element: HTMLElement, id: () => string, params: () => object}} */
function enginePicker(side, engines, chosen) {
  const about = h("div", "stack");
  /** @type {[string, () => unknown][]} */
  let readers = [];
  /** @param {any} param */
  const control = (param) => {
    if (param.type === "bool") {
      const box = input("checkbox", { checked: param.default, title: param.help });
      readers.push([param.name, () => box.checked]);
      return check(param.label, box);
    }
    const box = param.choices.length
      ? select(param.choices.map(String), String(param.default))
      : input("text", { placeholder: param.default });
    readers.push([param.name, () => box.value || undefined]);
    return h("div", "tight", field(param.label, box), h("p", "muted small", param.help));
  };
  const choose = (/** @type {string} */ id) => {
    const engine = engines.find((one) => one.id === id);
    readers = [];
    fill(about, h("p", "muted small", engine.description), engine.params.map(control));
  };
  const list = select(
    engines.map((one) => [one.id, one.name]),
    chosen,
    choose,
  );
  for (const option of list.options) option.disabled = !engines[option.index].runnable;
  choose(list.value);
  return {
    element: card(`${side} panel`, field(`${side} engine`, list), about),
    id: () => list.value,
    params: () => Object.fromEntries(readers.map(([name, read]) => [name, read()])),
  };
}

/** @param {URLSearchParams} query */
async function scenarioPicker(query) {
  const { benchmarks } = await api("sales/api/benchmarks");
  const packs = benchmarks.map((/** @type {any} */ one) => [one.id, `${one.name} (${one.n_scenarios})`]);
  const pack = select([["", "All scenarios"], ...packs], query.get("pack"));
  const text = input("search", { placeholder: "skeptical price" });
  const list = h("select", { size: 7, required: true });
  const persona = h("div", "row");
  /** @type {any[]} */
  let scenarios = [];
  const describe = () => {
    const traits = Object.entries(scenarios.find((one) => one.key === list.value)?.attributes ?? {});
    const shown = traits.slice(0, 14).map(([name, value]) => badge(`${words(name)}: ${value}`));
    fill(persona, list.value ? shown : empty("No scenario matches."));
  };
  const filter = () => {
    const wanted = text.value.toLowerCase().split(/\s+/);
    const chosen = list.value || query.get("scenario");
    const options = scenarios.flatMap(({ key, scenario_id, tenant, attributes }) => {
      const name = [scenario_id, tenant, ...TRAITS.map((trait) => attributes[trait])].filter(Boolean).join(" · ");
      const all = `${name} ${attributes.objection_pattern}`.toLowerCase();
      return wanted.every((word) => all.includes(word))
        ? [h("option", { value: key, selected: key === chosen }, name)]
        : [];
    });
    fill(list, options).selectedIndex = Math.max(0, list.selectedIndex);
    describe();
  };
  const load = async () => {
    /** @type {any[]} */
    const listed = await api(`sales/api/scenarios${pack.value && `?${new URLSearchParams({ pack: pack.value })}`}`);
    // An opportunity's id leads to its first scenario, so any later one goes by its own id.
    const firsts = new Map([...listed].reverse().map((one) => [one.opp_id, one]));
    scenarios = listed.map((one) => ({ ...one, key: firsts.get(one.opp_id) === one ? one.opp_id : one.scenario_id }));
    filter();
  };
  pack.addEventListener("change", load);
  text.addEventListener("input", filter);
  list.addEventListener("change", describe);
  await load();
  return {
    fields: [h("div", "grid fields", field("Pack", pack), field("Search", text)), field("Scenario", list), persona],
    pack: () => pack.value || undefined,
    chosen: () => scenarios.find((one) => one.key === list.value),
  };
}

/** @param {URLSearchParams} query */
async function readerPicker(query) {
  const { simulators } = await api("api/simulators");
  const sales = simulators.find((/** @type {any} */ one) => one.id === "sales");
  /** @type {{id: string, description: string}[]} */
  const offered = sales.readers;
  const about = h("p", "muted small");
  const describe = (/** @type {string} */ id) => fill(about, offered.find((one) => one.id === id)?.description);
  const list = select(
    offered.map((one) => [one.id, one.id]),
    query.get("reader") ?? sales.options_schema.properties.reader.default,
    describe,
  );
  describe(list.value);
  return { element: h("div", "tight", field("Reader", list), about), id: () => list.value };
}

/** @param {URLSearchParams} query The last match's choices. */
export default async function setUp(query) {
  const [{ engines }, customer, reader] = await Promise.all([
    api("sales/api/engines"),
    scenarioPicker(query),
    readerPicker(query),
  ]);
  const left = enginePicker("Left", engines, query.get("left") ?? "baseline");
  const right = enginePicker("Right", engines, query.get("right") ?? "strategist");
  const start = select([
    ["", "As the scenario is cut"],
    ["0", "Warm: at peak engagement"],
    ["1", "Cold: first message"],
  ]);
  const speed = select(SPEEDS, query.get("speed"));
  const hard = input("checkbox");
  const depth = () => (start.value ? Number(start.value) : null);
  const choices = () => ({
    pack: customer.pack(),
    scenario: customer.chosen().key,
    left: left.id(),
    right: right.id(),
    reader: reader.id(),
    speed: speed.value,
  });
  const run = async () => {
    const match = await api(`sales/api/run/${encodeURIComponent(customer.chosen().key)}`, {
      pack: customer.pack(),
      engine_left: left.id(),
      engine_params_left: left.params(),
      engine: right.id(),
      engine_params: right.params(),
      hard_customer: hard.checked,
      reader: reader.id(),
      seed_end_override: depth(),
      speed: speed.value,
    });
    go("sales", { ...choices(), match: match.session_id });
  };
  const sell = async () => {
    if (!whole.reportValidity()) return;
    const options = { hard_customer: hard.checked, seed_depth: depth(), reader: reader.id() };
    const scenario = customer.chosen().scenario_id;
    const episode = await api("api/episodes", { simulator: "sales", pack: customer.pack(), scenario, options });
    go("sales", { ...choices(), episode: episode.id });
  };
  const terms = h("div", "grid fields", field("Start", start), field("Speed", speed), check("Hard customer", hard));
  const content = h(
    "div",
    "aside",
    card("Customer", customer.fields, terms, reader.element),
    h("div", "stack", left.element, right.element),
  );
  const whole = form("Start the match", run, content, button("Play the agent yourself", sell));
  return whole;
}
