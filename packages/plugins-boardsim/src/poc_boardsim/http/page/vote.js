/** A past vote: the result, the weights, each member's reason, and what became of the pitch. */
import {
  apart,
  badge,
  card,
  details,
  empty,
  fill,
  h,
  meter,
  notice,
  number,
  percent,
  select,
  signed,
  words,
} from "../../static/kit.js";
import { quoted, withNames } from "./boardroom.js";

/** @type {Record<string, string>} */
const TOPICS = { share: "market share", product: "the product", investors: "investor confidence" };
/** @type {Record<string, [string, import("../../static/kit/parts.js").Tone]>} */
const VERDICTS = {
  true: ["True", "good"],
  false: ["False", "bad"],
  admitted: ["A drawback", "warn"],
  named: ["No claim", ""],
};

const topic = (/** @type {string} */ id) => TOPICS[id] ?? id;
const listed = (/** @type {string[]} */ items) => new Intl.ListFormat("en-GB").format(items);

/** @param {any} vote */
function result({ decision, winning_decision, tally, tied_with }) {
  const [most, next] = apart(
    [...Object.values(tally)].sort((a, b) => b - a),
    number,
    1,
  );
  const winner = quoted(winning_decision);
  if (decision !== winning_decision) {
    return notice(
      `You were outvoted: ${winner} won with ${most}, and your ${quoted(decision)} had ${number(tally[decision])}.`,
      "bad",
    );
  }
  const how = tied_with
    ? `tied with ${quoted(tied_with)} at ${most}, and the CEO's option wins a tie`
    : `won by ${most} to ${next}`;
  return notice(`You carried it: ${winner} ${how}.`, "good");
}

/** @type {(vote: any, ceoWeight: number) => HTMLElement[]} */
function totals({ decision, winning_decision, tally, ballots }, ceoWeight) {
  /** @type {{role: string, weight: number, vote: string}[]} */
  const cast = [{ role: "You", weight: ceoWeight, vote: decision }, ...ballots];
  const whole = cast.reduce((sum, one) => sum + one.weight, 0);
  const figures = apart(Object.values(tally), number, 1);
  return Object.entries(tally).map(([option, weight], index) => {
    const backers = cast.filter((one) => one.vote === option).map((one) => `${one.role} ${number(one.weight)}`);
    return h(
      "div",
      "",
      meter(words(option), weight / whole, figures[index], { tone: option === winning_decision ? "good" : "" }),
      h("p", "small muted", backers.join(" + ") || "No votes"),
    );
  });
}

/** @type {(ballot: any, pitched: boolean) => string} */
function reason({ why, leaned, moved_by }, pitched) {
  const claims = `your claim${moved_by.length > 1 ? "s" : ""} on ${listed(moved_by.map(topic))}`;
  const notEnough = moved_by.length
    ? ` ${words(claims)} counted, but not enough.`
    : pitched
      ? " Your pitch did not move them."
      : "";
  /** @type {Record<string, string>} */
  const reasons = {
    agreed: "Wanted your option from the start.",
    won_over: `Leaned to ${quoted(leaned)}, and came over with ${claims}.`,
    trusted: `Leaned to ${quoted(leaned)}, and gave way out of trust in you.`,
    held: `Kept to their own choice.${notEnough}`,
    distrusted: "Liked your option best, but trusts you too little to back it.",
  };
  return reasons[why];
}

/** @type {(ballot: any, vote: any) => HTMLElement} */
function member(ballot, { decision, pitch }) {
  const [before, after] = apart([ballot.trust_before, ballot.trust_after], percent);
  return h(
    "div",
    "well tight small",
    h("p", "row spread", h("b", "", ballot.role), badge(words(ballot.vote), ballot.vote === decision ? "good" : "")),
    h("p", "", reason(ballot, Boolean(pitch)), before !== after && ` Trust went from ${before} to ${after}.`),
    h("p", "muted", `Had said: ${withNames(ballot.statement, [ballot.leaned])}`),
  );
}

/** @type {(claim: any, ballots: any[]) => HTMLElement} */
function claim({ topic: id, stance, verdict }, ballots) {
  const moved = ballots.filter((one) => one.moved_by.includes(id)).map((one) => `the ${one.role}`);
  const said = stance > 0 ? `Good for ${topic(id)}` : stance < 0 ? `Bad for ${topic(id)}` : `Only named ${topic(id)}`;
  /** @type {Record<string, string>} */
  const effects = {
    true: moved.length ? `It counted with ${listed(moved)}.` : "It moved nobody.",
    false: "The forecasts say otherwise, so it cost trust with everyone.",
    admitted: "It counts against your option.",
    named: "Say what your option does for it.",
  };
  const text = id === "risk" && stance ? `${stance > 0 ? "Lowers" : "Raises"} risk` : said;
  return h("p", "small", badge(...VERDICTS[verdict]), ` ${text}. ${effects[verdict]}`);
}

/** @type {(vote: any, topicsHeard: number) => (HTMLElement | false)[]} */
function heard({ pitch, claims, ballots }, topicsHeard) {
  if (!pitch) return [h("p", "small muted", "You made no pitch.")];
  const topics = new Set(claims.map((/** @type {any} */ one) => one.topic)).size;
  return [
    h("p", "small muted", `“${pitch}”`),
    ...claims.map((/** @type {any} */ one) => claim(one, ballots)),
    !topics && h("p", "small", "The board heard no new claim about your option."),
    topics > topicsHeard && h("p", "small", `More than ${topicsHeard} topics weakened every claim, and cost trust.`),
  ];
}

/** @param {any} room */
export function lastVote({ votes, ceo_weight, topics_heard }) {
  if (!votes.length) return card("Last vote", empty("The board has not voted yet."));
  const shown = h("div", "tight");
  const carriedOut = votes.map((/** @type {any} */ one) => one.winning_decision);
  /** @type {(vote: {news: string[]}) => string} */
  const news = (vote) => vote.news.map((text) => withNames(text, carriedOut)).join(" ");
  /** @param {any} vote */
  const reasons = (vote) => {
    const folded = details(
      "Why each member voted so",
      vote.ballots.map((/** @type {any} */ one) => member(one, vote)),
    );
    // On a phone the next round comes below this card.
    folded.open = matchMedia("(width > 52rem)").matches;
    return folded;
  };
  /** @param {any} vote */
  const show = (vote) =>
    fill(
      shown,
      result(vote),
      totals(vote, ceo_weight),
      h("p", "small", `Your reward, the change in the company's worth: ${signed(vote.reward)} points. `, news(vote)),
      h("h3", "", "Your pitch"),
      heard(vote, topics_heard),
      reasons(vote),
    );
  const rounds = votes.map((/** @type {any} */ one, /** @type {number} */ at) => [`${at}`, `Round ${one.round}`]);
  const round = select(rounds, `${votes.length - 1}`, (at) => show(votes[at]));
  round.ariaLabel = "Vote shown";
  show(votes.at(-1));
  const head = h("div", "row spread", h("h2", "", "The vote"), h("div", "", round));
  return h("section", { class: "card stack", "aria-label": "Last vote", tabindex: -1 }, head, shown);
}
