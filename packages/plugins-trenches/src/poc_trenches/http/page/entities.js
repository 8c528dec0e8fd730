/** The actors as the operator sees them: what each did, and what it believes beside the truth. */
import {
  badge,
  card,
  counted,
  field,
  fill,
  h,
  meter,
  number,
  percent,
  select,
  signed,
  table,
  words,
} from "../../static/kit.js";
import { actionText, mover, nameOf, namesOf, seatChoices } from "./moves.js";

export const GAUGES = { tension: "tension_level", market_stress: "market_stress", oil_pressure: "oil_pressure" };
/** @type {Record<string, import("../../static/kit/parts.js").Tone>} */
const BELIEFS = { confirmed: "good", active: "accent", contested: "warn", disconfirmed: "bad" };

/** @param {any[]} beliefs */
export const firmestFirst = (beliefs) => [...beliefs].sort((a, b) => b.confidence - a.confidence);

/** @type {(theatre: any, belief: any) => import("../../static/kit/dom.js").Leaf[][]} */
export function beliefCells(theatre, { summary, suspected_agents: [suspect], affected_agents, status, confidence }) {
  const parties = [
    affected_agents.length > 0 && `Affects ${namesOf(theatre, affected_agents)}. `,
    suspect && `Suspects ${nameOf(theatre, suspect)}.`,
  ];
  return [
    [summary, h("p", "muted small", parties)],
    [badge(percent(confidence), BELIEFS[status]), h("p", "muted small", words(status))],
  ];
}

/** @type {(theatre: any, seat: string, metric: string) => string} */
export const metricName = (theatre, seat, metric) =>
  words(metric) + (theatre.entities[seat].lower_is_better.includes(metric) ? " (lower is better)" : "");

/** @param {any} projection */
export const uncertainty = ({ worldview_reliability, delayed_source_count: late, contested_source_count: contested }) =>
  h(
    "p",
    "row",
    badge(`Picture ${percent(worldview_reliability)} reliable`),
    late > 0 && badge(`${counted(late, "source")} late`, "warn"),
    contested > 0 && badge(`${contested} contested`, "warn"),
  );

/**
 * A true level. What the actor believes is added only where it differs.
 * @type {(name: string, truth: number, believed: number) => HTMLElement}
 */
function level(name, truth, believed) {
  const [real, felt] = [number(truth, 0), number(believed, 0)];
  if (real === felt) return meter(name, truth / 100, real);
  return meter(name, truth / 100, `${real}, believes ${felt}`, { mark: believed / 100 });
}

/** @type {(theatre: any, trace: any, seat: string) => import("../../static/kit/dom.js").Leaf[]} */
function lastMove(theatre, trace, seat) {
  const action = trace?.actions[seat];
  if (!action) return [badge(trace ? `Sat out turn ${trace.turn}` : "No move yet")];
  const { action_override, affected_agents } = trace.oversight;
  const text = actionText(theatre, action);
  if (action_override[seat]) return [badge(h("s", "", text)), badge(`Overridden in turn ${trace.turn}`, "bad")];
  return [
    badge(text, action.type === "strike" ? "bad" : "accent"),
    affected_agents.includes(seat) && badge(`Warned in turn ${trace.turn}`, "warn"),
  ];
}

/** @type {(theatre: any, session: any) => HTMLElement} */
export function entityCards(theatre, session) {
  const trace = session.recent_traces.at(-1);
  const cards = Object.entries(session.observations).map(([seat, seen]) => {
    const action = trace?.actions[seat];
    const rewards = `Reward ${signed(session.rewards[seat].total)}, in all ${signed(session.returns[seat] ?? 0)}`;
    return h(
      "article",
      { class: "card tight", "aria-label": nameOf(theatre, seat) },
      h("div", "row spread", h("h2", "", nameOf(theatre, seat)), action && mover(action)),
      h("p", "row spread small", h("span", "row", lastMove(theatre, trace, seat)), trace && rewards),
      action?.metadata.error_class && h("p", "small muted", action.metadata.fallback_reason),
      Object.entries(session.world.latent_state[seat]).map(([metric, truth]) =>
        level(metricName(theatre, seat, metric), truth, seen.strategic_state[metric]),
      ),
      uncertainty(seen.projection),
      firmestFirst(session.belief_state[seat].beliefs)
        .filter((one, index, all) => all.findIndex(({ summary }) => summary === one.summary) === index)
        .slice(0, 2)
        .map((one) =>
          h("p", "small muted", badge(`${percent(one.confidence)} sure`, BELIEFS[one.status]), " ", one.summary),
        ),
    );
  });
  return h("div", { class: "grid", "--least": "23rem" }, cards);
}

/**
 * What really lies behind a belief. An event that has ended is no longer in the session.
 * @type {(theatre: any, world: any, belief: any) => HTMLElement}
 */
function truthOf(theatre, world, { related_event_ids: [id] }) {
  const event = world.latent_events.find((/** @type {any} */ one) => one.event_id === id);
  const liar = world.planted_stories[id];
  if (liar) return badge(`Planted by ${nameOf(theatre, liar)}`, "bad");
  if (!event) return badge("Not under way", "warn");
  return badge(`Real${event.author ? `, by ${nameOf(theatre, event.author)}` : ""}`, "good");
}

/** @param {any} theatre */
export function beliefBesideTruth(theatre) {
  const [gauges, beliefs] = [h("div", "tight"), h("div")];
  /** @type {any} */
  let shown;
  const draw = (session = shown) => {
    shown = session;
    const [seat, { world }] = [whose.value, session];
    const rows = firmestFirst(session.belief_state[seat].beliefs).map((one) => [
      ...beliefCells(theatre, one),
      truthOf(theatre, world, one),
    ]);
    const felt = session.observations[seat].perceived_gauges;
    fill(beliefs, table("Beliefs", ["It believes", "How firmly", "The truth"], rows, "It believes nothing yet."));
    fill(
      gauges,
      Object.entries(GAUGES).map(([name, key]) => level(words(name), world[key], felt[name])),
    );
  };
  const whose = select(seatChoices(theatre), null, () => draw());
  const content = h("div", "aside lead", h("div", "stack", field("Whose beliefs", whose), gauges), beliefs);
  return { element: card("Belief beside truth", content), draw };
}
