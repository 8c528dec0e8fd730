/** A button that suggests a move, and never writes over what the visitor has entered. */
import { fill, h } from "./dom.js";
import { button } from "./forms.js";

/**
 * A suggestion that `replaces` nothing is used at once. Any other waits in `offer` until the visitor takes it.
 * @param {string} name The button's text.
 * @param {() => Promise<{text: string, replaces: boolean, use: () => void}>} ask
 */
export function adviser(name, ask) {
  const offer = h("div", { role: "status" });
  const clear = () => fill(offer);
  const control = button(name, async () => {
    const { text, replaces, use } = await ask();
    const take = () => {
      clear();
      use();
    };
    const keep = () => {
      clear();
      control.focus();
    };
    if (!replaces) return take();
    const choices = h("div", "row", button("Replace my draft", take), button("Keep mine", keep, "quiet"));
    fill(offer, h("div", "well tight", h("p", "", `Suggested: “${text}”`), choices));
  });
  return { button: control, offer, clear };
}
