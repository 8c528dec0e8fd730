/** The sales arena: two engines on one customer, or the visitor as the agent. */
import { h, heading, link } from "../../static/kit.js";
import match from "./match.js";
import selling from "./selling.js";
import setUp from "./setup.js";

/** @param {import("../../static/kit.js").Visit} visit */
export default async function arena({ query, signal }) {
  const [matchId, episodeId] = [query.get("match"), query.get("episode")];
  const kept = [...query].filter(([name]) => name !== "match" && name !== "episode");
  const back = h("a", { class: "button", href: link("sales", Object.fromEntries(kept)) }, "New match");
  if (matchId) return match(matchId, signal, back);
  if (episodeId) return selling(episodeId, back);
  return [heading("Sales arena", "Two engines meet the same customer, side by side."), await setUp(query)];
}
