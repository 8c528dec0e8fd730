/** A conversation that follows its newest line, and the terms it is about. */
import { bubble, h, number } from "../../static/kit.js";

/** @type {(terms: any, amount: number | null) => string} */
export const money = (terms, amount) => (amount == null ? "–" : `${terms.currency}${number(amount)}`);

/** @param {string} name */
export function chat(name) {
  const element = h("div", { class: "chat", role: "log", tabindex: 0, "aria-label": name });
  const add = (/** @type {HTMLElement} */ line) => {
    element.append(line);
    requestAnimationFrame(() => element.scrollTo(0, element.scrollHeight));
  };
  /** @param {{role: string, text: string, seed?: boolean}} line */
  const say = ({ role, text, seed }) =>
    add(bubble(seed ? `${role}, recorded` : role, text, `${role === "agent" ? "mine" : ""} ${seed ? "past" : ""}`));
  return { element, add, say };
}
