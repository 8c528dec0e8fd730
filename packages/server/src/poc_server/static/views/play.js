/** Plays any simulator from its schemas alone. */
import { search } from "../kit/routes.js";
import {
  api,
  button,
  card,
  details,
  empty,
  field,
  fill,
  form,
  go,
  h,
  heading,
  input,
  link,
  logButton,
  number,
  select,
  sendMove,
  stats,
  url,
  words,
} from "../kit.js";
import { episodeStatus } from "./lists.js";
import { openSeats, playersFor, schemaFields } from "./schemas.js";
import { seatView, turnDetail } from "./turns.js";

const MOST_BUTTONS = 8;

/** @param {any} simulator */
function setUp(simulator) {
  const seats = openSeats(simulator);
  const seat = select(seats);
  const others = select(playersFor(simulator, seats.at(-1) ?? ""), "heuristic");
  const seed = input("number", { min: 0, placeholder: "Any" });
  const options = schemaFields(simulator.options_schema);
  const start = async () => {
    const players = Object.fromEntries(seats.map((one) => [one, one === seat.value ? null : others.value]));
    const episode = await api("api/episodes", {
      simulator: simulator.id,
      seed: seed.value ? seed.valueAsNumber : null,
      players,
      options: options.read(),
    });
    go(`play/${simulator.id}`, { episode: episode.id });
  };
  const fields = [field("Your seat", seat), seats.length > 1 && field("The other seats", others), field("Seed", seed)];
  return card("New game", form("Start", start, [h("div", "grid fields", fields), options.element]));
}

/** @type {(simulator: any, seen: any, make: (move: unknown) => Promise<void>) => import("../kit/dom.js").Child} */
function moveControls(simulator, { legal_moves }, make) {
  const text = h("textarea", { rows: 3, required: true });
  const fields = schemaFields(simulator.move_schema);
  const offered = legal_moves.length <= MOST_BUTTONS ? legal_moves : [];
  const named = (/** @type {object} */ move) =>
    words(
      Object.values(move)
        .filter((value) => value || value === 0)
        .join(" "),
    );
  return [
    h(
      "div",
      "row",
      offered.map((/** @type {any} */ move) => button(named(move) || "Pass", () => make(move), "primary")),
    ),
    details(
      "Fill in a move",
      form("Make the move", () => make(fields.read()), fields.element),
    ),
    form("Send", () => make(text.value), field("Your move as text", text)),
  ];
}

/** @type {(simulator: any, id: string) => Promise<HTMLElement>} */
async function game(simulator, id) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const page = h("div", { class: "grid", tabindex: -1 });
  /** @param {any} episode */
  const show = async (episode) => {
    const people = Object.keys(episode.players).filter((one) => !episode.players[one]);
    const seat = episode.to_move[0] ?? people[0] ?? simulator.seats[0];
    const seen = await api(`${path}/view${search({ seat })}`);
    const step = async (/** @type {object} */ body) => {
      await sendMove(`${path}/step`, body, {
        turn: episode.turn,
        show: (reply) => show(reply.episode),
        catchUp: async () => show(await api(path)),
      });
      page.focus({ preventScroll: true });
    };
    const recent = episode.done && (await api(`${path}/turns${search({ after: episode.turn - 1 })}`)).turns;
    const ending = () => [
      h("p", "", episodeStatus(episode)),
      recent.map(turnDetail),
      h("a", { href: link(`play/${simulator.id}`) }, "Play again"),
    ];
    const waiting = () => [empty("The other players move next."), button("Let them move", () => step({}), "primary")];
    const moving = () => moveControls(simulator, seen, (move) => step({ seat, move }));
    fill(
      page,
      card(`What ${seat} knows`, seatView(seen)),
      card(
        episode.done ? "Game over" : "Your move",
        stats({ "Turns played": episode.turn, Return: number(episode.returns[seat]) }),
        episode.done ? ending() : episode.to_move.length ? moving() : waiting(),
      ),
    );
    return episode.turn;
  };
  await show(await api(path));
  return page;
}

/**
 * The address of an episode on its world's own page, if there is one and it opens this episode.
 * @type {(pages: any[], id: string) => Promise<string | undefined>}
 */
async function ownAddress(pages, id) {
  const episode = await api(`api/episodes/${encodeURIComponent(id)}`);
  const page = pages.find((one) => one.simulator === episode.simulator);
  const query = page && (await (await import(url(page.module))).queryFor?.(episode));
  return query ? link(page.id, query) : undefined;
}

/** @type {(visit: import("../kit.js").Visit, pages: any[]) => Promise<import("../kit/dom.js").Child>} */
export default async function play({ path: [id], query, signal }, pages) {
  const simulator = (await api("api/simulators")).simulators.find((/** @type {any} */ one) => one.id === id);
  if (!simulator) throw new Error(`The simulator ${id} is not installed.`);
  const episode = query.get("episode");
  const own = episode && (await ownAddress(pages, episode));
  if (own) return void (signal.aborted || location.replace(own));
  const log = episode && logButton(episode);
  return [heading(words(id), simulator.description, log), episode ? await game(simulator, episode) : setUp(simulator)];
}
