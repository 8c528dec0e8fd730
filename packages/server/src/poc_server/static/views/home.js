/** What is installed, what happened lately, and one click to a first result. */
import { api, badge, button, card, go, h, link, notice, table, url, words } from "../kit.js";
import { usualOrder } from "./compare.js";
import { episodeTable, runTable } from "./lists.js";

/** @type {(simulator: any, page: any) => HTMLElement} */
const world = (simulator, page) =>
  card(
    page?.title ?? words(simulator.id),
    h("p", "muted", simulator.description),
    h(
      "div",
      "row",
      h("a", { class: "button", href: link(page?.id ?? `play/${simulator.id}`) }, page ? "Open" : "Play"),
      h("a", { class: "button quiet", href: link("compare", { simulator: simulator.id }) }, "Compare players"),
    ),
  );

/** @param {any} simulator */
function firstResult(simulator) {
  const order = usualOrder(simulator);
  const start = async () => go(`compare/${(await api("api/comparisons", order)).id}`);
  const about = `${order.arms.join(" against ")} on ${order.pack ?? simulator.id}. No key needed.`;
  return h("div", "row", button("Run a first comparison", start, "primary"), h("span", "muted small", about));
}

/** @param {any} models */
const providerCard = ({ providers, default_model }) =>
  card(
    "Model providers",
    h(
      "p",
      "muted small",
      default_model ? `Engines use ${default_model}.` : "No model is set, so engines speak from templates.",
    ),
    table(
      "Providers",
      ["Provider", "Status"],
      providers.map((/** @type {any} */ one) => [
        one.id,
        one.configured ? badge("Nothing to set", "good") : badge(`Needs ${one.missing.join(", ")}`),
      ]),
    ),
  );

/** @param {any[]} plugins */
const pluginCard = (plugins) =>
  card(
    "Installed plugins",
    table(
      "Plugins",
      ["Plugin", "Offers"],
      plugins.map((one) => [
        `${one.name} ${one.version ?? ""}`,
        [...new Set([...one.simulators, ...one.engines, ...one.packs])].join(", "),
      ]),
    ),
    h("a", { href: url("docs") }, "HTTP reference"),
  );

export default async function home() {
  const paths = ["plugins", "simulators", "providers", "episodes?limit=6", "results?limit=5"];
  const [installed, { simulators }, models, { episodes }, { runs }] = await Promise.all(
    paths.map((path) => api(`api/${path}`)),
  );
  /** @type {any[]} */
  const worlds = simulators;
  const showcase = worlds.find((one) => one.metric === "wins") ?? worlds[0];
  const pageOf = (/** @type {any} */ one) =>
    installed.pages.find((/** @type {any} */ page) => page.simulator === one.id);
  return [
    h(
      "div",
      "card hero stack",
      h("h1", "", "Is this agent better than that one at multi-turn strategy?"),
      h("p", "muted", "Play both on the same scenarios with the same luck, and get a verdict with its interval."),
      showcase ? firstResult(showcase) : notice("No simulator is installed. Install a plugin and restart the server."),
    ),
    installed.problems.map((/** @type {any} */ problem) => notice(Object.values(problem).join(": "), "bad")),
    h(
      "div",
      "grid",
      worlds.map((one) => world(one, pageOf(one))),
    ),
    h(
      "div",
      "aside",
      h(
        "div",
        "stack",
        card("Recent runs", runTable(runs)),
        card("Recent episodes", episodeTable(episodes, "No episodes yet. Open a simulator and play one.")),
        pluginCard(installed.plugins),
      ),
      providerCard(models),
    ),
  ];
}
