/** The last few matches. */
import { api, badge, card, h, link, moment, table, words } from "../../static/kit.js";

/** @type {Record<string, import("../../static/kit/parts.js").Tone>} */
const TONES = { won: "good", lost: "bad", error: "warn" };

/** @type {(engine: string, outcome: string | null) => HTMLElement} */
const side = (engine, outcome) =>
  h("p", "", words(engine), " ", badge(words(outcome ?? "in play"), TONES[outcome ?? ""]));

export default async function recentMatches() {
  const { traces } = await api("sales/api/trace/list?limit=5");
  const rows = traces.map((/** @type {any} */ one) => [
    [
      h("a", { href: link("sales", { match: one.session_id }) }, one.scenario_id),
      h("p", "small muted", moment(Date.parse(one.started_at) / 1000)),
    ],
    side(one.engine_left, one.L_outcome),
    side(one.engine, one.R_outcome),
  ]);
  return rows.length > 0 && card("Recent matches", table("Matches", ["Match", "Left", "Right"], rows));
}
