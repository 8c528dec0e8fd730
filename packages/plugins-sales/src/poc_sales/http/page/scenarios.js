/** Picks a scenario, by pack and by search. */
import { api, empty, field, fill, h, input, select } from "../../static/kit.js";
import { traits } from "./chat.js";

const TRAITS = ["primary_resistance", "decision_logic", "trust_level"];

/** @param {URLSearchParams} query */
export default async function scenarioPicker(query) {
  /** @type {{benchmarks: any[]}} */
  const { benchmarks } = await api("sales/api/benchmarks");
  const packs = benchmarks.map((one) => [one.id, `${one.name} (${one.n_scenarios})`]);
  const pack = select([["", "All scenarios"], ...packs], query.get("pack"));
  const text = input("search", { placeholder: "A product, pack or trait" });
  const list = h("select", { size: 7, required: true });
  const about = h("div", "tight");
  /** @type {any[]} */
  let scenarios = [];
  let wanted = query.get("scenario");
  const chosen = () => scenarios.find((one) => one.key === list.value);
  const describe = () => {
    const one = chosen();
    if (!one) return fill(about, empty("No scenario matches."));
    return fill(about, one.opening && h("p", "small muted", `Opens with: “${one.opening}”`), traits(one.attributes));
  };
  /** @type {(one: any, asked: string[]) => HTMLElement} */
  const option = ({ key, scenario_id, opp_id, tenant, product, attributes, opening }, asked) => {
    const name = [scenario_id, product ?? tenant, ...TRAITS.map((trait) => attributes[trait])].filter(Boolean);
    const has = (/** @type {string} */ text, /** @type {string} */ word) => text.toLowerCase().includes(word);
    // Some scenarios name their product only in the first message.
    if (asked.some((word) => !has(name.join(" "), word) && has(opening ?? "", word))) name.push(`“${opening}”`);
    return h("option", { value: key, selected: [scenario_id, opp_id].includes(wanted) }, name.join(" · "));
  };
  const showChosen = () => {
    const [row] = list.selectedOptions;
    if (row)
      list.scrollTop += row.getBoundingClientRect().top - list.getBoundingClientRect().top - list.clientHeight / 3;
  };
  new ResizeObserver(showChosen).observe(list);
  const filter = () => {
    const asked = text.value.toLowerCase().split(/\s+/);
    const found = scenarios.filter(({ searched }) => asked.every((word) => searched.includes(word)));
    fill(
      list,
      found.map((one) => option(one, asked)),
    ).selectedIndex = Math.max(0, list.selectedIndex);
    describe();
    showChosen();
  };
  /** @param {any} one */
  const searched = (one) => {
    const packName = benchmarks.find(({ id }) => id === one.pack)?.name;
    const names = ["sales", one.scenario_id, one.opp_id, one.pack, packName, one.tenant, one.product, one.opening];
    return [...names, ...Object.values(one.attributes)].join(" ").toLowerCase();
  };
  const load = async () => {
    const asked = pack.value;
    /** @type {any[]} */
    const listed = await api(`sales/api/scenarios${asked && `?${new URLSearchParams({ pack: asked })}`}`);
    if (asked !== pack.value) return;
    // An opportunity's id leads to its first scenario, so any later one goes by its own id.
    const firsts = new Map([...listed].reverse().map((one) => [one.opp_id, one]));
    const key = (/** @type {any} */ one) => (firsts.get(one.opp_id) === one ? one.opp_id : one.scenario_id);
    scenarios = listed.map((one) => ({ ...one, key: key(one), searched: searched(one) }));
    filter();
  };
  pack.addEventListener("change", load);
  text.addEventListener("input", filter);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (list.length) list.focus();
  });
  list.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  list.addEventListener("change", () => {
    wanted = chosen()?.scenario_id;
    describe();
  });
  await load();
  return {
    fields: [h("div", "grid fields", field("Pack", pack), field("Search", text)), field("Scenario", list), about],
    chosen,
  };
}
