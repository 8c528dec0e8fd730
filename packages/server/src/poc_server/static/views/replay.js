/** Scrubs through one episode, and forks it. */
import { search } from "../kit/routes.js";
import {
  api,
  button,
  card,
  empty,
  field,
  fill,
  go,
  h,
  heading,
  input,
  link,
  notice,
  number,
  remember,
  select,
  stats,
  url,
} from "../kit.js";
import { episodeStatus, mainSeat } from "./lists.js";
import { seatView, turnDetail } from "./turns.js";

/** @param {import("../kit.js").Visit} visit */
export default async function replay({ path: [id], query }) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const episode = await api(path);
  const seats = Object.keys(episode.players);
  const seat = select(seats, query.get("seat") ?? mainSeat(episode));
  const turn = input("range", { min: 0, max: episode.turn, value: query.get("turn") ?? Math.min(1, episode.turn) });
  const [played, known] = [h("div", "stack"), h("div", "tight")];
  let latest = 0;
  const show = async () => {
    const [asked, at] = [++latest, turn.valueAsNumber];
    remember({ turn: at, seat: seat.value });
    const [{ turns }, seen] = await Promise.all([
      at ? api(`${path}/turns${search({ after: at - 1, limit: 1 })}`) : { turns: [] },
      // A view needs the rules, which may have changed since. The turns can always be read.
      api(`${path}/view${search({ seat: seat.value, turn: at })}`).catch((error) => error),
    ]);
    if (asked !== latest) return;
    const opening = episode.opening.filter((/** @type {any} */ one) => one.text);
    fill(
      played,
      h("h2", "", `Turn ${at} of ${episode.turn}`),
      at
        ? turnDetail(turns[0])
        : [opening.map((/** @type {any} */ one) => h("p", "", one.text)), empty("No move yet.")],
    );
    fill(known, seen instanceof Error ? notice(seen.message) : seatView(seen));
  };
  const move = (/** @type {number} */ by) => () => {
    turn.stepUp(by);
    return show();
  };
  const fork = async () => {
    const copy = await api(`${path}/fork`, { turn: turn.valueAsNumber, players: taken(episode, seat.value) });
    go(`play/${episode.simulator}`, { episode: copy.id });
  };
  const remove = () => confirm("Delete this episode?") && api(path, undefined, "DELETE").then(() => go("logs"));
  turn.addEventListener("input", show);
  seat.addEventListener("change", show);
  await show();
  return [
    heading(
      episode.label || `${episode.simulator} · ${episode.scenario_id}`,
      [
        `Seed ${episode.seed} `,
        episodeStatus(episode),
        episode.parent_id &&
          h("a", { href: link(`logs/${episode.parent_id}`) }, ` Forked at turn ${episode.parent_turn}`),
      ],
      !episode.done &&
        seats.filter((one) => !episode.players[one]).length < 2 &&
        h("a", { class: "button", href: link(`play/${episode.simulator}`, { episode: id }) }, "Continue"),
      h("a", { class: "button", href: url(`${path}/export`), download: `${id}.jsonl` }, "Export"),
      button("Delete", remove),
    ),
    h(
      "div",
      "card stack",
      stats(
        Object.fromEntries(
          seats.map((one) => [`${one}: ${episode.players[one] ?? "a person"}`, number(episode.returns[one])]),
        ),
      ),
      field("Turn", turn),
      h("div", "row", button("Back", move(-1)), button("Forward", move(1)), button("Fork from here", fork, "primary")),
    ),
    h("div", "grid", h("section", "card", played), card("What a seat knows after it", field("Seat", seat), known)),
  ];
}

/**
 * The players of a fork in which a person takes `seat`. The heuristic takes other people's seats.
 * @param {any} episode
 * @param {string} seat
 */
function taken({ players }, seat) {
  const others = Object.keys(players).filter((one) => !players[one]);
  return { ...Object.fromEntries(others.map((one) => [one, "heuristic"])), [seat]: null };
}
