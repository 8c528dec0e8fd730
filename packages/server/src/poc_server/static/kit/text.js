/** How numbers, ids and times are written. */

/** @typedef {(value: number, digits?: number) => string} Format */

const MOST_DIGITS = 6;
const names = new Map(["api", "csv", "id", "json", "llm", "url"].map((word) => [word, word.toUpperCase()]));

/** @param {number | null | undefined} value */
export const number = (value, digits = 2) =>
  value == null ? "–" : value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "negative" });

/** @param {number | null | undefined} value */
export const signed = (value, digits = 2) =>
  value == null ? "–" : value.toLocaleString("en", { maximumFractionDigits: digits, signDisplay: "exceptZero" });

/** @param {number | null | undefined} share */
export const percent = (share, digits = 0) => (share == null ? "–" : `${number(100 * share, digits)}%`);

/**
 * "$768.40", "$360" or "-$5". With `short`, "$1.25M".
 * @param {number | null | undefined} amount
 * @param {{currency?: string, short?: boolean, sign?: boolean}} more `sign` writes a plus too.
 */
export function money(amount, { currency = "$", short = false, sign = false } = {}) {
  if (amount == null) return "–";
  /** @type {Intl.NumberFormatOptions} */
  const digits =
    short && Math.abs(amount) >= 1000
      ? { notation: "compact", maximumSignificantDigits: 3 }
      : { minimumFractionDigits: 2, maximumFractionDigits: 2, trailingZeroDisplay: "stripIfInteger" };
  const text = amount.toLocaleString("en", { ...digits, signDisplay: sign ? "exceptZero" : "negative" });
  return text.replace(/\d/, (first) => currency + first).replace(/K$/, "k");
}

/**
 * Figures that stand side by side, with as many digits as it takes to tell unequal ones apart.
 * @param {number[]} values
 * @param {Format} format
 * @returns {string[]}
 */
export function apart(values, format = number, digits = 0) {
  const written = (/** @type {number} */ places) => values.map((value) => format(value, places));
  const isClear = new Set(written(digits)).size >= new Set(written(MOST_DIGITS)).size;
  return isClear || digits >= MOST_DIGITS ? written(digits) : apart(values, format, digits + 1);
}

/** @param {Record<string, string>} given How `words` is to write these words, or whole ids. */
export function learnNames(given) {
  for (const [id, name] of Object.entries(given)) names.set(id, name);
}

/**
 * An id inside a sentence: `us_resupply` as "US resupply", and `return.us` as "return: US".
 * @type {(id: string) => string}
 */
export const phrase = (id) =>
  names.get(id) ??
  id
    .replace(/(?<=[a-z])[.:](?=[a-z])/g, ": ")
    .replace(/[\p{L}\d]+/gu, (word) => names.get(word) ?? word)
    .replaceAll("_", " ");

/**
 * An id as a name: `cut_prices` as "Cut prices".
 * @param {string} id
 */
export const words = (id) => phrase(id).replace(/^./, (first) => first.toUpperCase());

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds Since 1970. */
export const moment = (seconds) =>
  new Date(1000 * seconds).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
