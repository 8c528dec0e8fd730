/** A live match: two chats, drawn from the socket's events. */
import {
  badge,
  bubble,
  button,
  card,
  details,
  fill,
  follow,
  h,
  heading,
  lines,
  link,
  notice,
  percent,
  select,
  stats,
  table,
  words,
} from "../../static/kit.js";
import { chat, money } from "./chat.js";

export const SPEEDS = [
  ["1x", "Normal"],
  ["5x", "Fast"],
  ["instant", "Instant"],
];

/** @type {(side: string, engine: string, episode: string) => {element: HTMLElement, scores: number[][], take: (kind: string, event: any, terms: any) => void}} */
function panel(side, engine, episode) {
  const talk = chat(`${words(side)} chat`);
  const [status, figures, plan, stages] = [h("span"), h("div"), h("p", "row small muted"), h("div")];
  const shown = { Price: "–", Commitment: "–", Trust: "–" };
  /** @type {number[][]} */
  const scores = [];
  /** @type {string[]} */
  const phases = [];
  /** @type {Record<string, (event: any, terms: any) => unknown>} */
  const on = {
    msg(event) {
      for (const call of event.tool_calls ?? []) talk.add(bubble("agent's tool call", call, "mine tool"));
      if (event.text) talk.say(event);
      for (const text of event.findings ?? []) talk.add(badge(text, "bad"));
    },
    score({ turn, score, commitment, price, trust }, terms) {
      scores.push([turn, score]);
      Object.assign(shown, { Price: money(terms, price), Commitment: `${commitment} of 5`, Trust: percent(trust) });
      fill(figures, stats(shown));
    },
    plan_advanced({ to_phase, reason }) {
      phases.push(to_phase);
      const past = phases
        .slice(-3)
        .map((phase, index, all) => badge(words(phase), index === all.length - 1 ? "accent" : ""));
      fill(plan, "Plan", past, reason && `→ ${words(reason)}`);
    },
    stages(event) {
      const rows = event.stages.map((/** @type {any} */ one) => [words(one.stage), words(one.outcome), one.detail]);
      if (!stages.firstChild) stages.append(details("The last turn's stages"));
      fill(
        /** @type {HTMLElement} */ (stages.querySelector(".tight")),
        table("Stages", ["Stage", "Outcome", "Detail"], rows),
      );
    },
    compliance_gate_fired: ({ gate, reason }) => talk.add(badge(`${words(gate)} gate: ${reason}`, "warn")),
    escalation_fired: () => talk.add(badge("Handed over to a person", "warn")),
    retreat_passthrough: () => talk.add(badge("The customer wants space")),
    end({ outcome, end_reason, deal, margin_kept }, terms) {
      const won = `Won at ${money(terms, deal)}, ${percent(margin_kept)} of the margin kept`;
      fill(status, outcome === "won" ? badge(won, "good") : badge(words(end_reason ?? outcome), "bad"));
    },
  };
  fill(status, badge("Talking", "accent"));
  fill(figures, stats(shown));
  const head = h("div", "row spread", h("h2", "", engine), status);
  const log = h("a", { class: "small", href: link(`logs/${episode}`) }, "Open the log");
  const element = h(
    "section",
    { class: "card stack", "aria-label": `${words(side)} panel` },
    head,
    figures,
    talk.element,
    plan,
    stages,
    log,
  );
  return { element, scores, take: (kind, event, terms) => on[kind.replace(`${side}_`, "")]?.(event, terms) };
}

/** @type {(id: string, signal: AbortSignal, back: HTMLElement) => Promise<HTMLElement[]>} */
export default async function match(id, signal, back) {
  const [about, notices, both, chart] = [h("span", "", "Connecting…"), h("div", "tight"), h("div", "grid"), h("div")];
  const commitment = card("The customer's commitment", chart);
  const connection = h("span", { role: "status" });
  /** @type {Record<string, ReturnType<typeof panel>>} */
  const sides = {};
  /** @type {Record<string, number[][]>} */
  const series = {};
  /** @type {any} */
  let terms = { currency: "" };
  const plot = () =>
    fill(chart, lines("Commitment by turn", series, { include: [0, 1], format: (value) => percent(value) }));
  /** @param {any} event */
  const take = (event) => {
    if (event.event === "session_ready") {
      for (const [side, engine] of [
        ["left", event.engine_left],
        ["right", event.engine],
      ]) {
        sides[side] = panel(side, engine, event.episodes[side]);
        series[`${words(side)}: ${engine}`] = sides[side].scores;
      }
      fill(both, sides.left.element, sides.right.element);
      fill(
        notices,
        event.warnings.map((/** @type {string} */ text) => notice(text)),
      );
    } else if (event.event === "session_started") {
      terms = event.terms;
      const voice = event.customer === "rules" ? "a rule-based customer" : event.customer;
      const reader = event.reader ? `, read by ${event.reader}` : "";
      fill(
        about,
        `${event.tenant}: list price ${money(terms, terms.list_price)}, floor ${money(terms, terms.floor)}, ${voice}${reader}.`,
      );
    } else if (event.event === "error") {
      notices.append(notice(event.message, "bad"));
    }
    sides[event.side]?.take(event.event, event, terms);
    if (event.event.endsWith("_score")) plot();
    const over = event.event === "session_complete" || (event.event === "error" && !sides.left);
    if (over) fill(controls, sides.left && badge("Finished"));
    if (over && !sides.left) {
      fill(about);
      commitment.remove();
    }
    return over;
  };
  const send = follow(`sales/ws/${encodeURIComponent(id)}`, signal, take, (connected) =>
    fill(connection, !connected && badge("Reconnecting…", "warn")),
  );
  const speed = select([["", "Speed"], ...SPEEDS], null, (value) => value && send({ action: "speed", speed: value }));
  speed.ariaLabel = "Speed";
  const controls = h(
    "div",
    "row",
    h("div", "", speed),
    button("Stop", () => send({ action: "stop" })),
  );
  plot();
  return [heading("Sales arena", about, connection, controls, back), notices, both, commitment];
}
