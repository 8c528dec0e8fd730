/** Scrubs through one episode, and forks it. */
import { search } from "../kit/routes.js";
import {
  api,
  button,
  empty,
  field,
  fill,
  h,
  heading,
  input,
  link,
  notice,
  number,
  phrase,
  playLink,
  remember,
  select,
  stats,
  url,
  words,
} from "../kit.js";
import { episodeSetup, episodeStatus, episodeTitle, peopleIn, playerIn } from "./about.js";
import { checksCard } from "./checks.js";
import { playersFor } from "./schemas.js";
import { seatView, turnDetail } from "./turns.js";

/** @type {(text: string, href: string) => HTMLElement} */
const linked = (text, href) => h("a", { class: "button", href }, text);

/** @param {import("../kit.js").Visit} visit */
export default async function replay({ path: [id], query }) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const [detail, summary, catalog] = await Promise.all([api(path), api(`${path}/summary`), api("api/simulators")]);
  const episode = { ...detail, ...summary };
  const seats = Object.keys(episode.players);
  const seat = select(
    seats.map((one) => [one, words(one)]),
    query.get("seat") ?? episode.seat,
  );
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
        ? turnDetail(turns[0], seat.value)
        : [opening.map((/** @type {any} */ one) => h("p", "", one.text)), empty("No move yet.")],
    );
    fill(
      known,
      h("h2", "", `What ${phrase(seat.value)} knows after it`),
      seen instanceof Error ? notice(seen.message) : seatView(seen, seats),
    );
  };
  const move = (/** @type {number} */ by) => () => {
    turn.stepUp(by);
    return show();
  };
  const fork = async () => {
    if (episode.done && turn.valueAsNumber === episode.turn) {
      throw new Error("The episode is over after this turn. Go back a turn to fork it.");
    }
    const simulator = catalog.simulators.find((/** @type {any} */ one) => one.id === episode.simulator);
    const others = peopleIn(episode).map((one) => [one, standIn(simulator, one)]);
    const players = { ...Object.fromEntries(others), [seat.value]: null };
    const copy = await api(`${path}/fork`, { turn: turn.valueAsNumber, players });
    // The others play up to the person's turn. If one fails, the game's page offers to try again.
    if (!copy.done && !copy.to_move.length) await api(`api/episodes/${copy.id}/step`, {}).catch(() => {});
    location.assign(playLink(copy));
  };
  const remove = () =>
    confirm("Delete this episode? Forks of it are kept.") &&
    api(path, undefined, "DELETE").then(() => location.replace(link("logs")));
  turn.addEventListener("input", show);
  seat.addEventListener("change", show);
  await show();
  return [
    heading(
      episodeTitle(episode),
      [`${episodeSetup(episode)} · seed ${episode.seed} `, episodeStatus(episode)],
      episode.has_parent && linked("The original", link(`logs/${episode.parent_id}`)),
      episode.comparison_id && linked("Its comparison", link(`compare/${episode.comparison_id}`)),
      !episode.done && linked("Continue", playLink(episode)),
      h("a", { class: "button", href: url(`${path}/export`), download: true }, "Export"),
      button("Delete", remove),
    ),
    h(
      "div",
      "card stack",
      stats(
        Object.fromEntries(
          seats.map((one) => [`Return of ${phrase(one)} (${playerIn(episode, one)})`, number(episode.returns[one])]),
        ),
      ),
      h("div", "grid fields", field("Turn", turn), field("Seat to view or fork", seat)),
      h("div", "row", button("Back", move(-1)), button("Forward", move(1)), button("Fork from here", fork, "primary")),
    ),
    h("div", "grid", h("section", "card", played), h("section", "card", known)),
    checksCard(path, catalog.checks, () => seat.value),
  ];
}

/**
 * Who takes a person's seat in a fork, when the visitor picks another. Null leaves it to the visitor too.
 * @type {(simulator: any, seat: string) => string | null}
 */
function standIn(simulator, seat) {
  if (simulator.house_seats.includes(seat)) return "house";
  const able = playersFor(simulator, seat).map(([id]) => id);
  return ["heuristic", "random"].find((id) => able.includes(id)) ?? null;
}
