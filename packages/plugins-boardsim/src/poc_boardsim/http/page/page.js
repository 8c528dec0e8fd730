/** BoardSim: the visitor is the CEO. */
import {
  api,
  button,
  card,
  field,
  fill,
  form,
  go,
  h,
  heading,
  input,
  link,
  logButton,
  select,
  words,
} from "../../static/kit.js";
import { company, ending, lastVote, members, trustChart } from "./boardroom.js";

/** @type {(seed: string, reader: string) => Promise<string>} */
async function begin(seed, reader) {
  const game = await api("boardsim/reset", { seed: seed ? Number(seed) : null, reader: reader || null });
  return game.info.episode_id;
}

async function lobby() {
  const { simulators } = await api("api/simulators");
  /** @type {{ id: string }[]} */
  const readers = simulators.find((/** @type {any} */ one) => one.id === "boardsim").readers ?? [];
  const seed = input("number", { min: 0, placeholder: "Any" });
  const reader = select([["", "Default"], ...readers.map(({ id }) => id)]);
  const start = async () => go("boardsim", { game: await begin(seed.value, reader.value) });
  const rules = [
    "Each round brings an event and three options. You propose one, the board votes, and the winner is carried out.",
    "A pitch can turn votes. Claim up to three things that your option is really good for. False claims cost trust.",
    "Raise the company's worth over ten rounds, and do not run out of cash.",
  ];
  return card(
    "New game",
    rules.map((text) => h("p", "muted", text)),
    form("Take the chair", start, h("div", "row", field("Seed", seed), field("Pitch reader", reader))),
  );
}

/** @type {(id: string, seen: any, decide: (action: object) => Promise<void>) => HTMLElement} */
function agenda(id, seen, decide) {
  const pitch = h("textarea", {
    rows: 2,
    placeholder: "Optional. What is your option good for, and who cares about that?",
  });
  /** @type {HTMLInputElement[]} */
  const radios = seen.options.map((/** @type {string} */ value) =>
    input("radio", { name: "decision", value, required: true }),
  );
  const options = seen.option_details.map((/** @type {any} */ { option, forecast }, /** @type {number} */ index) =>
    h(
      "label",
      "card choice tight",
      h("b", "row", radios[index], words(option.id)),
      h("span", "small", option.text),
      h("span", "muted small", forecast),
    ),
  );
  const propose = () => decide({ decision: radios.find((one) => one.checked)?.value, coalition_pitch: pitch.value });
  const advise = async () => {
    const { move } = await api(`api/episodes/${id}/suggestion?seat=ceo&policy=heuristic`);
    for (const radio of radios) radio.checked = radio.value === move.decision;
    pitch.value = move.coalition_pitch.replaceAll("_", " ");
  };
  const [title, ...text] = seen.event.split(" — ");
  const choices = h("div", { class: "grid narrow", role: "radiogroup", "aria-label": "Options" }, options);
  return card(
    `Round ${seen.round} of 10: ${title}`,
    h("p", "", text.join(" — ")),
    form("Put it to the vote", propose, [choices, field("Your pitch", pitch)], button("Ask an adviser", advise)),
  );
}

/** @param {string} id */
async function game(id) {
  const page = h("div", { class: "stack", tabindex: -1 });
  /** @param {any} game */
  const show = ({ observation, done }) => {
    const { state } = observation;
    const decide = async (/** @type {object} */ action) => {
      show(await api("boardsim/step", { action, episode_id: id }));
      page.focus({ preventScroll: true });
    };
    const table = done ? [ending(state)] : [agenda(id, observation, decide), members(observation)];
    fill(
      page,
      company(state),
      h("div", "aside", h("div", "stack", table), h("div", "stack", lastVote(state), trustChart(state))),
    );
  };
  show(await api(`boardsim/state?${new URLSearchParams({ episode_id: id })}`));
  return page;
}

/** @param {import("../../static/kit.js").Visit} visit */
export default async function boardsim({ query }) {
  const id = query.get("game");
  const actions = id && [logButton(id), h("a", { class: "button", href: link("boardsim") }, "New game")];
  return [
    heading("BoardSim", "Steer a startup through ten votes of its board.", actions),
    id ? await game(id) : await lobby(),
  ];
}
