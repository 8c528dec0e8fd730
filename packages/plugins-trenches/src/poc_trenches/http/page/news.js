/** Putting a headline into a turn, how each was read, and what came of it. */
import { badge, empty, field, form, h, input, number, percent, phrase, select, signed } from "../../static/kit.js";
import { actionText, nameOf, namesOf, seatChoices } from "./moves.js";

/** @type {Record<string, string>} */
const EFFECTS = { opened: "It opened an event", merged: "It added to an event under way" };

/**
 * A headline and its severity.
 * @param {string} label
 * @param {import("../../static/kit/dom.js").Attributes} attributes
 */
export function headlineFields(label, attributes) {
  const headline = input("text", { maxlength: 2000, ...attributes });
  const severity = input("number", { min: 1, max: 100, value: 60, required: true });
  return {
    headline,
    headlineField: field(label, headline),
    severityField: field("Severity, %", severity),
    signal: () => ({ source: "operator", headline: headline.value.trim(), severity: severity.valueAsNumber / 100 }),
  };
}

/** @type {(theatre: any, reading: any) => string} */
export function readAs(theatre, reading) {
  if (!reading) return "Read as unrelated to the crisis, so it opens no event and changes nothing.";
  const { direction, violent, topic, severity, author, targets = [] } = reading;
  const parts = [
    `Read as ${direction > 0 ? "escalating" : "calming"}${violent ? " and violent" : ""}`,
    `on the topic ${phrase(topic)}`,
    author && `by ${nameOf(theatre, author)}`,
    targets.length && `affecting ${namesOf(theatre, targets)}`,
    `at severity ${percent(severity)}.`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {import("./room.js").Room} room */
export function newsForm({ theatre, play }) {
  const told = headlineFields("Headline", { required: true, placeholder: "Tanker seized in the strait" });
  const who = select([["", "Everyone"], ...seatChoices(theatre)]);
  const inject = () =>
    play("news", { signals: [told.signal()], agent_ids: who.value ? [who.value] : undefined }, () => {
      told.headline.value = "";
    });
  return form("Inject the news", inject, [
    told.headlineField,
    h("div", "grid fields", told.severityField, field("Who reacts", who)),
    h("p", "muted small", "This plays a turn. If one actor reacts, the others sit it out."),
  ]);
}

/** @param {any} item */
function effectOf({ effect, tension }) {
  if (effect === "repeated") return " The story was already under way, so it only added a report.";
  return EFFECTS[effect] && ` ${EFFECTS[effect]}, and moved tension by ${signed(tension, 1)}.`;
}

/** @type {(theatre: any, turn: any) => HTMLElement} */
function entry(theatre, { turn, news, actions, delta }) {
  const headlines = news.map((/** @type {any} */ item) => [
    h("b", "", `Turn ${turn}: ${item.headline}`),
    h("p", "", readAs(theatre, item.reading), effectOf(item)),
  ]);
  // Unrelated news played no part in the turn, so its moves are no reactions.
  if (!news.some((/** @type {any} */ item) => item.reading)) return h("div", "well tight small", headlines);
  const [after, change] = [delta.gauges.tension, delta.changes.tension ?? 0];
  const moves = Object.values(actions).map((one) =>
    badge(`${nameOf(theatre, one.actor)} · ${actionText(theatre, one)}`),
  );
  return h(
    "div",
    "well tight small",
    headlines,
    h("p", "row", moves),
    delta.oversight && h("p", "", `${delta.oversight}.`),
    h(
      "p",
      "muted",
      `With the moves and all else, tension went from ${number(after - change, 1)} to ${number(after, 1)}.`,
    ),
  );
}

/** @type {(theatre: any, turns: any[]) => HTMLElement} */
export function timeline(theatre, turns) {
  const entries = turns.filter((turn) => turn.news.length).map((turn) => entry(theatre, turn));
  const first = turns[0]?.turn ?? 1;
  if (!entries.length && first === 1) return empty("No news yet.");
  return h(
    "div",
    { class: "scroll tight", tabindex: 0, role: "log", "aria-label": "Reactions" },
    entries.reverse(),
    first > 1 && h("p", "muted small", `For news before turn ${first}, move the turn back.`),
  );
}
