export const dismiss = () => document.querySelector("#alerts")?.replaceChildren();

/**
 * Has the app show what went wrong.
 * @param {unknown} error
 */
export function failed(error) {
  dispatchEvent(new CustomEvent("failed", { detail: error }));
}
