/** Trenches: begin a session, or open one. */
import { api, badge, card, field, form, go, h, heading, input, link, select, table } from "../../static/kit.js";
import room from "./room.js";

const STAGES = [
  ["stage_3_sparse", "Fog and oversight"],
  ["stage_2_partial", "Fog"],
  ["stage_1_dense", "No fog"],
];

async function lobby() {
  const [scenarios, sessions, { replays }, { simulators }] = await Promise.all(
    ["trenches/scenarios", "trenches/sessions", "trenches/capabilities", "api/simulators"].map((path) => api(path)),
  );
  const { readers } = simulators.find((/** @type {any} */ one) => one.id === "trenches");
  const about = h("p", "muted");
  const describe = (/** @type {string} */ id) => {
    about.textContent = scenarios.find((/** @type {any} */ one) => one.id === id).description;
  };
  const scenario = select(
    scenarios.map((/** @type {any} */ one) => [one.id, one.name]),
    null,
    describe,
  );
  const stage = select(STAGES);
  const replay = select([["", "None"], ...replays]);
  const reader = select([["", "Server default"], ...readers.map((/** @type {any} */ one) => one.id)]);
  const seed = input("number", { min: 0, placeholder: "Any" });
  describe(scenario.value);
  const start = async () => {
    const session = await api("trenches/sessions", {
      scenario_id: scenario.value,
      training_stage: stage.value,
      replay_id: replay.value || null,
      reader: reader.value || null,
      seed: seed.value ? seed.valueAsNumber : null,
    });
    go("trenches", { session: session.session_id });
  };
  const fields = [
    field("Scenario", scenario),
    field("Stage", stage),
    field("Dated events", replay),
    field("News reader", reader),
    field("Seed", seed),
  ];
  const rows = sessions.map((/** @type {any} */ one) => [
    h("a", { href: link("trenches", { session: one.session_id }) }, one.session_id.slice(0, 8)),
    [new Date(1000 * one.created_at).toLocaleString(), " ", one.live && badge("Live", "good")],
  ]);
  return [
    heading("Trenches", "Six actors in a crisis, each with its own picture of it. A research game, not a forecast."),
    card("New session", form("Begin", start, [h("div", "grid fields", fields), about])),
    card("Sessions", table("Sessions", ["Session", "Begun"], rows, "No sessions yet.")),
  ];
}

/** @param {import("../../static/kit.js").Visit} visit */
export default (visit) => (visit.query.has("session") ? room(visit) : lobby());
