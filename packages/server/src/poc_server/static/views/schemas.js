/** Controls made from a simulator's own declarations. */
import { check, field, h, input, jsonOf, select, words } from "../kit.js";

/**
 * The control for one property, and how to read it. A blank one reads as undefined, which JSON leaves out.
 * @param {any} schema
 * @param {boolean} required
 * @returns {[HTMLElement, () => unknown]}
 */
function control(schema, required) {
  const listed = schema.enum ?? schema.choices;
  if (listed) {
    const choices = listed.map((/** @type {unknown} */ value) => [JSON.stringify(value), String(value)]);
    const usual = required || schema.default != null ? [] : [["", "Default"]];
    const list = select([...usual, ...choices], JSON.stringify(schema.default));
    return [list, () => (list.value ? JSON.parse(list.value) : undefined)];
  }
  if (schema.type === "boolean") {
    const box = input("checkbox", { checked: schema.default });
    return [box, () => (required || box.checked !== Boolean(schema.default) ? box.checked : undefined)];
  }
  const placeholder = typeof schema.default === "object" ? "" : schema.default;
  if (schema.type === "integer" || schema.type === "number") {
    const step = schema.type === "number" ? "any" : 1;
    const box = input("number", { required, placeholder, step, min: schema.minimum, max: schema.maximum });
    return [box, () => (box.value ? box.valueAsNumber : undefined)];
  }
  const box = input("text", { required, placeholder: schema.type === "string" ? placeholder : "JSON" });
  return [box, () => (schema.type === "string" ? box.value || undefined : jsonOf(box))];
}

/** @param {any} schema The JSON Schema of an object. */
export function schemaFields(schema) {
  const resolved = (/** @type {any} */ part) => ({ ...schema.$defs?.[part.$ref?.split("/").at(-1)], ...part });
  const fields = Object.entries(schema.properties ?? {}).map(([name, given]) => {
    const property = { ...resolved(given.anyOf?.[0] ?? {}), ...resolved(given) };
    const [element, read] = control(property, schema.required?.includes(name));
    element.title = property.description ?? "";
    return { name, read, shown: (property.type === "boolean" ? check : field)(words(name), element) };
  });
  return {
    element: h(
      "div",
      "grid fields",
      fields.map((one) => one.shown),
    ),
    read: () => Object.fromEntries(fields.map(({ name, read }) => [name, read()])),
  };
}

/**
 * The engines and policies that can take a seat, as choices for a list.
 * @param {any} simulator
 * @param {string} seat
 * @returns {string[][]}
 */
export const playersFor = (simulator, seat) =>
  simulator.players
    .filter((/** @type {any} */ one) => !one.seats.length || one.seats.includes(seat))
    .map((/** @type {any} */ one) => [one.id, one.privileged ? `${one.id} (sees the truth)` : one.id]);

/** @type {(simulator: any) => string[]} */
export const openSeats = (simulator) =>
  simulator.seats.filter((/** @type {string} */ seat) => !simulator.house_seats.includes(seat));
