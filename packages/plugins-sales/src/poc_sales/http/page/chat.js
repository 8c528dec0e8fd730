/** A conversation, how each message was read, and the terms and customer that it is about. */
import { badge, bubble, h, words } from "../../static/kit.js";

const MOST_TRAITS = 12;
/** Within this many pixels of the end, the visitor is not reading back. */
const NEAR_END = 24;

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

/** @param {Record<string, unknown>} attributes */
export function traits(attributes) {
  const shown = Object.entries(attributes).filter(([, value]) => value != null && typeof value !== "object");
  return h(
    "div",
    "row",
    shown.slice(0, MOST_TRAITS).map(([name, value]) => badge(`${words(name)}: ${value}`)),
  );
}

/** @typedef {{text: string, tone: import("../../static/kit/parts.js").Tone}} Remark */

/** @type {(title: string, remarks: Remark[], kind: string) => HTMLElement} */
const remarked = (title, remarks, kind) =>
  h(
    "p",
    `row remarks ${kind}`,
    title,
    remarks.map(({ text, tone }) => badge(text, tone)),
  );

/**
 * A chat that follows its newest line, unless the visitor has scrolled back. The `own` seat is on the right.
 * @param {string} name
 */
export function chat(name, own = "agent") {
  const element = h("div", { class: "chat", role: "log", tabindex: 0, "aria-label": name });
  let [follows, last] = [true, 0];
  const follow = () => follows && element.scrollTo(0, element.scrollHeight);
  // New lines move the end away too, so only a scroll upwards counts as reading back.
  element.addEventListener("scroll", () => {
    const { scrollHeight, scrollTop, clientHeight } = element;
    follows = scrollHeight - scrollTop - clientHeight < NEAR_END || (follows && scrollTop >= last);
    last = scrollTop;
  });
  new ResizeObserver(follow).observe(element);
  const add = (/** @type {HTMLElement} */ line) => {
    element.append(line);
    requestAnimationFrame(follow);
  };
  /** @param {{role: string, text: string, seed?: boolean, read?: Remark[], reaction?: Remark[]}} line */
  const say = ({ role, text, seed, read = [], reaction = [] }) => {
    const kind = role === own ? "mine" : "";
    add(bubble(`${words(role)}${seed ? ", recorded" : ""}`, text, `${kind} ${seed ? "past" : ""}`));
    if (reaction.length) add(remarked("Reaction", reaction, kind));
    if (read.length) add(remarked("Read as", read, kind));
  };
  const toEnd = () => {
    follows = true;
  };
  return { element, add, say, toEnd };
}
