/** The shell: sign-in, navigation, theme, and the page that the address names. */
import { dismiss } from "./kit/failures.js";
import { current } from "./kit/routes.js";
import { learnNames } from "./kit/text.js";
import { api, button, empty, field, fill, form, h, heading, input, link, notice, url } from "./kit.js";
import compare from "./views/compare.js";
import home from "./views/home.js";
import logs from "./views/logs.js";
import play from "./views/play.js";

/** @typedef {(visit: import("./kit.js").Visit) => Promise<import("./kit/dom.js").Child>} View */

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = part("main");
/** @type {Map<string, {title: string, view: View, unlisted?: boolean}> | undefined} */
let pages;
let leaving = new AbortController();

/** @param {any[]} offered The plugins' pages. */
function assemble(offered) {
  /** @type {NonNullable<typeof pages>} */
  const all = new Map([["", { title: "Home", view: home }]]);
  for (const { id, title, module, names } of offered) {
    learnNames(names);
    all.set(id, { title, view: async (visit) => (await import(url(module))).default(visit) });
  }
  all.set("compare", { title: "Compare", view: compare });
  all.set("logs", { title: "Logs", view: logs });
  return all.set("play", { title: "Play", view: (visit) => play(visit, offered), unlisted: true });
}

function signIn() {
  const token = input("password", { required: true, autocomplete: "current-password" });
  const enter = () => api("api/session", { token: token.value }).then(show);
  document.title = "Sign in · Strategist";
  return [
    heading("Sign in", "This server needs its token: the value of POC_API_TOKEN."),
    h("div", "card", form("Sign in", enter, field("Token", token))),
  ];
}

/** @param {AbortSignal} signal */
async function content(signal) {
  if (!pages) {
    const session = await api("api/session");
    part("#sign-out").hidden = !(session.needs_token && session.signed_in);
    if (session.needs_token && !session.signed_in) return signIn();
    pages = assemble((await api("api/plugins")).pages);
  }
  const { path, query } = current();
  const listed = [...pages].filter(([, page]) => !page.unlisted);
  fill(
    part("nav"),
    listed.map(([id, { title }]) => h("a", { href: link(id), "aria-current": id === path[0] && "page" }, title)),
  );
  const page = pages.get(path[0]);
  document.title = `${page?.title ?? "Not found"} · Strategist`;
  if (!page) return heading("No such page", "Its plugin may not be installed on this server.");
  return page.view({ path: path.slice(1), query, signal });
}

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  dismiss();
  fill(main, h("div", { role: "status" }, empty("Loading…")));
  const shown = await content(signal).catch((error) => [
    error.status === 404
      ? heading("Not found", "It may have been deleted.", h("a", { class: "button", href: link("") }, "Go home"))
      : heading("This page could not be loaded", "", button("Try again", show)),
    notice(error.message, "bad"),
  ]);
  if (!signal.aborted) fill(main, h("div", "stack", shown));
}

function signedOut() {
  pages = undefined;
  fill(part("nav"));
  show().then(() => main.querySelector("input")?.focus());
}

/** @param {unknown} error */
function showAlert(error) {
  const text = error instanceof Error ? error.message : String(error);
  fill(part("#alerts"), notice([text, " ", button("Dismiss", dismiss, "quiet")], "bad"));
}

/** @param {string} theme */
function paint(theme) {
  document.documentElement.dataset.theme = theme;
  part("#theme").textContent = theme === "dark" ? "Light theme" : "Dark theme";
}

paint(localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
part("#theme").onclick = () => {
  localStorage.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  paint(localStorage.theme);
};
part("#skip").onclick = () => main.focus();
part("#sign-out").onclick = () => api("api/session", undefined, "DELETE").then(signedOut);
addEventListener("signedout", signedOut);
addEventListener("hashchange", () => show().then(() => main.focus({ preventScroll: true })));
addEventListener("failed", (event) => showAlert(/** @type {CustomEvent} */ (event).detail));
addEventListener("unhandledrejection", (event) => showAlert(event.reason));
show();
