/** The sales arena: two engines on one customer, or the visitor as the agent. */
import { heading } from "../../static/kit.js";
import match from "./match.js";
import recentMatches from "./recent.js";
import selling from "./selling.js";
import setUp from "./setup.js";

/** @param {any} episode */
export const queryFor = ({ id, players, done, to_move }) =>
  players.agent === null && players.customer !== null && (done || to_move.includes("agent")) && { episode: id };

/** @param {import("../../static/kit.js").Visit} visit */
export default async function arena({ query, signal }) {
  const [matchId, episodeId] = [query.get("match"), query.get("episode")];
  if (matchId) return match(matchId, query, signal);
  if (episodeId) return selling(episodeId, query);
  const parts = await Promise.all([setUp(query), recentMatches()]);
  return [heading("Sales arena", "Two engines meet the same customer, side by side."), ...parts];
}
