/** Continues from the turn shown many times, with and without a headline or a move. */
import {
  api,
  card,
  counted,
  empty,
  FieldError,
  field,
  fill,
  form,
  h,
  histogram,
  input,
  intervals,
  notice,
  number,
  percent,
  select,
  signed,
  words,
} from "../../static/kit.js";
import { actionText, movePicker, nameOf, seatChoices } from "./moves.js";
import { headlineFields, readAs } from "./news.js";

const RETURN = "return.";

/** @param {number[]} values */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** @type {(theatre: any, measure: string) => string} */
const measureName = (theatre, measure) =>
  measure.startsWith(RETURN) ? `Reward of ${nameOf(theatre, measure.slice(RETURN.length))}` : words(measure);

/** @type {(name: string, study: any, measure: string) => HTMLElement[]} */
function comparison(name, { runs, baseline, injected, effects }, measure) {
  const [without, within] = [baseline.measures[measure], injected.measures[measure]];
  const isShare = measure === "catastrophe";
  const digits = measure.startsWith(RETURN) ? 3 : 1;
  const level = (/** @type {number[]} */ values) => (isShare ? percent(mean(values)) : number(mean(values), digits));
  /** @type {import("../../static/kit/text.js").Format} */
  const gap = (value, places = digits) => (isShare ? `${signed(100 * value, 0)} points` : signed(value, places));
  const { mean: effect, low, high } = effects[measure];
  const subject = isShare ? "The share of runs that end in catastrophe is" : `${name} averages`;
  if (!low && !high)
    return [h("p", "", `${subject} ${level(without)} either way. No run of ${runs} differed in this.`)];
  const finding =
    low > 0 || high < 0
      ? `The change ${effect > 0 ? "raises" : "lowers"} it.`
      : `That includes 0, so ${runs} runs cannot tell the effect from chance.`;
  const sentence =
    `${subject} ${level(within)} with the change and ${level(without)} without: ` +
    `${gap(effect)} (95% interval ${gap(low)} to ${gap(high)}). ${finding}`;
  const samples = { [`Without, mean ${level(without)}`]: without, [`With, mean ${level(within)}`]: within };
  const isFinal = !measure.startsWith(RETURN) && measure !== "peak_tension";
  return [
    h("p", "", sentence),
    ...(isShare ? [] : [histogram(isFinal ? `${name} at the end` : name, samples, 14, 170, { yTitle: "Runs" })]),
    intervals("Effect", [{ name: "Mean effect", mean: effect, ci: [low, high] }], gap, {
      xTitle: `${name}: with the change, minus without`,
    }),
  ];
}

/** @type {(theatre: any, study: any, headline: string, action: any) => import("../../static/kit/dom.js").Leaf[]} */
function outcome(theatre, study, headline, action) {
  const { turn, runs, effects, readings, overridden_runs, baseline } = study;
  const read = headline && h("p", "small", h("b", "", headline), `: ${readAs(theatre, readings[0])}`);
  if (!action && !readings[0]) return [read, notice("Both futures are the same, so there is nothing to compare.")];
  const plots = h("div", "stack");
  const choose = (/** @type {string} */ id) => fill(plots, comparison(measureName(theatre, id), study, id));
  const measure = select(
    Object.keys(effects).map((id) => [id, measureName(theatre, id)]),
    "tension",
    choose,
  );
  const ahead = Math.max(...baseline.tension_paths.map((/** @type {number[]} */ path) => path.length - 1));
  return [
    h("h3", "", `${counted(ahead, "turn")} on from turn ${turn}, in ${runs} paired runs`),
    read,
    action && h("p", "small", h("b", "", nameOf(theatre, action.actor)), ` plays “${actionText(theatre, action)}”.`),
    overridden_runs > 0 && notice(`Oversight overrode that move in ${overridden_runs} of ${runs} runs.`),
    field("Measure", measure),
    choose(measure.value),
  ];
}

/** @param {import("./room.js").Room} room */
export function whatIf({ path, theatre }) {
  const told = headlineFields("Supposed headline", { placeholder: "Ceasefire signed" });
  const runs = input("number", { min: 2, max: 1000, value: 30, required: true });
  const turns = input("number", { min: 1, max: 1000, value: 6, required: true });
  const [move, result] = [h("div", "tight"), h("div", { class: "stack", role: "status" })];
  /** @type {ReturnType<typeof movePicker> | undefined} */
  let picker;
  let from = 0;
  // There are no fields for a move until it has an actor, so none can be chosen and then left out.
  const actor = select([["", "None: headline only"], ...seatChoices(theatre)], null, (seat) => {
    picker = seat ? movePicker(theatre, seat, "Its move", "Its target") : undefined;
    fill(move, picker && [h("div", "grid fields", picker.fields), picker.meaning]);
  });
  const clear = () =>
    fill(result, empty("Give a headline, a move or both. The heuristic plays on from the turn shown."));
  const run = async () => {
    clear();
    const [signal, action] = [told.signal(), picker?.chosen()];
    if (!signal.headline && !action)
      throw new FieldError("Give a headline, or pick an actor and its move.", "Supposed headline");
    const study = await api(`${path}/what-if`, {
      turn: from,
      signals: signal.headline ? [signal] : [],
      actions: action ? { [action.actor]: action } : {},
      runs: runs.valueAsNumber,
      turns: turns.valueAsNumber,
    });
    fill(result, outcome(theatre, study, signal.headline, action));
  };
  const asking = form("Run both futures", run, [
    told.headlineField,
    h("div", "grid fields", told.severityField, field("Actor", actor)),
    move,
    h("div", "grid fields", field("Runs", runs), field("Turns ahead", turns)),
  ]);
  asking.addEventListener("invalid", clear, true);
  const over = notice("The game is over at this turn. Move the turn back to ask.");
  /** @param {any} session */
  const draw = ({ world, done }) => {
    from = world.turn;
    asking.inert = done;
    over.hidden = !done;
  };
  return { element: card("What if", over, asking, clear()), draw };
}
