/** What the visitor can put into a turn, a move or a headline, and what came of the headlines. */
import { badge, card, empty, field, form, h, input, number, select, words } from "../../static/kit.js";
import { actionText, nameOf } from "./entities.js";

/** @type {(session: any, seat: string, play: (actions: object) => Promise<void>) => HTMLElement} */
export function moveForm(session, seat, play) {
  const type = select(session.observations[seat].available_actions.map((/** @type {string} */ id) => [id, words(id)]));
  const others = Object.keys(session.observations).filter((other) => other !== seat);
  const target = select([["", "Nobody"], ...others.map((other) => [other, nameOf(session, other)])]);
  const summary = input("text", { placeholder: "Optional" });
  const move = () =>
    play({
      [seat]: {
        actor: seat,
        type: type.value,
        target: target.value || null,
        summary: summary.value || words(type.value),
      },
    });
  const fields = h("div", "grid fields", field("Action", type), field("Target", target), field("Reason", summary));
  return card(`Take the seat of ${nameOf(session, seat)}`, form("Make the move", move, fields));
}

/** @type {(seats: string[][], send: (body: object) => Promise<void>) => HTMLElement} */
export function newsForm(seats, send) {
  const headline = input("text", { required: true, placeholder: "Tanker seized in the strait" });
  const severity = input("range", { min: 0, max: 1, step: 0.05, value: 0.6 });
  const who = select([["", "Everyone"], ...seats]);
  const inject = async () => {
    const signals = [{ source: "operator", headline: headline.value, severity: severity.valueAsNumber }];
    await send({ signals, agent_ids: who.value ? [who.value] : undefined });
    headline.value = "";
  };
  return form("Inject the news", inject, [
    field("Headline", headline),
    h("div", "grid fields", field("Severity", severity), field("Who reacts", who)),
  ]);
}

/** @param {any} session */
export function timeline(session) {
  const entries = [...session.reaction_log].reverse().map((entry) =>
    h(
      "div",
      "well tight small",
      entry.signals.map((/** @type {any} */ signal) => h("b", "", signal.headline)),
      h(
        "p",
        "muted",
        `Turn ${entry.turn}: tension ${number(entry.tension_before, 0)} → ${number(entry.tension_after, 0)}`,
      ),
      h(
        "p",
        "row",
        entry.actor_outcomes.map((/** @type {any} */ one) =>
          badge(`${nameOf(session, one.agent_id)} · ${actionText(session, one.action)}`),
        ),
      ),
    ),
  );
  if (!entries.length) return empty("No news yet.");
  return h("div", { class: "scroll tight", tabindex: 0, role: "log", "aria-label": "Reactions" }, entries);
}
