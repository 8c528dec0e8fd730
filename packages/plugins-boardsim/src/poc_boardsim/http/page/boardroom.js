/** What the CEO sees: the company, the members, the last vote and the end. */
import { badge, card, empty, h, lines, meter, number, percent, signed, stats, table, words } from "../../static/kit.js";

/** @type {Record<string, string>} */
const ENDINGS = { bankruptcy: "Bankruptcy", acquisition: "Acquisition", ipo: "IPO", finished_10: "Ten rounds played" };
/** @type {Record<string, import("../../static/kit/parts.js").Tone>} */
const VERDICTS = { true: "good", false: "bad", admitted: "warn" };

const millions = (/** @type {number} */ dollars) => `$${number(dollars / 1e6, 1)}M`;

/** @param {any} state */
export function company(state) {
  const gauges = ["product_readiness", "market_share", "team_morale", "investor_confidence", "regulatory_risk"];
  const figures = stats({
    "Revenue a year": millions(state.revenue),
    "Burn a month": millions(state.burn_rate),
    Cash: millions(state.cash),
    Runway: `${number(state.runway_months, 1)} months`,
    Profitability: number(state.profitability_score, 1),
  });
  const bars = gauges.map((name) =>
    meter(words(name), state[name], percent(state[name]), { tone: name.endsWith("risk") ? "bad" : "" }),
  );
  return h("section", { class: "card stack", "aria-label": "The company" }, figures, h("div", "grid fields", bars));
}

/** @param {any} seen */
export const members = ({ npc_statements, state }) =>
  h(
    "div",
    "grid",
    npc_statements.map((/** @type {any} */ { role, statement, vote, confidence }) =>
      h(
        "article",
        "card tight",
        h("div", "row spread", h("h2", "", role), badge(`${words(vote)}, ${percent(confidence)} sure`, "accent")),
        h("p", "small", words(statement)),
        meter("Trust in you", state.trust[role], percent(state.trust[role]), { tone: "good" }),
      ),
    ),
  );

/** @param {any} state */
export function lastVote(state) {
  const last = state.history.at(-1);
  if (!last) return card("Last vote", empty("The board has not voted yet."));
  /** @type {[string, number][]} */
  const tally = Object.entries(last.vote_tally);
  const total = tally.reduce((sum, [, weight]) => sum + weight, 0);
  const bars = tally.map(([option, weight]) => {
    const backers = Object.keys(last.votes).filter((role) => last.votes[role] === option);
    const name = `${words(option)}${backers.length ? ` (${backers.join(", ")})` : ""}`;
    return meter(name, weight / total, number(weight, 1), { tone: option === last.winning_decision ? "good" : "" });
  });
  const carried = last.agent_won_vote;
  return card(
    "Last vote",
    h(
      "p",
      "row",
      carried ? badge("You carried it", "good") : badge("You were outvoted", "bad"),
      last.claims.map((/** @type {any} */ one) => badge(`${words(one.topic)}: ${one.verdict}`, VERDICTS[one.verdict])),
    ),
    h("div", "tight", bars),
    last.news.map((/** @type {string} */ text) => h("p", "small muted", words(text))),
  );
}

/** @param {any} state */
export function trustChart({ trust, trust_history }) {
  const series = Object.keys(trust).map((role) => [
    role,
    trust_history.map((/** @type {any} */ one) => [one.round, one[role]]),
  ]);
  return card(
    "Trust",
    lines("Trust by round", Object.fromEntries(series), { include: [0.4, 0.6], format: (value) => percent(value) }),
  );
}

/** @param {any} state */
export function ending({ done_reason, history }) {
  /** @type {any[]} */
  const rounds = history;
  const rows = rounds.map((one) => [one.round, one.event_title, words(one.winning_decision), signed(one.reward)]);
  return card(
    `Game over: ${ENDINGS[done_reason]}`,
    stats({
      "Change in worth": signed(rounds.reduce((sum, one) => sum + one.reward, 0)),
      "Votes carried": `${rounds.filter((one) => one.agent_won_vote).length} of ${rounds.length}`,
    }),
    table("Rounds", ["Round", "Event", "Carried out", "Reward"], rows),
  );
}
