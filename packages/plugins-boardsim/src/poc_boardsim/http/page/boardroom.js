/** What the CEO sees: the company, the members and the end. */
import { badge, card, h, lines, meter, money, number, percent, signed, stats, table, words } from "../../static/kit.js";

export const quoted = (/** @type {string} */ option) => `“${words(option)}”`;

/**
 * A statement or a piece of news, with a name for the option's id, which ends it or stands before a colon.
 * @type {(text: string, options: string[]) => string}
 */
export const withNames = (text, options) =>
  withSums(text).replace(/\w+(?=:|\.$)/g, (word) => (options.includes(word) ? quoted(word) : word));

const millions = (/** @type {number} */ dollars) => money(dollars, { short: true });

/**
 * A text of the rules, which count in thousands, with sums as the page writes them: "$12,550k" as "$12.6M".
 * @param {string} text
 */
export const withSums = (text) =>
  text
    .replace(/\$(\d[\d,.]*)k\b/g, (_, thousands) => millions(1000 * Number(thousands.replaceAll(",", ""))))
    .replace(/([+-]1 pt)s\b/g, "$1");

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
  const due = state.pending.map((/** @type {any} */ { round, decision, effects, chance }) => {
    const odds = chance < 1 ? `, with ${percent(chance)} chance` : "";
    return h("p", "small muted", `Due in round ${round} from ${quoted(decision)}${odds}: ${withSums(effects)}.`);
  });
  const all = [figures, h("div", "grid fields", bars), h("div", "", due)];
  return h("section", { class: "card stack", "aria-label": "The company" }, all);
}

/** @param {any} room */
export const members = ({ observation: { npc_statements, state }, weights }) =>
  h(
    "div",
    "grid",
    npc_statements.map((/** @type {any} */ { role, statement, vote, confidence }) =>
      h(
        "article",
        "card tight",
        h("div", "row spread", h("h2", "", role), h("span", "small muted", `Vote weighs ${number(weights[role])}`)),
        h("p", "", badge(`${words(vote)}, ${percent(confidence)} sure`, "accent")),
        h("p", "small", withNames(statement, [vote])),
        meter("Trust in you", state.trust[role], percent(state.trust[role]), { tone: "good" }),
      ),
    ),
  );

/** @param {any} state */
export function trustChart({ trust, trust_history }) {
  const series = Object.keys(trust).map((role) => [
    role,
    trust_history.map((/** @type {any} */ one) => [one.round, one[role]]),
  ]);
  return card(
    "Trust",
    lines("Trust by round", Object.fromEntries(series), { include: [0.4, 0.6], format: percent, xTitle: "Round" }),
  );
}

/** @param {any} room */
export function ending({ observation }) {
  const { done_reason, history } = observation.state;
  /** @type {any[]} */
  const rounds = history;
  const rows = rounds.map((one) => [one.round, one.event_title, words(one.winning_decision), signed(one.reward)]);
  return card(
    `Game over: ${words(done_reason)}`,
    stats({
      "Change in worth": signed(rounds.reduce((sum, one) => sum + one.reward, 0)),
      "Votes carried": `${rounds.filter((one) => one.agent_won_vote).length} of ${rounds.length}`,
    }),
    table("Rounds", ["Round", "Event", "Carried out", "Reward"], rows),
  );
}
