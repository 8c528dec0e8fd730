/** Controls made from a simulator's own declarations. */
import { check, details, field, h, input, jsonOf, offer, plain, select, words } from "../kit.js";

/** @typedef {{name: string, isListed: boolean, shown: HTMLElement, read: () => unknown}} Field */

/** A value as a choice of a list. A model's name is kept as it is. */
const choice = (/** @type {unknown} */ value) => {
  const text = String(value ?? "None");
  return [JSON.stringify(value), text.includes("/") ? text : words(text)];
};

/**
 * The control for one property, and how to read it. One that is left alone reads as undefined, which JSON leaves out.
 * @param {any} schema
 * @param {boolean} required
 * @returns {[HTMLElement, () => unknown]}
 */
function control(schema, required) {
  const listed = schema.enum ?? schema.choices;
  if (listed) {
    const usual = listed.includes(schema.default) ? JSON.stringify(schema.default) : "";
    const list = select([...(required || usual ? [] : [["", "Default"]]), ...listed.map(choice)], usual);
    return [list, () => (required || list.value !== usual ? JSON.parse(list.value) : undefined)];
  }
  if (schema.type === "boolean") {
    const box = input("checkbox", { checked: schema.default });
    return [box, () => (required || box.checked !== Boolean(schema.default) ? box.checked : undefined)];
  }
  // A pack may bring its own file, in place of the default.
  const placeholder =
    typeof schema.default === "object" || schema.format === "name-or-path" ? "Default" : schema.default;
  if (schema.type === "integer" || schema.type === "number") {
    const step = schema.type === "number" ? "any" : 1;
    const box = input("number", { required, placeholder, step, min: schema.minimum, max: schema.maximum });
    return [box, () => (box.value ? box.valueAsNumber : undefined)];
  }
  const box = input("text", { required, placeholder: schema.type === "string" ? placeholder : "JSON" });
  return [box, () => (schema.type === "string" ? box.value || undefined : jsonOf(box))];
}

/** @type {(schema: any) => Field[]} */
function fieldsOf(schema) {
  const resolved = (/** @type {any} */ part) => ({ ...schema.$defs?.[part.$ref?.split("/").at(-1)], ...part });
  return Object.entries(schema.properties ?? {}).map(([name, given]) => {
    const property = { ...resolved(given.anyOf?.[0] ?? {}), ...resolved(given) };
    const [element, read] = control(property, schema.required?.includes(name));
    if (!property.choices) element.title = plain(property.description ?? "");
    const shown = (property.type === "boolean" ? check : field)(words(name), element);
    return { name, read, shown, isListed: "choices" in property };
  });
}

/** @type {(fields: Field[]) => HTMLElement} */
const laidOut = (fields) => h("div", "grid fields", ...fields.map((one) => one.shown));

/** @type {(fields: Field[]) => Record<string, unknown>} */
const values = (fields) => Object.fromEntries(fields.map(({ name, read }) => [name, read()]));

/**
 * A simulator's options. Those that the server has a list for, such as the reader, are `listed`. The rest are folded.
 * @param {any} simulator
 */
export function optionFields({ options_schema }) {
  const fields = fieldsOf(options_schema);
  const rest = fields.filter((one) => !one.isListed);
  return {
    listed: fields.filter((one) => one.isListed).map((one) => one.shown),
    folded: rest.length > 0 && details("Simulator options", laidOut(rest)),
    read: () => values(fields),
  };
}

/**
 * A move's fields. Where the legal moves differ, a field lists the values that fit those chosen before it.
 * @param {any} schema
 * @param {any[]} legal
 */
export function moveFields(schema, legal) {
  const found = (/** @type {any[]} */ moves, /** @type {string} */ name) => [
    ...new Map(moves.map((move) => choice(move[name] ?? null)).map((pair) => [pair[0], pair])).values(),
  ];
  /** @type {Map<string, HTMLSelectElement>} */
  const lists = new Map();
  const narrow = () => {
    let moves = legal;
    for (const [name, list] of lists) {
      offer(list, found(moves, name));
      moves = moves.filter((move) => JSON.stringify(move[name] ?? null) === list.value);
    }
  };
  const fields = fieldsOf(schema).map((one) => {
    const { name } = one;
    const given = legal.map((move) => move[name] ?? null).filter((value) => value !== null);
    // Legal moves leave free text at its default.
    const isFree = given.every((value) => value === "" || value === schema.properties[name].default);
    if (isFree || given.some((value) => typeof value === "object")) return one;
    const list = select([], null, narrow);
    lists.set(name, list);
    return { ...one, shown: field(words(name), list), read: () => JSON.parse(list.value) };
  });
  narrow();
  return { element: laidOut(fields), read: () => values(fields) };
}

/**
 * The engines and policies that can take all these seats, as choices for a list.
 * @type {(simulator: any, ...seats: string[]) => string[][]}
 */
export const playersFor = (simulator, ...seats) =>
  simulator.players
    .filter((/** @type {any} */ one) => !one.seats.length || seats.every((seat) => one.seats.includes(seat)))
    .map((/** @type {any} */ one) => [one.id, one.privileged ? `${one.id} (sees the truth)` : one.id]);

/** @type {(simulator: any) => string[]} */
export const openSeats = (simulator) =>
  simulator.seats.filter((/** @type {string} */ seat) => !simulator.house_seats.includes(seat));

/**
 * The seat to take, and who takes the others. Neither is shown if there is one seat.
 * @type {(simulator: any, label: string) => {seat: HTMLSelectElement, others: HTMLSelectElement, shown: HTMLElement[]}}
 */
export function seatFields(simulator, label) {
  const seats = openSeats(simulator);
  const able = () => playersFor(simulator, ...seats.filter((one) => one !== seat.value));
  const seat = select(
    seats.map((one) => [one, words(one)]),
    null,
    () => offer(others, able()),
  );
  const others = select(able(), "heuristic");
  return { seat, others, shown: seats.length > 1 ? [field(label, seat), field("The other seats", others)] : [] };
}
