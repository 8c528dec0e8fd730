/** The actors: all six as the operator sees them, or the world as one of them does. */
import { badge, card, details, h, meter, number, percent, signed, table, words } from "../../static/kit.js";

/** @typedef {import("../../static/kit/parts.js").Tone} Tone */
/** @type {Record<string, Tone>} */
const BELIEFS = { confirmed: "good", active: "accent", contested: "warn", disconfirmed: "bad" };

/** @type {(session: any, seat: string) => string} */
export const nameOf = (session, seat) => session.observations[seat]?.entity_profile.display_name ?? words(seat);

/** @type {(session: any, action: any) => string} */
export const actionText = (session, { type, target }) =>
  `${words(type)}${target ? `: ${nameOf(session, target)}` : ""}`;

/** @type {(session: any, seat: string) => any[]} */
const beliefsOf = (session, seat) =>
  [...session.belief_state[seat].beliefs].sort((a, b) => b.confidence - a.confidence);

/** @type {(session: any, seat: string) => HTMLElement[]} */
const metrics = ({ observations, world }, seat) =>
  Object.entries(world.latent_state[seat]).map(([name, truth]) => {
    const { strategic_state, projection } = observations[seat];
    const [felt, stale] = [strategic_state[name], projection.obscured_metrics.includes(name)];
    const text = `${stale ? "about " : ""}${number(felt, 0)}, truly ${number(truth, 0)}`;
    return meter(words(name), felt / 100, text, { mark: truth / 100, tone: stale ? "warn" : "" });
  });

/** @param {any} projection */
const uncertainty = (projection) =>
  h(
    "p",
    "row",
    badge(`Picture ${percent(projection.worldview_reliability)} reliable`),
    projection.delayed_source_count > 0 && badge(`${projection.delayed_source_count} delayed`, "warn"),
    projection.contested_source_count > 0 && badge(`${projection.contested_source_count} contested`, "warn"),
  );

/** @param {any} provider */
const playedBy = (provider) =>
  provider.ready_for_inference
    ? badge(
        `${provider.model_name}, ${number(provider.last_latency_ms, 0)} ms`,
        provider.consecutive_failures ? "bad" : "good",
      )
    : badge("Heuristic");

/** @type {(session: any, providers: any[]) => HTMLElement} */
export function entityCards(session, providers) {
  const cards = Object.entries(session.observations).map(([seat, seen]) => {
    const action = session.world.last_actions.find((/** @type {any} */ one) => one.actor === seat);
    const beliefs = beliefsOf(session, seat).slice(0, 2);
    return h(
      "article",
      { class: "card tight", "aria-label": nameOf(session, seat) },
      h(
        "div",
        "row spread",
        h("h2", "", nameOf(session, seat)),
        playedBy(providers.find((one) => one.agent_id === seat)),
      ),
      h(
        "p",
        "row spread small",
        action ? badge(actionText(session, action), action.type === "strike" ? "bad" : "accent") : badge("No move yet"),
        `Reward ${signed(session.rewards[seat].total)}, in all ${signed(session.returns[seat] ?? 0)}`,
      ),
      metrics(session, seat),
      uncertainty(seen.projection),
      beliefs.map((one) =>
        h("p", "small muted", badge(percent(one.confidence), BELIEFS[one.status]), " ", one.summary),
      ),
    );
  });
  return h("div", { class: "grid", "--least": "23rem" }, cards);
}

/**
 * What really lies behind a belief. An event that has ended is no longer in the session.
 * @type {(session: any, belief: any) => HTMLElement}
 */
function truthOf(session, belief) {
  const event = session.world.latent_events.find((/** @type {any} */ one) =>
    belief.related_event_ids.includes(one.event_id),
  );
  const liar = session.world.planted_stories[belief.related_event_ids[0]];
  if (liar) return badge(`Planted by ${nameOf(session, liar)}`, "bad");
  if (!event) return badge("Not under way", "warn");
  return badge(`Real${event.author ? `, by ${nameOf(session, event.author)}` : ""}`, "good");
}

/** @type {(session: any, seat: string) => HTMLElement} */
export function throughEyes(session, seat) {
  const seen = session.observations[seat];
  const beliefs = beliefsOf(session, seat).map((one) => [
    one.summary,
    badge(`${words(one.status)}, ${percent(one.confidence)}`, BELIEFS[one.status]),
    one.suspected_agents.map((/** @type {string} */ suspect) => nameOf(session, suspect)).join(", "),
    truthOf(session, one),
  ]);
  const reports = [...seen.private_brief, ...seen.public_brief].map((one) => [
    one.summary,
    words(one.source),
    percent(one.confidence),
  ]);
  const assets = seen.strategic_assets.map((/** @type {any} */ one) =>
    meter(one.name, one.health / 100, words(one.status), { tone: "good" }),
  );
  return h(
    "div",
    "aside",
    h(
      "div",
      "stack",
      card(
        "Belief beside truth",
        table(
          "Beliefs",
          ["It believes", "How firmly", "It suspects", "The truth"],
          beliefs,
          "It believes nothing yet.",
        ),
      ),
      card(
        "Reports it received",
        table("Reports", ["Report", "Source", "Confidence"], reports, "No report has arrived."),
      ),
    ),
    card(
      nameOf(session, seat),
      h("p", "muted small", seen.entity_profile.doctrine),
      h("div", "tight", metrics(session, seat)),
      uncertainty(seen.projection),
      seen.projection.notes.map((/** @type {string} */ text) => h("p", "muted small", text)),
      h("div", "tight", assets),
      details("Its prompt", h("pre", "", seen.decision_prompt)),
    ),
  );
}
