/** A person answers a check's question about a random sample, blind to arm, outcome and judge. */
import { dismiss, failed } from "../kit/failures.js";
import { search } from "../kit/routes.js";
import { api, badge, bubble, button, card, field, fill, go, h, heading, link, meter, select } from "../kit.js";

const SIZES = ["20", "50", "100", "200", "500"];
const ABOUT = "The arm, the outcome and the judge's answer are hidden. Stopping early is fine.";

/** @param {any} item */
const transcript = ({ messages }) =>
  h(
    "section",
    { class: "card chat whole", "aria-label": "Transcript" },
    messages.map((/** @type {any} */ { turn, speaker, text, own }) =>
      bubble(`${turn}. ${speaker}${own ? " (being judged)" : ""}`, text, own ? "mine" : ""),
    ),
  );

/** @param {import("../kit.js").Visit} visit */
export default async function label({ path: [id], query, signal }) {
  const path = `api/results/${encodeURIComponent(id)}`;
  const { questions } = await api(`${path}/contents`);
  const asked = { check: query.get("check") ?? questions[0], size: query.get("size") ?? "50" };
  /** @type {{items: any[]}} */
  const { items } = await api(`${path}/sample${search(asked)}`);
  const firstOpen = () => {
    const place = items.findIndex((item) => item.label === null);
    return place < 0 ? items.length : place;
  };
  const [question, shown] = [h("div", { class: "tight", role: "status" }), h("div")];
  let at = 0;
  let saving = false;

  /** No item can be skipped, or the labels would not be a random sample. */
  const moveTo = (/** @type {number} */ place) => {
    if (saving || signal.aborted) return;
    at = Math.max(0, Math.min(place, firstOpen()));
    const [item, done] = [items[at], items.filter((one) => one.label !== null).length];
    fill(
      question,
      meter(item ? `Item ${at + 1}` : "Done", done / items.length, `${done} of ${items.length} labelled`),
      h("h2", "", item ? item.question : "The whole sample is labelled."),
      item && item.label !== null && h("p", "", badge(`You said ${item.label ? "yes" : "no"}`, "accent")),
    );
    fill(shown, item ? transcript(item) : card("Next", h("p", "", "Read the report, or choose a larger sample.")));
    scrollTo(0, 0);
  };
  const answer = async (/** @type {boolean | null} */ given) => {
    const item = items[at];
    if (saving || !item) return;
    saving = true;
    await api(`${path}/labels`, { labels: { [item.id]: given } }).finally(() => {
      saving = false;
    });
    item.label = given;
    moveTo(given === null ? at : at + 1);
  };
  /** @type {[key: string, text: string, work: () => unknown][]} */
  const actions = [
    ["y", "Yes (Y)", () => answer(true)],
    ["n", "No (N)", () => answer(false)],
    ["u", "Undo answer (U)", () => answer(null)],
    ["arrowleft", "Previous (←)", () => moveTo(at - 1)],
    ["arrowright", "Next (→)", () => moveTo(at + 1)],
  ];
  const press = (/** @type {KeyboardEvent} */ event) => {
    const action = actions.find(([key]) => key === event.key.toLowerCase());
    const isOther = event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement;
    // A key that is held down would answer for transcripts that nobody read.
    if (!action || isOther || event.repeat) return;
    event.preventDefault();
    dismiss();
    Promise.resolve(action[2]()).catch(failed);
  };
  addEventListener("keydown", press, { signal });
  moveTo(firstOpen());

  const choice = (/** @type {"check" | "size"} */ name, /** @type {string[]} */ values) =>
    select([...new Set([...values, asked[name]])], asked[name], (value) =>
      go(`compare/${id}/label`, { ...asked, [name]: value }),
    );
  const buttons = actions.map(([, text, work]) => button(text, work));
  const choices = [field("Check", choice("check", questions)), field("Scenarios", choice("size", SIZES))];
  return [
    heading("Label a sample", ABOUT, h("a", { class: "button", href: link(`compare/${id}`) }, "Back to the report")),
    h("div", "row", choices),
    h("section", { class: "card stack pinned", "aria-label": "Question" }, question, h("div", "row", buttons)),
    shown,
  ];
}
