/** Picks the customer and the two engines. */
import { api, button, card, check, field, fill, form, go, h, input, link, select } from "../../static/kit.js";
import { named, SPEEDS, STARTS } from "./choices.js";
import scenarioPicker from "./scenarios.js";

/** @type {(side: "Left" | "Right", engines: any[], usual: string, query: URLSearchParams) => any} */
function enginePicker(side, engines, usual, query) {
  const key = side.toLowerCase();
  const about = h("div", "stack");
  /** @type {[string, () => unknown][]} */
  let readers = [];
  /** @param {any} param */
  const control = (param) => {
    const kept = list.value === query.get(key) ? query.get(`${key}.${param.name}`) : null;
    if (param.type === "bool") {
      const box = input("checkbox", { checked: kept ? kept === "true" : param.default, title: param.help });
      readers.push([param.name, () => box.checked]);
      return check(param.label, box);
    }
    const box = param.choices.length
      ? select(param.choices.map(String), kept ?? String(param.default))
      : input("text", { placeholder: param.default, value: kept });
    readers.push([param.name, () => box.value || undefined]);
    return h("div", "tight", field(param.label, box), h("p", "muted small", param.help));
  };
  const choose = (/** @type {string} */ id) => {
    const engine = engines.find((one) => one.id === id);
    readers = [];
    fill(about, h("p", "muted small", engine.description), engine.params.map(control));
  };
  const names = engines.map((one) => [one.id, one.name]);
  const list = select(names, query.get(key) ?? usual, choose);
  for (const option of list.options) option.disabled = !engines[option.index].runnable;
  choose(list.value);
  const params = () => Object.fromEntries(readers.map(([name, read]) => [name, read()]));
  return {
    element: card(`${side} panel`, field(`${side} engine`, list), about),
    id: () => list.value,
    params,
    choices: () => ({
      [key]: list.value,
      ...Object.fromEntries(readers.map(([name, read]) => [`${key}.${name}`, read()])),
    }),
  };
}

/** @type {(name: string, offered: {id: string, name?: string, description: string}[], chosen: string | null) => any} */
function explainedPicker(name, offered, chosen) {
  const about = h("p", "muted small");
  const describe = (/** @type {string} */ id) => fill(about, offered.find((one) => one.id === id)?.description);
  const names = offered.map((one) => [one.id, one.name ?? named(one.id)]);
  const list = select(names, chosen, describe);
  describe(list.value);
  return { element: h("div", "tight", field(name, list), about), id: () => list.value || undefined };
}

/** @param {URLSearchParams} query The last match's choices. */
export default async function setUp(query) {
  const [{ engines }, { profiles }, { simulators }, customer] = await Promise.all([
    api("sales/api/engines"),
    api("sales/api/profiles"),
    api("api/simulators"),
    scenarioPicker(query),
  ]);
  const sales = simulators.find((/** @type {any} */ one) => one.id === "sales");
  const reader = explainedPicker(
    "Reader",
    sales.readers,
    query.get("reader") ?? sales.options_schema.properties.reader.default,
  );
  const usual = {
    id: "",
    name: "Default",
    description: "How the customer bargains, as the pack or this server sets it.",
  };
  const profile = explainedPicker("Customer profile", [usual, ...profiles], query.get("profile"));
  const left = enginePicker("Left", engines, "baseline", query);
  const right = enginePicker("Right", engines, "strategist", query);
  const start = select(STARTS, query.get("start"));
  const speed = select(SPEEDS, query.get("speed"));
  const hard = input("checkbox", { checked: query.has("hard") });
  const depth = () => (start.value ? Number(start.value) : null);
  const options = () => ({ hard_customer: hard.checked, reader: reader.id(), profile: profile.id() });
  /** Leaves the choices in this page's address too, for the browser's Back button. @param {object} opened */
  const leave = (opened) => {
    const { pack, scenario_id: scenario } = customer.chosen();
    const others = { ...left.choices(), ...right.choices(), speed: speed.value };
    const customers = {
      pack,
      scenario,
      start: depth(),
      hard: hard.checked ? 1 : null,
      reader: reader.id(),
      profile: profile.id(),
    };
    history.replaceState(null, "", link("sales", { ...customers, ...others }));
    go("sales", { ...others, ...opened });
  };
  const run = async () => {
    const { key, pack } = customer.chosen();
    const match = await api(`sales/api/run/${encodeURIComponent(key)}`, {
      ...options(),
      pack,
      engine_left: left.id(),
      engine_params_left: left.params(),
      engine: right.id(),
      engine_params: right.params(),
      seed_end_override: depth(),
      speed: speed.value,
    });
    leave({ match: match.session_id });
  };
  const sell = async () => {
    if (!whole.reportValidity()) return;
    const { scenario_id: scenario, pack } = customer.chosen();
    const asked = { simulator: "sales", pack, scenario, options: { ...options(), seed_depth: depth() } };
    leave({ episode: (await api("api/episodes", asked)).id });
  };
  const terms = h("div", "grid fields", field("Start", start), field("Speed", speed), check("Hard customer", hard));
  const content = h(
    "div",
    "aside",
    card("Customer", customer.fields, terms, h("div", "grid", reader.element, profile.element)),
    h("div", "stack", left.element, right.element),
  );
  const whole = form("Start the match", run, content, button("Play the agent yourself", sell));
  return whole;
}
