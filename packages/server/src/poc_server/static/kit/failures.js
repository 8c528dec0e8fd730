/** Errors, worded for someone who has a form in front of them. */
import { words } from "./text.js";

const FLAG = /(?<=^|[\s`(])--([a-z][a-z-]+)/g;
const forTerminal = (/** @type {string} */ text) => text.search(FLAG) >= 0 || /(`|[Rr]un |: )poc [a-z]/.test(text);

/** Something wrong with what was entered. A form marks the control with that `name` or label. */
export class FieldError extends Error {
  /**
   * @param {string} message
   * @param {string[]} fields
   */
  constructor(message, ...fields) {
    super(message);
    this.fields = fields;
  }
}

/**
 * A message of the server without its advice for the command line.
 * @param {string} message
 */
export function plain(message) {
  const [first, ...rest] = message.split(/(?<=\.) (?=[A-Z`-])/);
  const clauses = first.split(/(?=[:;,] )/);
  const advice = clauses.findIndex(forTerminal);
  const start = clauses.findLastIndex((clause, index) => index <= advice && /^[:;]/.test(clause));
  const cause =
    start > 0 ? `${clauses.slice(0, start).join("")}.` : first.replace(FLAG, (_, flag) => `“${named(flag)}”`);
  return [cause, ...rest.filter((sentence) => !forTerminal(sentence))].join(" ");
}

const named = (/** @type {string} */ flag) => words(flag.replaceAll("-", "_"));

/** @param {string | {loc: (string | number)[], msg: string}[]} detail What a refusal of the server says. */
export function refusal(detail) {
  if (typeof detail === "string") {
    return new FieldError(plain(detail), ...[...detail.matchAll(FLAG)].map(([, flag]) => named(flag)));
  }
  const fields = detail.map(({ loc }) => String(loc.findLast((part) => typeof part === "string")));
  const said = detail.map(
    ({ msg }, index) => `${words(fields[index])}: ${plain(msg.replace(/^Value error, |\.$/g, ""))}`,
  );
  return new FieldError(`${said.join(". ")}.`, ...fields);
}

export const dismiss = () => document.querySelector("#alerts")?.replaceChildren();

/**
 * Has the app show what went wrong.
 * @param {unknown} error
 */
export function failed(error) {
  dispatchEvent(new CustomEvent("failed", { detail: error }));
}
