/** One seat's view. It is drawn from the seat's own route alone, so it cannot show what fog hides. */
import {
  api,
  badge,
  button,
  card,
  details,
  field,
  fill,
  form,
  h,
  input,
  meter,
  notice,
  number,
  percent,
  phrase,
  signed,
  stats,
  table,
  words,
} from "../../static/kit.js";
import { beliefCells, firmestFirst, metricName, uncertainty } from "./entities.js";
import { actionText, movePicker, mover, nameOf, namesOf } from "./moves.js";

/** @typedef {import("../../static/kit/dom.js").Leaf} Leaf */

/** @type {Record<string, string>} */
const TERMS = {
  coalition_stability: "Allies",
  market_gain: "Calm markets",
  behavioral_consistency: "Acting in character",
  unclear: "Markets, tension and figures that you cannot see exactly",
  escalation_penalty: "Lost to high tension",
};

/** @param {any} report */
const dated = ({ summary, turn, about_turn }) => (about_turn < turn ? `${summary} (in turn ${about_turn})` : summary);

/** @type {(theatre: any, played: any, effort: number | null) => HTMLElement} */
function verdict(theatre, { turn, action, oversight }, effort) {
  if (!action) return notice(`You sat out turn ${turn}.`, "accent");
  const move = `“${actionText(theatre, action)}”`;
  if (oversight === "overridden")
    return notice(`In turn ${turn}, Oversight overrode ${move}. It was not carried out, and you held instead.`, "bad");
  const weak = effort != null && effort < 0.995;
  return notice(
    [
      `In turn ${turn}, ${move} was carried out`,
      weak ? ` at ${percent(effort)} of its effect, as repeated moves and low capacity weaken it.` : ".",
      oversight && " Oversight warned you, and will watch your next move more closely.",
    ],
    oversight ? "warn" : "good",
  );
}

/** @type {(theatre: any, terms: Record<string, number>) => HTMLElement} */
function rewardParts({ sparse_pay: sparse }, terms) {
  const rows = Object.entries(terms)
    .filter(([, amount]) => amount)
    .map(([term, amount]) => [TERMS[term] ?? words(term.replace(/^goal:/, "")), signed(amount, 3)]);
  return details(
    "What the reward is made of",
    table("Reward", ["For", "Amount"], rows),
    sparse &&
      h("p", "muted small", `One turn in ${sparse.full_every} pays in full, and the others ${percent(sparse.share)}.`),
  );
}

/** @type {(theatre: any, picture: any) => Leaf[]} */
function result(theatre, { turn, turns: [last], effort, changes, reports, total_reward, reward_terms }) {
  if (!last) return [h("p", "muted", "Choose your first move. Everyone moves at once.")];
  const moved = Object.entries(changes).filter(([, change]) => Math.abs(change) >= 0.5);
  const heard = new Set(reports.filter((/** @type {any} */ one) => one.turn === turn).map(dated));
  const shifts = moved.map(([name, change]) => badge(`${words(name)} ${signed(change, 1)}`));
  return [
    verdict(theatre, last, effort),
    stats({ [`Reward for turn ${turn}`]: signed(last.reward), "Reward in all": signed(total_reward) }),
    shifts.length > 0 && h("p", "row small", "What seems to have changed, from all causes:", shifts),
    heard.size > 0 &&
      h(
        "div",
        "small",
        "You heard:",
        h(
          "ul",
          "",
          [...heard].map((text) => h("li", "", text)),
        ),
      ),
    rewardParts(theatre, reward_terms),
  ];
}

/** @type {(theatre: any, turns: any[]) => HTMLElement} */
function pastMoves(theatre, turns) {
  const rows = turns.map(({ turn, action, oversight, reward }) => [
    turn,
    h(
      "span",
      "row",
      action ? [actionText(theatre, action), mover(action)] : "Sat out",
      oversight && badge(`${words(oversight)} by Oversight`, oversight === "warned" ? "warn" : "bad"),
    ),
    signed(reward),
  ]);
  return card("Your latest moves", table("Moves", ["Turn", "Move", "Reward"], rows, "No move yet."));
}

