/** What a plugin's page may import, as `../../static/kit.js`. See docs/server-plugins.md. */
export { adviser } from "./kit/adviser.js";
export { api, follow, poll, url } from "./kit/api.js";
export { drawn, histogram, intervals, lines } from "./kit/charts.js";
export { fill, h, svg } from "./kit/dom.js";
export { FieldError, plain } from "./kit/failures.js";
export { button, check, field, form, input, jsonOf, offer, select } from "./kit/forms.js";
export { sendMove } from "./kit/moves.js";
export { badge, bubble, card, details, empty, heading, logButton, meter, notice, stats, table } from "./kit/parts.js";
export { go, link, playLink, remember } from "./kit/routes.js";
export { apart, counted, moment, money, number, percent, phrase, signed, words } from "./kit/text.js";

/**
 * What a page's default export receives. It returns the page's content.
 * @typedef {object} Visit
 * @property {string[]} path The hash route's parts after the page's own.
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal Fires when the visitor leaves.
 */
