/** Hash routes, such as `#/logs/ID?turn=3`, which hold all that a reload needs. */

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @param {Query} query */
export function search(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : "";
}

/** @type {(path: string, query?: Query) => string} */
export const link = (path, query = {}) => `#/${path}${search(query)}`;

/**
 * Where to play on in an episode: the world's own page if it opens this one, else the generic page.
 * @type {(episode: {id: string, simulator: string}) => string}
 */
export const playLink = ({ id, simulator }) => link(`play/${simulator}`, { episode: id });

/** @type {(path: string, query?: Query) => void} */
export function go(path, query) {
  if (location.hash === link(path, query)) dispatchEvent(new Event("hashchange"));
  else location.hash = link(path, query);
}

export function current() {
  const start = location.pathname.endsWith("/logs") ? "logs" : "";
  const [path, query] = (location.hash ? location.hash.slice(2) : start).split("?");
  return { path: path.split("/"), query: new URLSearchParams(query) };
}

/**
 * Changes the address without drawing the page again.
 * @param {Query} changes
 */
export function remember(changes) {
  const { path, query } = current();
  history.replaceState(null, "", link(path.join("/"), { ...Object.fromEntries(query), ...changes }));
}
