/** Runs the operator's checks on one episode. */
import { failed } from "../kit/failures.js";
import { api, badge, card, field, fill, form, h, number, select, table, words } from "../kit.js";

/** @param {any} answer */
function verdict({ value, better, error }) {
  if (error) return badge("No answer", "warn");
  if (typeof value !== "boolean") return value === null ? "Does not apply" : number(value);
  return value === (better === "higher") ? badge("Passed", "good") : badge("Failed", "bad");
}

/**
 * A form that runs one of the named sets of checks. The set that was `ordered` before the game runs at once.
 * @type {(path: string, names: string[], seat: () => string, ordered?: string | null) => HTMLElement | false}
 */
export function checksCard(path, names, seat, ordered) {
  const [checks, found] = [select(names, ordered), h("div", { role: "status" })];
  const run = async () => {
    fill(found);
    const judged = seat();
    const { answers } = await api(`${path}/checks`, { checks: checks.value, seat: judged });
    const rows = answers.map((/** @type {any} */ one) => [
      words(one.name),
      verdict(one),
      [one.error || one.reason, ...one.quotes.map((/** @type {any[]} */ [, text]) => `“${text}”`)].join(" "),
    ]);
    fill(found, table("Answers", ["Check", words(judged), "Why"], rows));
  };
  if (ordered && names.includes(ordered)) run().catch(failed);
  return names.length > 0 && card("Run checks", form("Check this episode", run, field("Checks", checks)), found);
}
