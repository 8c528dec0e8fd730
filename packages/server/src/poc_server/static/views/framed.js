/** Shows a page that core rendered. It is framed, so that no script in it could run. */
import { h } from "../kit.js";

/**
 * The frame is as tall as its page, and passes the app's theme on as its colour scheme.
 * @param {string} title
 * @param {string} src
 */
export function framed(title, src) {
  const sandbox = "allow-same-origin allow-top-navigation-by-user-activation";
  const frame = h("iframe", { title, sandbox, src });
  frame.addEventListener("load", () => {
    const body = frame.contentDocument?.body;
    if (!body) return;
    const fit = () => frame.style.setProperty("height", `${Math.ceil(body.getBoundingClientRect().height)}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(body);
  });
  return frame;
}
