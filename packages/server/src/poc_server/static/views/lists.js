/** Tables of episodes and of runs, and the search and paging around them. */
import { search } from "../kit/routes.js";
import { api, button, field, fill, h, input, link, moment, number, remember, table } from "../kit.js";
import { episodeSetup, episodeStatus, episodeTitle, playedOn, playerIn, runStatus } from "./about.js";

/**
 * A list of the server's, a page at a time, with a search box. The address keeps its state.
 * @param {import("../kit.js").Visit} visit
 * @param {object} list
 * @param {string} list.path
 * @param {number} list.size
 * @param {string} list.hint What can be searched for.
 * @param {[name: string, label: string, control: HTMLSelectElement][]} [list.filters]
 * @param {(reply: any, isFiltered: boolean) => HTMLElement} list.draw
 */
export async function searchable({ query, signal }, { path, size, hint, filters = [], draw }) {
  const found = h("div", "stack paged");
  const text = input("search", { value: query.get("q"), placeholder: hint, maxlength: 200 });
  let latest = 0;
  /** @type {(offset?: number) => Promise<void>} */
  const show = async (offset = 0) => {
    const asked = ++latest;
    const given = { ...Object.fromEntries(filters.map(([name, , { value }]) => [name, value])), q: text.value.trim() };
    const reply = await api(path + search({ ...given, offset, limit: size }));
    if (asked !== latest || signal.aborted) return;
    if (offset && offset >= reply.total) return show();
    remember({ ...given, offset: offset || null });
    const shown = reply.total > 0 && `${offset + 1} to ${Math.min(offset + size, reply.total)} of ${reply.total}`;
    const pager = h(
      "div",
      "row",
      h("span", { class: "muted small", role: "status" }, shown),
      offset > 0 && button("Newer", () => show(Math.max(0, offset - size))),
      offset + size < reply.total && button("Older", () => show(offset + size)),
    );
    fill(found, draw(reply, Object.values(given).some(Boolean)), pager);
  };
  await show(Number(query.get("offset")) || 0);
  const fields = [...filters.map(([, label, control]) => field(label, control)), field("Search", text)];
  return [h("div", { class: "grid fields", oninput: () => show() }, fields), found];
}

/** @type {(href: string, title: string, about: string) => HTMLElement[]} */
const entry = (href, title, about) => [h("a", { href }, title), h("div", "muted small", about)];

const begun = (/** @type {number} */ seconds) => h("time", "", moment(seconds));

/** @type {(episodes: any[], ifEmpty: string) => HTMLElement} */
export const episodeTable = (episodes, ifEmpty) =>
  table(
    "Episodes",
    ["Episode", "Player", "Turns", "Return", "Status", "Begun"],
    episodes.map((one) => [
      entry(link(`logs/${one.id}`), episodeTitle(one), episodeSetup(one)),
      playerIn(one, one.seat),
      one.turn,
      number(one.returns[one.seat]),
      episodeStatus(one),
      begun(one.created_at),
    ]),
    ifEmpty,
  );

/** @param {any[]} runs */
export const runTable = (runs, ifEmpty = "No runs yet.") =>
  table(
    "Runs",
    ["Run", "Status", "Begun"],
    runs.map((run) => [
      entry(link(`compare/${run.id}`), run.arms.join(" vs ") || run.title, playedOn(run)),
      runStatus(run),
      begun(run.started_at),
    ]),
    ifEmpty,
  );