/** @type {(theatre: any, dossier: any) => HTMLElement} */
function dossier(theatre, { entity, as_of, intent, capacity, metrics }) {
  const levels = metrics.map((/** @type {[string, number]} */ [name, at]) => `${phrase(name)} ${number(at, 0)}`);
  return h(
    "p",
    "well small",
    h("b", "", `Dossier on ${nameOf(theatre, entity)}, turn ${as_of}. `),
    `It values ${phrase(intent)} most. Capacity ${number(capacity, 1)}, ${levels.join(", ")}.`,
  );
}

/** @type {(theatre: any, seat: string, seen: any) => HTMLElement} */
function standing(theatre, seat, seen) {
  const { doctrine, intent, capacity } = seen.entity_profile;
  const metrics = Object.entries(seen.strategic_state).map(([metric, level]) => {
    const stale = seen.projection.obscured_metrics.includes(metric);
    const text = `${stale ? "about " : ""}${number(level, 0)}`;
    return meter(metricName(theatre, seat, metric), level / 100, text, { tone: stale ? "warn" : "" });
  });
  const assets = seen.strategic_assets.map((/** @type {any} */ one) =>
    meter(one.name, one.health / 100, words(one.status), { tone: one.status === "operational" ? "good" : "bad" }),
  );
  return card(
    nameOf(theatre, seat),
    h("p", "muted small", `${doctrine} ${words(intent)} counts double in your reward.`),
    h("div", "tight", metrics),
    h("p", "small", `Capacity ${number(capacity, 1)}. Allies: ${namesOf(theatre, seen.known_coalitions) || "none"}.`),
    h("div", "tight", assets),
    seen.dossiers.map((/** @type {any} */ one) => dossier(theatre, one)),
    details("What a model in this seat is told", h("pre", "", seen.decision_prompt)),
  );
}

/** @type {(theatre: any, picture: any) => HTMLElement[]} */
function knowledge(theatre, picture) {
  const beliefs = firmestFirst(picture.beliefs).map((one) => beliefCells(theatre, one));
  const reports = picture.reports.map((/** @type {any} */ one) => [
    one.turn,
    [dated(one), h("p", "muted small", `${one.source}, ${percent(one.confidence)} reliable`)],
  ]);
  return [
    card("What you believe", table("Beliefs", ["Belief", "How firmly"], beliefs, "Nothing yet.")),
    card("Your latest reports", table("Reports", ["Turn", "Report"], reports, "No report has arrived.")),
  ];
}

/** @type {(room: import("./room.js").Room, seat: string) => import("./room.js").View} */
export function seatView({ path, theatre, play }, seat) {
  const [bars, trust, outcome, live] = Array.from({ length: 4 }, () => h("div", "tight"));
  const [rest, past] = [h("div", "grid"), h("div")];
  const picker = movePicker(theatre, seat);
  const reason = input("text", { placeholder: "Optional, for the log", maxlength: 2000 });
  const move = () =>
    play("step", { actions: { [seat]: picker.chosen(reason.value) }, autofill: true }, () => {
      reason.value = "";
    });
  const moving = form(
    "Play a turn",
    move,
    [h("div", "grid fields", picker.fields), picker.meaning, field("Reason", reason)],
    button("Let the computer choose", () => play("step", { autofill: true })),
  );
  outcome.role = "status";

  /** @param {import("./room.js").Moment} moment */
  const load = async ({ turn, playable, now }) => {
    const picture = await api(`${path}/seats/${seat}?turn=${turn}`);
    const seen = picture.observation;
    return () => {
      const gauges = Object.entries(seen.perceived_gauges).map(([name, level]) =>
        meter(words(name), level / 100, `${seen.projection.enabled ? "about " : ""}${number(level, 0)}`),
      );
      const notes = seen.projection.notes.map((/** @type {string} */ note) => h("p", "muted small", phrase(note)));
      fill(bars, gauges);
      fill(
        trust,
        h("p", "small", `You see only what reaches ${nameOf(theatre, seat)}.`),
        uncertainty(seen.projection),
        notes,
      );
      fill(live, now.live.auto_step && notice("This session is live: the computer plays any turn that you leave."));
      fill(outcome, result(theatre, picture));
      fill(rest, standing(theatre, seat, seen), knowledge(theatre, picture));
      fill(past, pastMoves(theatre, picture.turns));
      moving.inert = !playable;
    };
  };
  const turnCards = h(
    "div",
    "grid",
    card(`Your move as ${nameOf(theatre, seat)}`, live, moving),
    card("Result", outcome),
  );
  return { top: [bars, trust], panels: [turnCards, rest, past], load };
}
