/** Continues from the turn shown many times, with and without a headline or a move. */
import {
  api,
  card,
  empty,
  field,
  fill,
  form,
  h,
  histogram,
  input,
  intervals,
  select,
  signed,
  words,
} from "../../static/kit.js";

const ACTIONS = ["hold", "negotiate", "defend", "sanction", "strike", "mobilize", "deceive"];

/** @param {any} study */
function outcome({ turn, runs, turns, baseline, injected, effects }) {
  const plots = h("div", "stack");
  const choose = (/** @type {string} */ name) => {
    const { mean, low, high } = effects[name];
    fill(
      plots,
      histogram(`${words(name)} at the end`, { Without: baseline.measures[name], With: injected.measures[name] }),
      intervals("Effect", [{ name: "Mean effect, 95% interval", mean, ci: [low, high] }], (value) => signed(value)),
    );
  };
  const measure = select(
    Object.keys(effects).map((name) => [name, words(name)]),
    "tension",
    choose,
  );
  choose(measure.value);
  return [field(`After ${turns} turns from turn ${turn}, in ${runs} paired runs`, measure), plots];
}

/** @type {(path: string, turn: () => number, seats: string[][]) => HTMLElement} */
export function whatIf(path, turn, seats) {
  const headline = input("text", { placeholder: "Ceasefire signed" });
  const [actor, target] = [select([["", "Nobody"], ...seats]), select([["", "Nobody"], ...seats])];
  const type = select(ACTIONS.map((id) => [id, words(id)]));
  const runs = input("number", { min: 2, value: 30, required: true });
  const turns = input("number", { min: 1, value: 6, required: true });
  const result = h("div", "stack", empty("Give a headline, a move or both. It starts from the turn shown above."));
  const run = async () => {
    const action = { actor: actor.value, type: type.value, target: target.value || null, summary: words(type.value) };
    const study = await api(`${path}/what-if`, {
      turn: turn(),
      signals: headline.value ? [{ source: "operator", headline: headline.value, severity: 0.7 }] : [],
      actions: actor.value ? { [actor.value]: action } : {},
      runs: runs.valueAsNumber,
      turns: turns.valueAsNumber,
    });
    fill(result, outcome(study));
  };
  const fields = [
    field("Actor", actor),
    field("Its move", type),
    field("Against", target),
    field("Runs", runs),
    field("Turns ahead", turns),
  ];
  const content = [
    field("Supposed headline", headline),
    h("div", { class: "grid fields", "--least": "6.2rem" }, fields),
  ];
  return card("What if", form("Run both futures", run, content), result);
}
