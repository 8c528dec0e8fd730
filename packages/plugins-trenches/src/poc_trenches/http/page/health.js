/** Whether sources deliver and models answer. */
import { api, badge, button, card, h, number, table, words } from "../../static/kit.js";
import { nameOf } from "./entities.js";

/** @type {Record<string, import("../../static/kit/parts.js").Tone>} */
const TONES = { healthy: "good", degraded: "warn", blocked: "bad" };
const status = (/** @type {any} */ one) => badge(words(one.status), TONES[one.status]);

/** @type {(path: string, session: any, refresh: () => Promise<void>) => Promise<{element: HTMLElement, providers: any[]}>} */
export async function health(path, session, refresh) {
  const { live } = session;
  const [monitor, { agents: providers }] = await Promise.all([
    api(`${path}/sources/monitor`),
    api(`${path}/providers/diagnostics`),
  ]);
  const sources = monitor.agents.map((/** @type {any} */ one) => [
    one.display_name,
    status(one),
    `${one.ok_packet_count} of ${one.active_source_count}`,
    one.delivered_training_brief_count + one.delivered_live_brief_count,
    one.issues.map((/** @type {any} */ issue) => issue.message).join(" "),
  ]);
  const models = providers.map((/** @type {any} */ one) => [
    nameOf(session, one.agent_id),
    status(one),
    one.model_name || "–",
    `${one.success_count} of ${one.request_count}`,
    number(one.avg_latency_ms, 0),
    one.last_error,
  ]);
  const toggle = () => api(`${path}/live`, { enabled: !live.enabled, auto_step: !live.enabled }).then(refresh);
  const actions = h(
    "div",
    "row",
    button(live.enabled ? "Stop live feeds" : "Follow live feeds", toggle),
    live.enabled && button("Fetch now", () => api(`${path}/sources/refresh`, {}).then(refresh)),
  );
  const element = h(
    "div",
    "grid",
    card("Source health", table("Sources", ["Entity", "Status", "Working", "Reports", "Issues"], sources), actions),
    card(
      "Provider health",
      table("Providers", ["Entity", "Status", "Model", "Answered", "Mean ms", "Last error"], models),
    ),
  );
  return { element, providers };
}
