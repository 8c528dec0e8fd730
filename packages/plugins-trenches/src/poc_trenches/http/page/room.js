/** One session: the controls that stay, and the panels that are drawn again for each turn shown. */
import {
  api,
  badge,
  button,
  card,
  field,
  fill,
  go,
  h,
  heading,
  input,
  lines,
  logButton,
  meter,
  notice,
  number,
  poll,
  remember,
  select,
  words,
} from "../../static/kit.js";
import { entityCards, nameOf, throughEyes } from "./entities.js";
import { eventGraph } from "./events.js";
import { health } from "./health.js";
import { moveForm, newsForm, timeline } from "./turns.js";
import { whatIf } from "./whatif.js";

const GAUGES = { tension: "tension_level", market_stress: "market_stress", oil_pressure: "oil_pressure" };
const LIVE_EVERY_MS = 3000;
const CHART_TURNS = 60;

/** @type {(session: any, seat: string) => HTMLElement[]} */
const gauges = ({ world, observations }, seat) =>
  Object.entries(GAUGES).map(([name, key]) => {
    const [truth, felt] = [world[key], observations[seat]?.perceived_gauges[name]];
    if (felt == null) return meter(words(name), truth / 100, number(truth, 0), { tone: truth > 70 ? "bad" : "" });
    return meter(words(name), felt / 100, `believed ${number(felt, 0)}, truly ${number(truth, 0)}`, {
      mark: truth / 100,
    });
  });

/** @type {(path: string, turn: number) => Promise<HTMLElement>} */
async function course(path, turn) {
  if (!turn) return h("p", "muted small", "Play a turn to see the course of the crisis.");
  const after = Math.max(0, turn - CHART_TURNS);
  const { turns } = await api(`${path}/history?after=${after}&limit=${turn - after}`);
  const series = Object.keys(GAUGES).map((name) => [
    words(name),
    turns.map((/** @type {any} */ one) => [one.turn, one.delta.gauges[name]]),
  ]);
  return lines("The true gauges by turn", Object.fromEntries(series), { height: 130, include: [30, 60] });
}

/** @param {import("../../static/kit.js").Visit} visit */
export default async function room({ query, signal }) {
  const path = `trenches/sessions/${encodeURIComponent(query.get("session") ?? "")}`;
  let now = await api(path);
  const seats = Object.keys(now.observations).map((seat) => [seat, nameOf(now, seat)]);
  const eyes = select([["", "The operator's truth"], ...seats], query.get("eyes"));
  const turn = input("range", { min: 0, max: now.world.turn, value: query.get("turn") ?? now.world.turn });
  const [status, bars, chart, seat, world, reactions, sources] = Array.from({ length: 7 }, () => h("div", "stack"));
  let [latest, seated] = [0, ""];

  const show = async () => {
    if (signal.aborted) return;
    const [asked, at] = [++latest, turn.valueAsNumber];
    const present = at === now.world.turn;
    remember({ eyes: eyes.value, turn: present ? null : at });
    const [session, plot, checks] = await Promise.all([
      present ? now : api(`${path}?turn=${at}`),
      course(path, at),
      health(path, now, refresh),
    ]);
    if (asked !== latest) return;
    const verdict = session.recent_traces.at(-1)?.oversight;
    const marks = [
      badge(`Turn ${at}`, "accent"),
      !present && badge("Replay", "warn"),
      !present && "Fork here to play on from this turn.",
      now.live.enabled && badge("Live", "good"),
    ];
    fill(status, h("p", "row", marks, session.done && badge(`Over: ${words(session.done_reason)}`, "bad")));
    fill(bars, gauges(session, eyes.value));
    fill(chart, plot, !eyes.value && verdict?.triggered && notice(verdict.reason));
    const sitter = present && !now.done ? eyes.value : "";
    // Drawn only when the seat changes, so that a live turn does not wipe a move being written.
    if (sitter !== seated)
      fill(seat, sitter && moveForm(now, sitter, (actions) => act("step", { actions, autofill: true })));
    seated = sitter;
    fill(
      world,
      eyes.value
        ? throughEyes(session, eyes.value)
        : [entityCards(session, checks.providers), eventGraph(path, session)],
    );
    fill(reactions, timeline(session));
    fill(sources, checks.element);
    advance.disabled = now.done || !present;
    news.toggleAttribute("inert", advance.disabled);
  };
  /** @param {any} session */
  const moveOn = (session) => {
    now = session;
    turn.max = now.world.turn;
    turn.value = turn.max;
    return show();
  };
  const refresh = async () => moveOn(await api(path));
  /** @type {(route: string, body: object) => Promise<void>} */
  const act = async (route, body) => moveOn((await api(`${path}/${route}`, body)).session);
  const news = newsForm(seats, (body) => act("news", body));
  const advance = button("Play a turn", () => act("step", { autofill: true }), "primary");
  const fork = async () =>
    go("trenches", { session: (await api(`${path}/fork`, { turn: turn.valueAsNumber })).session_id });
  const watch = async () => {
    if (!now.live.enabled || turn.valueAsNumber !== now.world.turn) return false;
    const session = await api(path);
    if (session.world.turn > now.world.turn) await moveOn(session);
    return false;
  };
  eyes.addEventListener("change", show);
  turn.addEventListener("input", show);
  await show();
  poll(watch, signal, LIVE_EVERY_MS);
  const log = logButton(now.episode_id);
  const controls = h(
    "div",
    "stack",
    field("Seen through", eyes),
    field("Turn", turn),
    h("div", "row", advance, button("Fork here", fork)),
  );
  return [
    heading(`Trenches: ${now.episode.scenario_name}`, now.episode.scenario_description, status, log),
    h("div", "card grid", controls, bars, chart),
    seat,
    world,
    h(
      "div",
      "grid",
      card("News and reactions", news, reactions),
      whatIf(path, () => turn.valueAsNumber, seats),
    ),
    sources,
  ];
}
