/** The operator's view: the truth, each actor's picture of it, and the tools that act on the whole world. */
import { api, button, card, fill, h, lines, meter, notice, number, words } from "../../static/kit.js";
import { beliefBesideTruth, entityCards, GAUGES } from "./entities.js";
import { eventGraph } from "./events.js";
import { health } from "./health.js";
import { newsForm, timeline } from "./news.js";
import { whatIf } from "./whatif.js";

const RECENT_TURNS = 60;

/** @param {any[]} turns */
function course(turns) {
  if (!turns.length) return h("p", "muted small", "Play a turn to see the course of the crisis.");
  const series = Object.keys(GAUGES).map((name) => [
    words(name),
    turns.map((one) => [one.turn, one.delta.gauges[name]]),
  ]);
  return lines("The true gauges by turn", Object.fromEntries(series), { height: 130, include: [30, 60] });
}

/** @type {(room: import("./room.js").Room) => import("./room.js").View} */
export function operatorView(room) {
  const { path, theatre, play } = room;
  const [bars, chart, world, reactions] = Array.from({ length: 4 }, () => h("div", "stack"));
  const advance = button("Play a turn", () => play("step", { autofill: true }), "primary");
  const [beliefs, news, study, checks] = [beliefBesideTruth(theatre), newsForm(room), whatIf(room), health(room)];

  /** @param {import("./room.js").Moment} moment */
  const load = async (moment) => {
    const { turn, playable } = moment;
    const after = Math.max(0, turn - RECENT_TURNS);
    const [session, { turns }, drawChecks] = await Promise.all([
      api(`${path}?turn=${turn}`),
      turn ? api(`${path}/history?after=${after}&limit=${turn - after}`) : { turns: [] },
      checks.load(moment),
    ]);
    return () => {
      const verdict = session.recent_traces.at(-1)?.oversight;
      const gauges = Object.entries(GAUGES).map(([name, key]) => {
        const level = session.world[key];
        return meter(words(name), level / 100, number(level, 0), { tone: level > 70 ? "bad" : "" });
      });
      fill(bars, gauges);
      fill(chart, course(turns));
      fill(
        world,
        verdict?.triggered && notice(`Turn ${turn}: ${verdict.reason}.`),
        entityCards(theatre, session),
        eventGraph(path, session),
      );
      fill(reactions, timeline(theatre, turns));
      beliefs.draw(session);
      study.draw(session);
      drawChecks();
      advance.disabled = !playable;
      news.inert = !playable;
    };
  };
  const tools = h("div", "grid", card("News and reactions", news, reactions), study.element);
  return { play: advance, top: [bars, chart], panels: [world, tools, beliefs.element, checks.element], load };
}
