/** One session: the controls that stay, and under them the operator's view or one seat's. */
import {
  api,
  badge,
  button,
  field,
  fill,
  go,
  h,
  heading,
  input,
  logButton,
  poll,
  remember,
  select,
  sendMove,
  words,
} from "../../static/kit.js";
import { seatChoices } from "./moves.js";
import { operatorView } from "./operator.js";
import { seatView } from "./seat.js";

/**
 * What a view is given.
 * @typedef {object} Room
 * @property {string} path
 * @property {any} theatre
 * @property {(route: string, body: object, played?: () => void) => Promise<void>} play Plays one turn.
 * @property {(session: any) => Promise<unknown>} moveOn Shows a newer reply of the session.
 *
 * The turn that a view is to show.
 * @typedef {{turn: number, present: boolean, playable: boolean, now: any}} Moment
 *
 * @typedef {object} View
 * @property {HTMLElement} [play] The button that stands with the controls, if the view has one.
 * @property {HTMLElement[]} top What stands beside the controls.
 * @property {HTMLElement[]} panels
 * @property {(moment: Moment) => Promise<() => void>} load Returns what draws it, since a later load may win.
 */

/** @type {Record<string, string>} */
export const STAGES = { stage_3_sparse: "Fog and oversight", stage_2_partial: "Fog", stage_1_dense: "No fog" };
/** @type {Record<string, string>} */
const ENDINGS = { tension_threshold: "catastrophe", max_turns: "last turn played", replay_complete: "replay ended" };
const LIVE_EVERY_MS = 3000;

/** @param {string} reason */
export const ending = (reason) =>
  badge(`Over: ${ENDINGS[reason] ?? words(reason)}`, reason === "tension_threshold" ? "bad" : "");

/** @param {any} session */
const progressOf = ({ world, live }) => [world.turn, live.enabled, live.last_source_sync_at].join();

/** @param {import("../../static/kit.js").Visit} visit */
export default async function room({ query, signal }) {
  const path = `trenches/sessions/${encodeURIComponent(query.get("session") ?? "")}`;
  let [now, theatre] = await Promise.all([api(path), api(`${path}/theatre`)]);
  const eyes = select([["", "The operator, who sees all"], ...seatChoices(theatre)], query.get("eyes"));
  const turn = input("range", { min: 0, max: now.world.turn, value: query.get("turn") ?? now.world.turn });
  const [status, actions, beside, panels] = ["row", "row", "grid", "stack"].map((kind) => h("div", kind));
  /** @type {Map<string, View>} Each is built once, so that a move or a headline being written is kept. */
  const views = new Map();
  /** @type {View | undefined} */
  let shown;
  let latest = 0;

  const show = async () => {
    if (signal.aborted) return;
    const [asked, at, seat] = [++latest, turn.valueAsNumber, eyes.value];
    const present = at === now.world.turn;
    remember({ eyes: seat, turn: present ? null : at });
    const view = views.get(seat) ?? (seat ? seatView(shared, seat) : operatorView(shared));
    views.set(seat, view);
    const draw = await view.load({ turn: at, present, playable: present && !now.done, now });
    if (asked !== latest) return;
    draw();
    fill(
      status,
      badge(`Turn ${at}`, "accent"),
      !present && [badge("Replay", "warn"), "Fork here to play on from this turn."],
      now.live.enabled && badge("Live", "good"),
      present && now.done && ending(now.done_reason),
      !seat && logButton(now.episode_id),
    );
    if (view === shown) return;
    shown = view;
    fill(actions, view.play, fork);
    fill(beside, view.top);
    fill(panels, view.panels);
  };
  /** @param {any} session */
  const moveOn = async (session) => {
    now = session;
    turn.max = now.world.turn;
    turn.value = turn.max;
    await show();
    return now.world.turn;
  };
  /** @type {Room} */
  const shared = {
    path,
    theatre,
    moveOn,
    play: (route, body, played) =>
      sendMove(`${path}/${route}`, body, {
        turn: now.world.turn,
        show: (reply) => {
          played?.();
          return moveOn(reply.session);
        },
        catchUp: async () => moveOn(await api(path)),
      }),
  };
  const fork = button("Fork here", async () => {
    const { session_id } = await api(`${path}/fork`, { turn: turn.valueAsNumber });
    go("trenches", { session: session_id, eyes: eyes.value });
  });
  const watch = async () => {
    const known = now;
    const isFollowing = () => now === known && now.live.enabled && turn.valueAsNumber === now.world.turn;
    const session = isFollowing() && (await api(path));
    if (session && isFollowing() && progressOf(session) !== progressOf(now)) await moveOn(session);
    return false;
  };
  eyes.addEventListener("change", show);
  turn.addEventListener("input", show);
  await show();
  poll(watch, signal, LIVE_EVERY_MS);
  const { scenario_name, scenario_description, training_stage, reader } = now.episode;
  const about = `${scenario_description} ${STAGES[training_stage]}, seed ${now.seed}, news read by ${reader}.`;
  const controls = h("div", "stack", field("Seen through", eyes), field("Turn", turn), actions);
  return [heading(`Trenches: ${scenario_name}`, about, status), h("div", "card aside lead", controls, beside), panels];
}
