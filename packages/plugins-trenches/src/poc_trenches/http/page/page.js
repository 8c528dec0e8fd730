/** Trenches: begin a session, or open one. */
import {
  api,
  badge,
  button,
  card,
  field,
  fill,
  form,
  go,
  h,
  heading,
  input,
  link,
  moment,
  select,
  table,
  words,
} from "../../static/kit.js";
import room, { ending, STAGES } from "./room.js";

const LISTED = 20;

/** @param {any} entry */
function sessionRow({ session_id, created_at, live, progress }) {
  if (!progress) return ["Its episode is deleted, or cannot be opened here.", "", moment(created_at)];
  const { episode, seed, turn, done_reason, forked_at_turn, seat } = progress;
  const settings = [
    seat && `As ${words(seat)}`,
    STAGES[episode.training_stage],
    `seed ${seed}`,
    `reader ${episode.reader}`,
    episode.replay_id && `replay ${words(episode.replay_id)}`,
    forked_at_turn != null && `forked at turn ${forked_at_turn}`,
  ];
  return [
    [
      h("a", { href: link("trenches", { session: session_id, eyes: seat }) }, episode.scenario_name),
      h("p", "muted small", settings.filter(Boolean).join(", ")),
    ],
    [`Turn ${turn} `, done_reason && ending(done_reason), live && badge("Live", "good")],
    moment(created_at),
  ];
}

async function sessionList() {
  const list = h("div", "stack");
  /** @type {any[]} */
  const sessions = [];
  const more = async () => {
    const found = await api(`trenches/sessions?limit=${LISTED}&offset=${sessions.length}`);
    sessions.push(...found);
    fill(
      list,
      table("Sessions", ["Session", "Progress", "Begun"], sessions.map(sessionRow), "No sessions yet."),
      found.length === LISTED && h("div", "row", button("Show older ones", more)),
    );
  };
  await more();
  return card("Sessions", list);
}

async function lobby() {
  const [sessions, scenarios, { replays }, { simulators }] = await Promise.all([
    sessionList(),
    ...["trenches/scenarios", "trenches/capabilities", "api/simulators"].map((path) => api(path)),
  ]);
  const { readers, seats, options_schema } = simulators.find((/** @type {any} */ one) => one.id === "trenches");
  const scenario = select(scenarios.map((/** @type {any} */ one) => [one.id, one.name]));
  const seat = select([["", "The operator"], ...seats.map((/** @type {string} */ id) => [id, words(id)])]);
  const stage = select(Object.entries(STAGES));
  const replay = select([["", "None"], ...replays.map((/** @type {string} */ id) => [id, words(id)])]);
  const reader = select(
    readers.map((/** @type {any} */ one) => one.id),
    options_schema.properties.reader.default,
  );
  const seed = input("number", { min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "Any" });
  const about = h("div", "tight muted");
  /** @type {(all: any[], control: HTMLSelectElement) => string} */
  const described = (all, control) => all.find((one) => one.id === control.value).description;
  const describe = () =>
    fill(about, h("p", "", described(scenarios, scenario)), h("p", "small", `Reader: ${described(readers, reader)}`));
  const start = async () => {
    const session = await api("trenches/sessions?brief=true", {
      training_agent: seat.value || null,
      scenario_id: scenario.value,
      training_stage: stage.value,
      replay_id: replay.value || null,
      reader: reader.value,
      seed: seed.value ? seed.valueAsNumber : null,
    });
    go("trenches", { session: session.session_id, eyes: seat.value });
  };
  const fields = [
    field("Scenario", scenario),
    field("Play as", seat),
    field("Stage", stage),
    field("Dated events", replay),
    field("News reader", reader),
    field("Seed", seed),
  ];
  return [
    heading("Trenches", "Six actors in a crisis, each with its own picture of it. A research game, not a forecast."),
    card(
      "New session",
      form("Begin", start, [h("div", { class: "grid fields", onchange: describe }, fields), describe()]),
    ),
    sessions,
  ];
}

/** @param {any} episode */
export async function queryFor({ id }) {
  const { session_id, seat } = await api("trenches/sessions/open?brief=true", { episode_id: id });
  return { session: session_id, eyes: seat };
}

/** @param {import("../../static/kit.js").Visit} visit */
export default (visit) => (visit.query.has("session") ? room(visit) : lobby());
