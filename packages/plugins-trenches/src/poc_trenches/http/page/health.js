/** Whether sources deliver and models answer. */
import { api, badge, button, card, counted, fill, h, notice, number, table, words } from "../../static/kit.js";
import { nameOf } from "./moves.js";

/** @type {Record<string, import("../../static/kit/parts.js").Tone>} */
const TONES = { healthy: "good", degraded: "warn", blocked: "bad" };
const status = (/** @type {any} */ one) => badge(words(one.status), TONES[one.status]);
const note = (/** @type {string} */ text) => h("p", "muted small", text);

/** @type {(agents: any[], moment: import("./room.js").Moment) => import("../../static/kit/dom.js").Leaf[]} */
function sources(agents, { turn, present }) {
  const rows = agents.map((one) => [
    one.display_name,
    [status(one), note(`${one.ok_packet_count} of ${one.active_source_count} working`)],
    `${number(one.received_report_count)} (${one.new_report_count} new)`,
  ]);
  const issues = new Set(agents.flatMap((one) => one.issues.map((/** @type {any} */ issue) => issue.message)));
  const hasFeeds = agents.some((one) => one.active_source_count > one.configured_training_sources);
  return [
    table("Sources", ["Actor", "Sources", `Reports by turn ${turn}`], rows),
    ...[...issues].map((message) => notice(message)),
    hasFeeds && !present && note("The feeds' status is the latest, whichever turn is shown."),
  ];
}

/** @type {(theatre: any, agents: any[]) => HTMLElement[]} */
function providers(theatre, agents) {
  const bound = agents.filter((one) => one.configured || one.last_error);
  if (!bound.length) return [note("No model is set up, so the heuristic moves every seat that has no other player.")];
  const rows = bound.map((one) => [
    [nameOf(theatre, one.agent_id), note(one.model_name)],
    [status(one), one.last_error && note(`Last error: ${one.last_error}`)],
    [
      `${one.success_count} of ${one.request_count}`,
      one.request_count > 0 && note(`mean ${number(one.avg_latency_ms, 0)} ms`),
    ],
  ]);
  return [table("Providers", ["Actor", "Status", "Answered"], rows), note("Counted over the whole session.")];
}

/**
 * Why live feeds cannot be switched on, if they cannot.
 * @type {(moment: import("./room.js").Moment, feeds: number) => string | false}
 */
function whyNotLive({ now, present }, feeds) {
  if (!now.episode.live_mode_capable) return "Live feeds need the stage “Fog and oversight”.";
  if (!feeds) return "This server has no live feeds.";
  if (now.done) return "The session is over, so it cannot follow live feeds.";
  return !present && "Go to the latest turn to follow live feeds.";
}

/** @param {import("./room.js").Room} room */
export function health({ path, theatre, catchUp }) {
  const [sourceTable, providerTable, about] = [h("div", "tight"), h("div", "tight"), note("")];
  let isLive = false;
  const toggle = button("", () => api(`${path}/live`, { enabled: !isLive, auto_step: !isLive }).then(catchUp));
  const fetchNow = button("Fetch now", () => api(`${path}/sources/refresh`, {}).then(catchUp));
  /** @type {any} */
  let capabilities;

  /** @param {import("./room.js").Moment} moment */
  const load = async (moment) => {
    const [monitor, diagnostics, able] = await Promise.all([
      api(`${path}/sources/monitor?turn=${moment.turn}`),
      api(`${path}/providers/diagnostics`),
      capabilities ?? api("trenches/capabilities"),
    ]);
    capabilities = able;
    return () => {
      const { enabled, auto_step, poll_interval_ms } = moment.now.live;
      const refusal = !enabled && whyNotLive(moment, able.live_feed_count);
      const pace = enabled && !auto_step ? "" : `, and plays a turn every ${number(poll_interval_ms / 1000)} s`;
      isLive = enabled;
      fill(sourceTable, sources(monitor.agents, moment));
      fill(providerTable, providers(theatre, diagnostics.agents));
      fill(about, refusal || `A live session follows ${counted(able.live_feed_count, "feed")}${pace}.`);
      fill(toggle, enabled ? "Stop live feeds" : "Follow live feeds");
      toggle.hidden = Boolean(refusal);
      fetchNow.hidden = !enabled;
    };
  };
  const element = h(
    "div",
    "grid",
    card("Source health", sourceTable, h("div", "row", toggle, fetchNow, about)),
    card("Provider health", providerTable),
  );
  return { element, load };
}
