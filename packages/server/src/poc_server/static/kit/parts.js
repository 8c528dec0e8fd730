/** The pieces that every page is made of. */
import { h } from "./dom.js";
import { link } from "./routes.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {"" | "good" | "warn" | "bad" | "accent"} Tone */

/** @type {(title: string, about: Child, ...actions: Child[]) => HTMLElement} */
export const heading = (title, about, ...actions) =>
  h("div", "row spread", h("div", "", h("h1", "", title), h("p", "muted", about)), h("div", "row", ...actions));

/** @type {(title: string, ...content: Child[]) => HTMLElement} */
export const card = (title, ...content) =>
  h("section", { class: "card stack", "aria-label": title }, h("h2", "", title), ...content);

/** @type {(text: Child, tone?: Tone) => HTMLElement} */
export const badge = (text, tone = "") => h("span", `badge ${tone}`, text);

/** @type {(text: Child, tone?: Tone) => HTMLElement} */
export const notice = (text, tone = "warn") => h("p", `notice ${tone}`, text);

/** @type {(text: Child) => HTMLElement} */
export const empty = (text) => h("p", "empty", text);

/** @type {(episode: string) => HTMLElement} */
export const logButton = (episode) => h("a", { class: "button", href: link(`logs/${episode}`) }, "Open the log");

/** @type {(summary: string, ...content: Child[]) => HTMLDetailsElement} */
export const details = (summary, ...content) =>
  h("details", "", h("summary", "", summary), h("div", "tight", ...content));

/** @type {(who: string, text: string, kind?: string) => HTMLElement} */
export const bubble = (who, text, kind = "") => h("p", `bubble ${kind}`, h("small", "", who), text);

/** @param {Record<string, Child>} figures */
export const stats = (figures) =>
  h(
    "dl",
    "grid stats",
    Object.entries(figures).map(([name, value]) => h("div", "well", h("dt", "", name), h("dd", "", value))),
  );

/**
 * A bar filled to `share`, with a tick at `mark`. The figures are in `text`.
 * @param {string} name
 * @param {number} share
 * @param {string} text
 * @param {{tone?: Tone, mark?: number}} more
 */
export function meter(name, share, text, { tone = "", mark } = {}) {
  const at = (/** @type {number} */ value) => ({ "--at": `${100 * Math.min(1, Math.max(0, value))}%` });
  const track = h("span", `track ${tone}`, h("i", at(share)), mark != null && h("b", at(mark)));
  return h("div", "meter", h("span", "muted", name), h("span", "", text), track);
}

/**
 * @param {string} name
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(name, columns, rows, ifEmpty = "Nothing yet.") {
  if (!rows.length) return empty(ifEmpty);
  const head = h(
    "tr",
    "",
    columns.map((column) => h("th", { scope: "col" }, column)),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      "",
      row.map((cell, index) => h("td", { "data-label": columns[index] }, cell)),
    ),
  );
  const whole = h("table", columns.length > 2 ? "wide" : "", h("thead", "", head), h("tbody", "", body));
  return h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": name }, whole);
}
