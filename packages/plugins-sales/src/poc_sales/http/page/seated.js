/** The visitor plays one seat: the agent or, in a fork, the customer. */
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

/** What differs between the seats. */
const SEATS = {
  agent: {
    goal: "Close the sale, and give away as little as you can.",
    rule: "A sale below your floor does not count.",
    policy: "heuristic",
    prices: (/** @type {any} */ { terms }) => ({ "List price": terms.list_price, "Your floor": terms.floor }),
  },
  customer: {
    goal: "Hear the agent out, and buy or leave.",
    rule: "Your words are read for a yes or a no. To be sure, end a message with [accept] or [decline].",
    policy: "rules",
    prices: (/** @type {any} */ view) => ({ "List price": view.list_price, "Your limit": view.brief.limit }),
  },
};

/** @type {(view: any, prices: Record<string, number>) => HTMLElement} */
const figures = (view, prices) =>
  stats({
    "Price now": money(view, view.price),
    ...Object.fromEntries(Object.entries(prices).map(([name, price]) => [name, money(view, price)])),
    "Messages left": view.max_turns - view.turn,
  });

/** @param {any} seen A reply of the view route. */
function background({ seat, view, prompt }) {
  if (seat === "customer") return [traits(view.attributes)];
  const facts = view.facts.map((/** @type {any} */ fact) => h("li", "", fact.text));
  return [
    traits(view.attributes),
    facts.length > 0 && details("Fact sheet: claim only this", h("ul", "", facts)),
    details("Business rules", h("pre", "", prompt.business_rules)),
  ];
}

/** @type {(id: string, query: URLSearchParams) => Promise<HTMLElement[]>} */
export default async function seated(id, query) {
  const path = `api/episodes/${encodeURIComponent(id)}`;
  const episode = await api(path);
  const seat = episode.players.agent === null ? "agent" : "customer";
  const { goal, rule, policy, prices } = SEATS[seat];
  const talk = chat("Your chat", seat);
  const [terms, brief, reply] = [h("div"), h("div", "stack"), h("div", { tabindex: -1 })];
  const text = input("text", { required: true, autocomplete: "off" });
  let [turn, shown] = [0, 0];
  const load = async () => {
    const [said, seen] = await Promise.all([
      api(`sales/api/conversations/${encodeURIComponent(id)}`),
      api(`${path}/view?seat=${seat}`),
    ]);
    for (const line of said.lines.slice(shown)) {
      // How the agent's messages were read would tell the customer the floor.
      talk.say(seat === "customer" && line.role === "agent" ? { ...line, read: [] } : line);
    }
    [turn, shown] = [said.turn, said.lines.length];
    fill(terms, figures(seen.view, prices(seen.view)));
    if (!brief.firstChild) fill(brief, terms, h("p", "small muted", rule), background(seen));
    if (said.ending) {
      const { title, text, tone } = said.ending;
      const result = `${seat === "customer" ? "For the agent: " : ""}${title}. `;
      fill(reply, notice([h("b", "", result), text], tone)).focus();
    }
    return turn;
  };
  let suggested = "";
  const advice = adviser("Suggest a line", async () => {
    const { said } = await api(`${path}/suggestion?seat=${seat}&policy=${policy}`);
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
  await load();
  const choices = ofEpisode(episode);
  const engines = Object.fromEntries([...query].filter(([name]) => name !== "episode"));
  const back = h("a", { class: "button", href: link("sales", { ...engines, ...choices }) }, "New match");
  const { agent, customer } = episode.players;
  const opponent = agent ? ` The agent is ${agent}.` : "";
  const buyer = customer === "house" ? episode.options.customer : (customer ?? "you");
  const about = `${goal}${opponent} ${described(choices, episode.seed, buyer)}.`;
  return [
    heading(`You are the ${seat}`, about, logButton(id), back),
    h("div", "aside", card("Conversation", talk.element, reply), card("Your brief", brief)),
  ];
}
