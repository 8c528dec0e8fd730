/**
 * Has the app show what went wrong.
 * @param {unknown} error
 */
export function failed(error) {
  dispatchEvent(new CustomEvent("failed", { detail: error }));
}
