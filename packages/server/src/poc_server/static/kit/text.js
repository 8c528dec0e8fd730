/** How numbers, ids and times are written. */

/** @param {number | null | undefined} value */
export const number = (value, digits = 2) =>
  value == null ? "–" : value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "negative" });

/** @param {number} value */
export const signed = (value, digits = 2) =>
  value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "exceptZero" });

/** @param {number | null | undefined} share */
export const percent = (share, digits = 0) => (share == null ? "–" : `${number(100 * share, digits)}%`);

/**
 * `cut_prices` as "Cut prices".
 * @param {string} id
 */
export const words = (id) => id.charAt(0).toUpperCase() + id.slice(1).replaceAll("_", " ");

/** @param {number} seconds Since 1970. */
export const moment = (seconds) =>
  new Date(1000 * seconds).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
