/** BoardSim: the visitor is the CEO, or watches the player who is. */
import {
  adviser,
  api,
  button,
  card,
  field,
  fill,
  form,
  h,
  heading,
  input,
  link,
  logButton,
  notice,
  number,
  phrase,
  sendMove,
  words,
} from "../../static/kit.js";
import { company, ending, members, trustChart, withSums } from "./boardroom.js";
import lobby from "./lobby.js";
import { lastVote } from "./vote.js";

/** @param {any} episode */
export const queryFor = (episode) => ({ game: episode.id });

/** @type {(room: any, ...content: import("../../static/kit/dom.js").Child[]) => HTMLElement} */
function roundCard({ observation: seen, rounds }, ...content) {
  const [title, ...text] = withSums(seen.event).split(" — ");
  return card(`Round ${seen.round} of ${rounds}: ${title}`, h("p", "", text.join(" — ")), ...content);
}

/** @type {(room: any, radios?: HTMLInputElement[]) => HTMLElement[]} */
const optionCards = ({ observation }, radios) =>
  observation.option_details.map((/** @type {any} */ { option, forecast }, /** @type {number} */ index) =>
    h(
      radios ? "label" : "div",
      `card tight ${radios ? "choice" : ""}`,
      h("b", "row", h("span", "", radios?.[index], " ", words(option.id))),
      h("span", "small", withSums(option.text)),
      h("span", "muted small", withSums(forecast)),
    ),
  );

/** @type {(path: string, room: any, pitch: HTMLTextAreaElement, step: (body: object) => unknown) => HTMLElement} */
function proposalForm(path, room, pitch, step) {
  /** @type {HTMLInputElement[]} */
  const radios = room.observation.options.map((/** @type {string} */ value) =>
    input("radio", { name: "decision", value, required: true }),
  );
  const chosen = () => radios.find((one) => one.checked)?.value;
  const advice = adviser("Ask an adviser", async () => {
    const { move } = await api(`${path}/suggestion?seat=ceo&policy=heuristic`);
    const said = phrase(move.coalition_pitch);
    const replaces = ![undefined, move.decision].includes(chosen()) || !["", said].includes(pitch.value.trim());
    const use = () => {
      for (const radio of radios) radio.checked = radio.value === move.decision;
      pitch.value = said;
      pitch.focus();
    };
    return { text: said || `I propose ${phrase(move.decision)}.`, replaces, use };
  });
  const propose = () => step({ move: { decision: chosen(), coalition_pitch: pitch.value } });
  const choices = h(
    "div",
    { class: "grid narrow", role: "radiogroup", "aria-label": "Options" },
    optionCards(room, radios),
  );
  const rule = h("p", "muted small", `Your vote weighs ${number(room.ceo_weight)}, and your option wins a tie.`);
  return form("Put it to the vote", propose, [choices, field("Your pitch", pitch), advice.offer], advice.button, rule);
}

/**
 * Brings the start of an element into view, if it is not well inside it, and moves the focus there.
 * @param {HTMLElement} element
 */
function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
  element.focus({ preventScroll: true });
}

/** @param {string} id */
async function game(id) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const player = (await api(path)).players.ceo;
  const [page, about] = [h("div", "stack"), h("span")];
  // It outlives each drawing, so that a tab that was behind keeps its draft.
  const pitch = h("textarea", { rows: 2, placeholder: "Optional. What is your option good for, and who cares?" });
  const load = async () => {
    const room = await api(`boardsim/boardroom?${new URLSearchParams({ episode_id: id })}`);
    const { state } = room.observation;
    const played = async () => {
      await load();
      pitch.value = "";
    };
    const step = (/** @type {object} */ body) =>
      sendMove(`${path}/step`, body, { turn: room.turn, show: played, catchUp: load });
    const watching = () => [
      h("div", "grid narrow", optionCards(room)),
      h(
        "div",
        "row",
        button("Let it play this round", () => step({ turns: 1 }), "primary"),
      ),
    ];
    const now = room.done
      ? [ending(room)]
      : [roundCard(room, player ? watching() : proposalForm(path, room, pitch, step)), members(room)];
    const vote = lastVote(room);
    fill(about, `Seed ${room.seed}. Pitches are read by “${room.reader}”.`);
    fill(page, company(state), h("div", "aside side-first", vote, h("div", "stack", now, trustChart(state))));
    if (page.isConnected) reveal(vote);
    return room.turn;
  };
  await load();
  const again = h("a", { class: "button", href: link("boardsim") }, "New game");
  const whose = `The CEO is ${player}, so “you” on this page means that player. To take its seat, fork the game in its log.`;
  return [heading("BoardSim", about, logButton(id), again), player && notice(whose, "accent"), page];
}

/** @param {import("../../static/kit.js").Visit} visit */
export default async function boardsim({ query }) {
  const id = query.get("game");
  return id ? game(id) : [heading("BoardSim", "Steer a startup through ten votes of its board."), await lobby()];
}
