/** Labelled controls, and buttons that are busy while they work. A failure reaches the app's alert. */
import { fill, h } from "./dom.js";
import { dismiss, FieldError, failed } from "./failures.js";
import { words } from "./text.js";

/** @typedef {import("./dom.js").Child} Child */

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
export function field(name, control) {
  control.setAttribute("aria-label", name);
  return h("label", "field", h("span", "", name), control);
}

/** @type {(name: string, control: HTMLElement) => HTMLElement} */
export const check = (name, control) => h("label", "check", control, name);

/** @type {(type: string, attributes?: import("./dom.js").Attributes) => HTMLInputElement} */
export const input = (type, attributes = {}) => h("input", { type, ...attributes });

/** @typedef {(string | string[])[]} Choices Each a value, or a value and its label. */

/**
 * Replaces a list's choices. What was chosen stays so, if it is still among them.
 * @type {(list: HTMLSelectElement, choices: Choices, chosen?: string | null) => HTMLSelectElement}
 */
export function offer(list, choices, chosen = list.value) {
  const options = choices.map((choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return h("option", { value, selected: value === chosen }, label);
  });
  return fill(list, options);
}

/** @type {(choices: Choices, chosen?: string | null, changed?: (value: string) => void) => HTMLSelectElement} */
export function select(choices, chosen, changed) {
  const list = offer(h("select"), choices, chosen ?? null);
  list.addEventListener("change", () => changed?.(list.value));
  return list;
}

/**
 * The button is not disabled meanwhile, since that would drop the keyboard's focus.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 */
async function busy(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  dismiss();
  try {
    await work();
  } catch (error) {
    failed(error);
  } finally {
    control.ariaBusy = null;
  }
}

/** @type {(text: string, work: () => unknown, kind?: string) => HTMLButtonElement} */
export function button(text, work, kind = "") {
  const control = h("button", { type: "button", class: kind }, text);
  control.addEventListener("click", () => busy(control, work));
  return control;
}

/**
 * @param {string} action The submit button's text.
 * @param {() => unknown} work
 * @param {Child} content
 * @param {...Child} beside What stands next to the button.
 */
export function form(action, work, content, ...beside) {
  const submit = h("button", { type: "submit", class: "primary" }, action);
  const whole = h("form", "stack", content, h("div", "row", submit, ...beside));
  whole.addEventListener("submit", (event) => {
    event.preventDefault();
    busy(submit, async () => {
      mark(whole, []);
      try {
        await work();
      } catch (error) {
        if (error instanceof FieldError) mark(whole, error.fields);
        throw error;
      }
    });
  });
  whole.addEventListener("invalid", (event) => unfold(/** @type {Element} */ (event.target)), true);
  return whole;
}

/** @type {(control: Element) => void} */
const unfold = (control) => control.closest("details")?.setAttribute("open", "");

/** @type {(whole: HTMLFormElement, fields: string[]) => void} */
function mark(whole, fields) {
  const wanted = fields.map(words);
  for (const control of [.../** @type {NodeListOf<HTMLInputElement>} */ (whole.querySelectorAll("[aria-label]"))]) {
    const isWrong = wanted.includes(words(control.name ?? "")) || wanted.includes(control.ariaLabel ?? "");
    control.ariaInvalid = isWrong ? "true" : null;
    if (!isWrong) continue;
    unfold(control);
    control.focus();
  }
}

/**
 * What a control holds, read as JSON. Blank is undefined.
 * @param {HTMLInputElement | HTMLTextAreaElement} control One that `field` has labelled.
 */
export function jsonOf(control, example = '["a", "b"] or {"a": 1}') {
  try {
    return control.value.trim() ? JSON.parse(control.value) : undefined;
  } catch {
    const name = control.ariaLabel ?? "";
    throw new FieldError(`${name}: write this as JSON, such as ${example}.`, control.name || name);
  }
}
