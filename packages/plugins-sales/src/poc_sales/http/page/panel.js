/** One side of a live match, drawn from the socket's events. */
import {
  badge,
  bubble,
  details,
  fill,
  h,
  link,
  notice,
  percent,
  phrase,
  stats,
  table,
  words,
} from "../../static/kit.js";
import { chat, money } from "./chat.js";

const PHASES_SHOWN = 3;

/** @param {any} stage */
const stageRow = ({ stage, outcome, detail }) => [
  words(stage),
  words(outcome),
  words(String(detail ?? "").replaceAll("->", "→")),
];

/**
 * @param {string} side
 * @param {string} engine
 * @param {Record<string, unknown>} params
 * @param {string} episode
 */
export default function panel(side, engine, params, episode) {
  const talk = chat(`${words(side)} chat`);
  const [status, figures, result, plan] = [h("span"), h("div"), h("div"), h("div")];
  const stageTable = h("div");
  const stages = details("The last turn's stages", stageTable);
  const shown = { Price: "–", Commitment: "–", Trust: "–" };
  /** @type {number[][]} */
  const scores = [];
  /** @type {string[]} */
  const phases = [];
  /** @param {string | null} [move] The move that the last message made. */
  const showPlan = (move) => {
    const past = phases
      .slice(-PHASES_SHOWN)
      .map((phase, index, all) => badge(words(phase), index === all.length - 1 ? "accent" : ""));
    fill(plan, h("p", "row small muted", "Plan", past, move && `Last move: ${phrase(move)}`));
  };
  /** @type {Record<string, (event: any, terms: any) => unknown>} */
  const on = {
    msg(event) {
      for (const call of event.tool_calls ?? []) talk.add(bubble("Agent's tool call", call, "mine tool"));
      if (event.text) talk.say(event);
      for (const text of event.findings ?? []) talk.add(badge(text, "bad"));
      if (event.role === "agent" && phases.length) showPlan(event.move);
    },
    score({ turn, score, commitment, price, trust }, terms) {
      scores.push([turn, score]);
      Object.assign(shown, { Price: money(terms, price), Commitment: `${commitment} of 5`, Trust: percent(trust) });
      fill(figures, stats(shown));
    },
    plan_advanced: ({ to_phase }) => phases.push(to_phase),
    stages(event) {
      fill(stageTable, table("Stages", ["Stage", "Outcome", "Detail"], event.stages.map(stageRow)));
      stages.hidden = false;
    },
    compliance_gate_fired: ({ gate, reason }) =>
      talk.add(badge(`The ${phrase(String(gate))} check rejected a draft. ${reason}`, "warn")),
    escalation_fired: () => talk.add(badge("Handed over to a person", "warn")),
    retreat_passthrough: () => talk.add(badge("The customer wants space")),
    end({ outcome, end_reason, ending }) {
      // A match that release 0.1.0 stored has no `ending`.
      const { title, text, tone } = ending ?? { title: words(end_reason), tone: outcome === "won" ? "good" : "" };
      fill(status, badge(title, tone));
      fill(result, text && notice(text, tone));
    },
  };
  stages.hidden = true;
  fill(status, badge("Talking", "accent"));
  fill(figures, stats(shown));
  const settings = Object.entries(params)
    .filter(([, value]) => value != null && value !== "")
    .map(([name, value]) => `${words(name)}: ${typeof value === "boolean" ? (value ? "on" : "off") : value}`);
  const title = h(
    "div",
    "",
    h("h2", "", words(engine)),
    h("p", "small muted", settings.join(", ") || "Default settings"),
  );
  const element = h(
    "section",
    { class: "card stack", "aria-label": `${words(side)} panel` },
    [h("div", "row spread", title, status), figures, talk.element, result, plan, stages],
    h("a", { class: "small", href: link(`logs/${episode}`) }, "Open the log"),
  );
  /** @type {(event: any, terms: any) => unknown} */
  const take = (event, terms) => on[event.event.replace(`${side}_`, "")]?.(event, terms);
  return { element, scores, take };
}
