/** The visitor sells. */
import {
  api,
  badge,
  button,
  card,
  details,
  field,
  fill,
  form,
  h,
  heading,
  input,
  logButton,
  notice,
  percent,
  stats,
  words,
} from "../../static/kit.js";
import { chat, money } from "./chat.js";

/** @type {(id: string, back: HTMLElement) => Promise<HTMLElement[]>} */
export default async function selling(id, back) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const talk = chat("Your chat");
  const [brief, reply] = [h("div", "stack"), h("div")];
  const text = input("text", { required: true, autocomplete: "off" });
  let shown = 0;
  /** @param {any} episode */
  const show = async (episode) => {
    const { view, prompt } = await api(`${path}/view?seat=agent`);
    view.dialog.slice(shown).forEach(talk.say);
    shown = view.dialog.length;
    const traits = Object.entries(view.attributes).slice(0, 10);
    fill(
      brief,
      stats({
        "Price now": money(view, view.price),
        "Your floor": money(view, view.terms.floor),
        "Messages left": view.max_turns - view.turn,
      }),
      h(
        "div",
        "row",
        traits.map(([name, value]) => badge(`${words(name)}: ${value}`)),
      ),
      view.facts.length > 0 &&
        details(
          "Fact sheet: claim only this",
          h(
            "ul",
            "",
            view.facts.map((/** @type {any} */ fact) => h("li", "", fact.text)),
          ),
        ),
      details("Business rules", h("pre", "", prompt.business_rules)),
    );
    const outcome = episode.outcomes.agent;
    if (!outcome) return;
    const won = `Won, with ${percent(episode.returns.agent)} of the margin kept.`;
    fill(reply, outcome.won ? notice(won, "good") : notice(`No deal: ${words(outcome.reason).toLowerCase()}.`, "bad"));
  };
  const send = async () => {
    const { episode } = await api(`${path}/step`, { move: text.value });
    text.value = "";
    await show(episode);
  };
  const suggest = async () => {
    text.value = (await api(`${path}/suggestion?seat=agent&policy=heuristic`)).said;
    text.focus();
  };
  fill(reply, form("Send", send, field("Your message", text), button("Suggest a line", suggest)));
  await show(await api(path));
  const log = logButton(id);
  return [
    heading("You are the agent", "Close the sale, and give away as little as you can.", log, back),
    h("div", "aside", card("Conversation", talk.element, reply), card("Your brief", brief)),
  ];
}
