/** A conversation that follows its newest line, and the terms it is about. */
import { bubble, h } from "../../static/kit.js";

/**
 * A sum as the chat's own messages write it: $3,150, $49.50, 1,200 CHF, or 2.610 € in German.
 * @param {{currency: string, language?: string}} terms
 * @param {number | null} amount
 */
export function money({ currency, language = "en" }, amount) {
  if (amount == null) return "–";
  const cents = amount.toFixed(2).endsWith(".00") ? 0 : 2;
  const digits = { minimumFractionDigits: cents, maximumFractionDigits: cents };
  if (language === "en" || !/^[a-z]{2,3}$/.test(language) || !Intl.NumberFormat.supportedLocalesOf(language).length) {
    const sum = amount.toLocaleString("en", digits);
    return /^.$|\p{Sc}$/u.test(currency) ? `${currency}${sum}` : `${sum} ${currency}`.trim();
  }
  // A code names its country, as in de-CH for CHF. Any other currency takes the place of the euro's sign.
  const isCode = /^[A-Z]{3}$/.test(currency);
  const locale = `${language}${isCode ? `-${currency.slice(0, 2)}` : ""}-u-nu-latn`;
  /** @type {any} */
  const style = { ...digits, style: "currency", currency: isCode ? currency : "EUR", useGrouping: "always" };
  return new Intl.NumberFormat(locale, style)
    .formatToParts(amount)
    .map(({ type, value }) => (type === "currency" && !isCode ? currency : value))
    .join("");
}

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
