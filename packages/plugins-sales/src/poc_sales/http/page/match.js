/** A live match: two panels, and the controls that they share. */
import {
  badge,
  button,
  card,
  fill,
  follow,
  h,
  heading,
  lines,
  link,
  notice,
  percent,
  select,
  words,
} from "../../static/kit.js";
import { money } from "./chat.js";
import { described, ofMatch, SPEEDS } from "./choices.js";
import panel from "./panel.js";

/** @type {(id: string, query: URLSearchParams, signal: AbortSignal) => HTMLElement[]} */
export default function match(id, query, signal) {
  const [about, notices, both, chart] = [h("span", "", "Connecting…"), h("div", "tight"), h("div", "grid"), h("div")];
  const engagement = card("The customer's engagement", chart);
  const connection = h("span", { role: "status" });
  const back = h("a", { class: "button", href: link("sales") }, "New match");
  /** @type {Record<string, ReturnType<typeof panel>>} */
  const sides = {};
  /** @type {Record<string, number[][]>} */
  const series = {};
  /** @type {any} */
  let run;
  /** @type {any} */
  let terms = { currency: "" };
  const plot = () =>
    fill(chart, lines("Engagement by message", series, { include: [0, 1], format: percent, xTitle: "Message" }));
  /** @param {HTMLElement | false} status */
  const finish = (status) => {
    if (controls.contains(document.activeElement)) back.focus({ preventScroll: true });
    fill(controls, status);
    return true;
  };
  /** @type {Record<string, (event: any) => unknown>} */
  const on = {
    session_ready(event) {
      run = event;
      sides.left = panel("left", run.engine_left, run.engine_params_left, run.episodes.left);
      sides.right = panel("right", run.engine, run.engine_params, run.episodes.right);
      series[`Left: ${words(run.engine_left)}`] = sides.left.scores;
      series[`Right: ${words(run.engine)}`] = sides.right.scores;
      back.href = link("sales", { ...ofMatch(run), speed: query.get("speed") });
      fill(both, sides.left.element, sides.right.element);
      fill(
        notices,
        run.warnings.map((/** @type {string} */ text) => notice(text)),
      );
    },
    session_started(event) {
      terms = event.terms;
      const prices = `list price ${money(terms, terms.list_price)}, floor ${money(terms, terms.floor)}`;
      fill(about, `${described(ofMatch(run), run.seed, event.customer)}. ${event.tenant}: ${prices}.`);
    },
    error({ message }) {
      notices.append(notice(message, "bad"));
      if (run) return false;
      fill(about);
      engagement.remove();
      return finish(false);
    },
    session_complete({ left_outcome, right_outcome }) {
      const outcomes = [left_outcome, right_outcome];
      if (outcomes.includes("stopped")) return finish(badge("Stopped"));
      return finish(outcomes.includes("error") || outcomes.includes(null) ? badge("Failed", "bad") : badge("Finished"));
    },
  };
  /** @param {any} event */
  const take = (event) => {
    sides[event.side]?.take(event, terms);
    if (event.event.endsWith("_score")) plot();
    return on[event.event]?.(event) === true;
  };
  const send = follow(`sales/ws/${encodeURIComponent(id)}`, signal, take, (connected) =>
    fill(connection, !connected && badge("Reconnecting…", "warn")),
  );
  const speed = select([["", "Speed"], ...SPEEDS], null, (value) => value && send({ action: "speed", speed: value }));
  speed.ariaLabel = "Speed";
  const stop = button("Stop", () => send({ action: "stop" }));
  const controls = h("div", "row", h("div", "", speed), stop);
  plot();
  return [heading("Sales arena", about, connection, controls, back), notices, both, engagement];
}
