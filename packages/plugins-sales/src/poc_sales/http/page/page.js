/** The sales arena: two engines on one customer, or the visitor in one seat. */
import { heading } from "../../static/kit.js";
import match from "./match.js";
import recentMatches from "./recent.js";
import seated from "./seated.js";
import setUp from "./setup.js";

/**
 * The page opens an episode in which the visitor has one seat, and nobody else is to move.
 * @param {any} episode
 */
export const queryFor = ({ id, players, done, to_move }) =>
  (players.agent === null) !== (players.customer === null) && (done || to_move.length > 0) && { episode: id };

/** @param {import("../../static/kit.js").Visit} visit */
export default async function arena({ query, signal }) {
  const [matchId, episodeId] = [query.get("match"), query.get("episode")];
  if (matchId) return match(matchId, query, signal);
  if (episodeId) return seated(episodeId, query);
  const parts = await Promise.all([setUp(query), recentMatches()]);
  return [heading("Sales arena", "Two engines meet the same customer, side by side."), ...parts];
}
