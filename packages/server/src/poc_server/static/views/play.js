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
  h,
  heading,
  input,
  link,
  logButton,
  number,
  phrase,
  select,
  sendMove,
  signed,
  stats,
  url,
  words,
} from "../kit.js";
import { episodeStatus, peopleIn } from "./about.js";
import { checksCard } from "./checks.js";
import { moveFields, openSeats, optionFields, seatFields } from "./schemas.js";
import { moveName, seatView, turnDetail } from "./turns.js";

const MOST_BUTTONS = 8;

/** @type {(simulator: any, checkNames: string[]) => HTMLElement} */
function setUp(simulator, checkNames) {
  const { seat, others, shown } = seatFields(simulator, "Your seat");
  const seed = input("number", { min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "Any" });
  const options = optionFields(simulator);
  const checks = select([["", "None"], ...checkNames]);
  const start = async () => {
    const episode = await api("api/episodes", {
      simulator: simulator.id,
      seed: seed.value ? seed.valueAsNumber : null,
      players: Object.fromEntries(openSeats(simulator).map((one) => [one, one === seat.value ? null : others.value])),
      options: options.read(),
    });
    location.assign(link(`play/${simulator.id}`, { episode: episode.id, checks: checks.value }));
  };
  const fields = h(
    "div",
    "grid fields",
    shown,
    options.listed,
    checkNames.length > 0 && field("Checks", checks),
    field("Seed", seed),
  );
  return card("New game", form("Start", start, [fields, options.folded]));
}

/**
 * A few legal moves are buttons, and many are a form. Without a list of them, a move is text.
 * @type {(simulator: any, legal: any[], text: HTMLTextAreaElement, make: (move: unknown) => Promise<void>) => HTMLElement[]}
 */
function moveControls(simulator, legal, text, make) {
  const fields = moveFields(simulator.move_schema, legal);
  const filled = form("Make the move", () => make(fields.read()), fields.element);
  const written = form("Send", () => make(text.value), field("Your move as text", text));
  if (legal.length > MOST_BUTTONS) return [filled, details("Write the move as text", written)];
  const buttons = legal.map((move) => button(moveName(move) || "Pass", () => make(move), "primary"));
  return [h("div", "row", buttons), details("Fill in a move", filled), written];
}

/** @type {(simulator: any, opened: any, checks: string[], ordered: string | null) => Promise<HTMLElement>} */
async function game(simulator, opened, checks, ordered) {
  const path = `api/episodes/${encodeURIComponent(opened.id)}`;
  const page = h("div", "grid");
  // The box outlives a redraw, so that a tab which was behind keeps its draft.
  const text = h("textarea", { rows: 3, required: true });
  /** @type {(episode: any, rewards?: Record<string, number>) => Promise<number>} */
  const show = async (episode, rewards) => {
    const seat = episode.to_move[0] ?? peopleIn(episode)[0] ?? simulator.seats[0];
    const seen = await api(`${path}/view${search({ seat, turn: episode.turn })}`);
    const step = (/** @type {any} */ body) =>
      sendMove(`${path}/step`, body, {
        turn: episode.turn,
        show: async (reply) => {
          await show(reply.episode, reply.rewards);
          if (body.move === text.value) text.value = "";
        },
        catchUp: async () => show(await api(path)),
      });
    const recent =
      episode.done && (await api(`${path}/turns${search({ after: Math.max(0, episode.turn - 1) })}`)).turns;
    const ending = () => [
      h("p", "", episodeStatus(episode, seat)),
      recent.map((/** @type {any} */ turn) => turnDetail(turn, seat)),
      h("a", { href: link(`play/${simulator.id}`) }, "Play again"),
    ];
    const waiting = () => [empty("The other players move next."), button("Let them move", () => step({}), "primary")];
    const moving = () => moveControls(simulator, seen.legal_moves, text, (move) => step({ seat, move }));
    const reward = rewards && { "Last reward": signed(rewards[seat] ?? 0) };
    fill(
      page,
      card(`What ${phrase(seat)} knows`, seatView(seen, simulator.seats)),
      card(
        episode.done ? "Game over" : "Your move",
        stats({ "Turns played": episode.turn, ...reward, Return: number(episode.returns[seat]) }),
        episode.done ? ending() : episode.to_move.length ? moving() : waiting(),
      ),
      episode.done && checksCard(path, checks, () => seat, ordered),
    );
    return episode.turn;
  };
  await show(opened);
  return page;
}

/**
 * The address of an episode on its world's own page, if there is one and it opens this episode.
 * @type {(pages: any[], episode: any) => Promise<string | undefined>}
 */
async function ownAddress(pages, episode) {
  const page = pages.find((one) => one.simulator === episode.simulator);
  const query = page && (await (await import(url(page.module))).queryFor?.(episode));
  return query ? link(page.id, query) : undefined;
}

/** @type {(visit: import("../kit.js").Visit, pages: any[]) => Promise<import("../kit/dom.js").Child>} */
export default async function play({ path, query, signal }, pages) {
  const episode = query.has("episode") && (await api(`api/episodes/${encodeURIComponent(query.get("episode") ?? "")}`));
  const own = episode && (await ownAddress(pages, episode));
  if (own) return void (signal.aborted || location.replace(own));
  const id = episode ? episode.simulator : path[0];
  const { simulators, checks } = await api("api/simulators");
  const simulator = simulators.find((/** @type {any} */ one) => one.id === id);
  if (!simulator) throw new Error(`The simulator ${id} is not installed.`);
  // A world's own page leaves checks to the log.
  const offered = pages.some((one) => one.simulator === id) ? [] : checks;
  const content = episode ? await game(simulator, episode, checks, query.get("checks")) : setUp(simulator, offered);
  return [heading(words(id), simulator.description, episode && logButton(episode.id)), content];
}
