/** Choosing a move, and saying which was made and by whom. `theatre` is the reply of the route of that name. */
import { badge, field, fill, h, offer, select, words } from "../../static/kit.js";

/** The `mode` in the metadata of a move that was chosen on this page. */
const PERSON = "person";

/** @type {(theatre: any, seat: string) => string} */
export const nameOf = (theatre, seat) => theatre.entities[seat]?.name ?? words(seat);

/** @type {(theatre: any, seats: string[]) => string} */
export const namesOf = (theatre, seats) =>
  new Intl.ListFormat("en-GB").format(seats.map((one) => nameOf(theatre, one)));

/** @type {(theatre: any) => string[][]} */
export const seatChoices = (theatre) => Object.keys(theatre.entities).map((seat) => [seat, nameOf(theatre, seat)]);

/** @type {(theatre: any, action: any) => string} */
export const actionText = (theatre, { type, target }) =>
  `${words(type)}${target ? `: ${nameOf(theatre, target)}` : ""}`;

/**
 * Who chose a move, from what was recorded with it.
 * @param {any} action
 */
export function mover({ metadata: { mode, model, player, error_class } }) {
  if (mode === PERSON) return badge("A person", "accent");
  if (mode === "provider_inference") return badge(`Model ${model}`, "good");
  if (mode === "seated_player") return badge(`Player ${player}`, "good");
  if (mode !== "heuristic_fallback") return badge("Played outside this page");
  if (!error_class) return badge("Heuristic");
  return badge(model ? `Heuristic, as ${model} failed` : "Heuristic, as its model is not set up", "warn");
}

/**
 * Fields that offer only the seat's legal moves.
 * @param {any} theatre
 * @param {string} seat
 */
export function movePicker(theatre, seat, actionLabel = "Action", targetLabel = "Target") {
  const { moves } = theatre.entities[seat];
  const [target, meaning] = [select([]), h("p", "muted small")];
  /** @param {string} action */
  const aim = (action) => {
    /** @type {string[][]} */
    const targets = moves[action].map((/** @type {string | null} */ one) =>
      one ? [one, nameOf(theatre, one)] : ["", "No target"],
    );
    // A move that needs a target never gets one that the visitor did not pick.
    target.required = !moves[action].includes(null);
    offer(target, target.required ? [["", "Choose…"], ...targets] : targets);
    target.disabled = target.length === 1;
    fill(meaning, `${words(action)}: ${theatre.actions[action]}.`);
  };
  const type = select(
    Object.keys(moves).map((id) => [id, words(id)]),
    null,
    aim,
  );
  aim(type.value);
  return {
    fields: [field(actionLabel, type), field(targetLabel, target)],
    meaning,
    chosen: (summary = "") => ({
      actor: seat,
      type: type.value,
      target: target.value || null,
      summary: summary || words(type.value),
      metadata: { mode: PERSON },
    }),
  };
}
