/** The latent events as a graph: a row for each topic, oldest first, a curve for each cause. */
import { api, badge, card, drawn, empty, fill, h, percent, svg, words } from "../../static/kit.js";

const ROW = 38;
const NAMES = 92;
const DIGIT = 7;

/** @type {(node: any) => HTMLElement} */
const causeTree = (node) => h("li", "", node.text, node.causes.length > 0 && h("ul", "", node.causes.map(causeTree)));

/** @type {(path: string, session: any) => HTMLElement} */
export function eventGraph(path, session) {
  /** @type {any[]} */
  const events = session.world.latent_events;
  if (!events.length) return card("Latent events", empty("Nothing is brewing."));
  const topics = [...new Set(events.map((one) => one.topic))].sort();
  const order = [...events].sort((a, b) => a.started_at_turn - b.started_at_turn);
  const about = h("div", { class: "well tight small", role: "status" }, "Pick an event to trace its causes.");
  /** @param {any} event */
  const explain = async (event) => {
    const causes = await api(`${path}/events/${encodeURIComponent(event.event_id)}/causes`);
    const traits = [
      `turn ${event.started_at_turn}`,
      event.topic,
      event.status,
      event.visibility,
      `severity ${percent(event.severity)}`,
      `from ${event.origin}`,
    ];
    fill(
      about,
      h(
        "p",
        "row",
        traits.map((text) => badge(words(text))),
      ),
      h("ul", "", causeTree(causes)),
    );
  };
  const height = ROW * topics.length + 20;
  /** @param {number} width */
  const draw = (width) => {
    const gap = (width - NAMES - 16) / order.length;
    /** @type {Map<string, number[]>} */
    const places = new Map(
      order.map((one, index) => [one.event_id, [NAMES + (index + 0.5) * gap, ROW * (topics.indexOf(one.topic) + 0.5)]]),
    );
    const curves = order.flatMap((one) =>
      one.causes.flatMap((/** @type {string} */ cause) => {
        const [from, to] = [places.get(cause), places.get(one.event_id)];
        const middle = from && to && (from[0] + to[0]) / 2;
        return from && to
          ? [svg("path", { class: "stroke", d: `M${from} C${middle},${from[1]} ${middle},${to[1]} ${to}` })]
          : [];
      }),
    );
    const nodes = order.map((one) => {
      const [cx, cy] = places.get(one.event_id) ?? [];
      const look = `${one.direction > 0 ? "bad" : "good"} ${one.visibility === "public" ? "fill" : "stroke dashed"}`;
      const onkeydown = (/** @type {KeyboardEvent} */ press) => press.key === "Enter" && explain(one);
      const control = {
        role: "button",
        tabindex: 0,
        "aria-label": one.summary,
        onclick: () => explain(one),
        onkeydown,
      };
      return svg(
        "circle",
        { cx, cy, r: 6 + 11 * one.severity, class: look, ...control },
        svg("title", {}, one.summary),
      );
    });
    const rows = topics.flatMap((topic, index) => {
      const y = ROW * (index + 0.5);
      return [
        svg("line", { x1: NAMES, x2: width, y1: y, y2: y, class: "rule" }),
        svg("text", { x: 0, y: y + 4 }, words(topic)),
      ];
    });
    const began = order.map((one) => one.started_at_turn);
    const turns = [...new Set(began)].flatMap((turn) => {
      const [left, right] = [began.indexOf(turn), began.lastIndexOf(turn) + 1].map((index) => NAMES + index * gap);
      const fits = right - left >= DIGIT * String(turn).length;
      return [
        svg("line", { x1: left, x2: left, y1: 0, y2: height, class: "rule" }),
        fits && svg("text", { x: (left + right) / 2, y: height - 3, "text-anchor": "middle" }, turn),
      ];
    });
    return [rows, turns, curves, nodes];
  };
  const key = h(
    "p",
    "row small muted",
    h("span", "key bad", "Escalating"),
    h("span", "key good", "Calming"),
    "· Dashed: not public. Size: severity. Curves: causes and spillover. Columns: the turn it began.",
  );
  return card(
    "Latent events",
    h("div", "aside", h("div", "tight", drawn("Event graph", height, draw, "group"), key), about),
  );
}
