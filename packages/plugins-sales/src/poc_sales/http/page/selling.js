/** The visitor sells. */
import {
  adviser,
  api,
  card,
  details,
  field,
  fill,
  form,
  h,
  heading,
  input,
  link,
  logButton,
  notice,
  sendMove,
  stats,
} from "../../static/kit.js";
import { chat, money, traits } from "./chat.js";
import { described, ofEpisode } from "./choices.js";

/** @param {any} view */
const figures = (view) =>
  stats({
    "Price now": money(view, view.price),
    "List price": money(view, view.terms.list_price),
    "Your floor": money(view, view.terms.floor),
    "Messages left": view.max_turns - view.turn,
  });

/** @param {any} seen A reply of the view route. */
function background({ view, prompt }) {
  const facts = view.facts.map((/** @type {any} */ fact) => h("li", "", fact.text));
  return [
    h("p", "small muted", "A sale below your floor does not count."),
    traits(view.attributes),
    facts.length > 0 && details("Fact sheet: claim only this", h("ul", "", facts)),
    details("Business rules", h("pre", "", prompt.business_rules)),
  ];
}

/** @type {(id: string, query: URLSearchParams) => Promise<HTMLElement[]>} */
export default async function selling(id, query) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const talk = chat("Your chat");
  const [terms, brief, reply] = [h("div"), h("div", "stack"), h("div", { tabindex: -1 })];
  const text = input("text", { required: true, autocomplete: "off" });
  let [turn, shown] = [0, 0];
  const load = async () => {
    const [said, seen] = await Promise.all([
      api(`sales/api/conversations/${encodeURIComponent(id)}`),
      api(`${path}/view?seat=agent`),
    ]);
    said.lines.slice(shown).forEach(talk.say);
    [turn, shown] = [said.turn, said.lines.length];
    fill(terms, figures(seen.view));
    if (!brief.firstChild) fill(brief, terms, background(seen));
    if (said.ending) {
      const { title, text, tone } = said.ending;
      fill(reply, notice([h("b", "", `${title}. `), text], tone)).focus();
    }
    return turn;
  };
  let suggested = "";
  const advice = adviser("Suggest a line", async () => {
    const { said } = await api(`${path}/suggestion?seat=agent&policy=heuristic`);
    const use = () => {
      text.value = suggested = said;
      text.focus();
    };
    return { text: said, replaces: !["", suggested].includes(text.value.trim()), use };
  });
  const send = () => {
    const move = text.value;
    const show = async () => {
      talk.toEnd();
      await load();
      advice.clear();
      // What was typed while the message was on its way stays.
      if (text.value.startsWith(move)) text.value = text.value.slice(move.length);
    };
    return sendMove(`${path}/step`, { move }, { turn, show, catchUp: load });
  };
  fill(reply, form("Send", send, [field("Your message", text), advice.offer], advice.button));
  const [episode] = await Promise.all([api(path), load()]);
  const choices = ofEpisode(episode);
  const engines = Object.fromEntries([...query].filter(([name]) => name !== "episode"));
  const back = h("a", { class: "button", href: link("sales", { ...engines, ...choices }) }, "New match");
  const about = `Close the sale, and give away as little as you can. ${described(choices, episode.seed, episode.options.customer)}.`;
  return [
    heading("You are the agent", about, logButton(id), back),
    h("div", "aside", card("Conversation", talk.element, reply), card("Your brief", brief)),
  ];
}
