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
  phrase,
  poll,
  remember,
  select,
  sendMove,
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
 * @property {() => Promise<unknown>} catchUp Shows the session as it is now.
 *
 * The turn that a view is to show. `now` is the session in brief, which holds nothing that fog hides.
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
const ENDINGS = { max_turns: "last turn played", replay_complete: "replay ended" };
const LIVE_EVERY_MS = 3000;

/** @param {string} reason */
export const ending = (reason) =>
  badge(`Over: ${ENDINGS[reason] ?? phrase(reason)}`, reason === "tension_threshold" ? "bad" : "");

/** @param {any} session */
const progressOf = ({ turn, live }) => [turn, live.enabled, live.last_source_sync_at].join();

/** @param {import("../../static/kit.js").Visit} visit */
export default async function room({ query, signal }) {
  const path = `trenches/sessions/${encodeURIComponent(query.get("session") ?? "")}`;
  const read = () => api(`${path}?brief=true`);
  let [now, theatre] = await Promise.all([read(), api(`${path}/theatre`)]);
  const eyes = select([["", "The operator, who sees all"], ...seatChoices(theatre)], query.get("eyes"));
  const turn = input("range", { min: 0, max: now.turn, value: query.get("turn") ?? now.turn });
  const [status, actions, beside, panels] = ["row", "row", "grid", "stack"].map((kind) => h("div", kind));
  /** @type {Map<string, View>} Each is built once, so that a move or a headline being written is kept. */
  const views = new Map();
  /** @type {View | undefined} */
  let shown;
  let latest = 0;

  const show = async () => {
    if (signal.aborted) return;
    const [asked, at, seat] = [++latest, turn.valueAsNumber, eyes.value];
    const present = at === now.turn;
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
    turn.max = now.turn;
    turn.value = turn.max;
    await show();
    return now.turn;
  };
  const catchUp = async () => moveOn(await read());
  /** @type {Room} */
  const shared = {
    path,
    theatre,
    catchUp,
    play: (route, body, played) =>
      sendMove(`${path}/${route}?brief=true`, body, {
        turn: now.turn,
        show: () => {
          played?.();
          return catchUp();
        },
        catchUp,
      }),
  };
  const fork = button("Fork here", async () => {
    const { session_id } = await api(`${path}/fork?brief=true`, { turn: turn.valueAsNumber });
    go("trenches", { session: session_id, eyes: eyes.value });
  });
  const watch = async () => {
    const known = now;
    const isFollowing = () => now === known && now.live.enabled && turn.valueAsNumber === now.turn;
    const session = isFollowing() && (await read());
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
