/** One run: its progress while the server plays it, then core's report. */
import {
  apart,
  api,
  button,
  card,
  counted,
  field,
  fill,
  h,
  heading,
  link,
  meter,
  notice,
  number,
  phrase,
  plain,
  poll,
  remember,
  select,
  table,
  url,
  words,
} from "../kit.js";
import { playedOn, runStatus } from "./about.js";
import { framed } from "./framed.js";

/**
 * The stored disagreements, under the arm that did best. Each arm has about as many here, so the counts are stated.
 * @type {(found: any) => HTMLElement | false}
 */
function logCard({ disagreements, disagreed, leads = {} }) {
  /** @type {Map<string | null, any[]>} */
  const groups = new Map(Object.keys(leads).map((leader) => [leader, []]));
  for (const one of disagreements) groups.set(one.leader, [...(groups.get(one.leader) ?? []), one]);
  const cell = (/** @type {any} */ side, /** @type {string} */ figure) =>
    side.episode_id ? h("a", { href: link(`logs/${side.episode_id}`) }, `Scored ${figure}`) : `Scored ${figure}`;
  const hasRepeats = disagreements.some((/** @type {any} */ one) => one.repeat);
  const arms = [...new Set(disagreements.flatMap((/** @type {any} */ one) => Object.keys(one.arms)))].map(String);
  const row = (/** @type {any} */ one) => {
    const figures = apart(
      arms.map((arm) => one.arms[arm]?.value),
      number,
      2,
    );
    const cells = arms.map((arm, index) => (one.arms[arm] ? cell(one.arms[arm], figures[index]) : "–"));
    return [phrase(one.scenario_id) + (hasRepeats ? `, repeat ${one.repeat}` : ""), ...cells];
  };
  const parts = [...groups].map(([leader, cases]) => {
    const title = leader
      ? `${leader} did best in ${number(leads[leader])} of ${counted(disagreed, "disagreement")}`
      : `${cases.length} of ${number(disagreed)}, taken from each arm's leads in turn`;
    const isPart = leader && cases.length > 0 && cases.length < leads[leader];
    return h(
      "div",
      "tight",
      h("h3", "", title),
      isPart && h("p", "muted small", `Its ${counted(cases.length, "widest lead")}:`),
      cases.length > 0 && table(title, ["Scenario", ...arms], cases.map(row)),
    );
  });
  return disagreements.length > 0 && card("Disagreements to replay or fork", parts);
}

/** @type {(job: any, found: any) => string} */
function whatGoes(job, found) {
  const sides = found?.disagreements.flatMap((/** @type {any} */ one) => Object.values(one.arms));
  const logged = sides
    ? counted(sides.filter((/** @type {any} */ side) => side.episode_id).length, "episode")
    : "any episodes";
  return (
    `Delete this comparison? Its report, its results folder of ${counted(job.played, "episode")} with any labels, ` +
    `and ${logged} in Logs go with it. Forks of them are kept. This cannot be undone.`
  );
}

/** @type {(path: string, attributes: string[], chosen: string | null) => import("../kit/dom.js").Child} */
function report(path, attributes, chosen) {
  const holder = h("div");
  const show = (/** @type {string} */ by) => fill(holder, framed("Report", url(`${path}/page`, { by })));
  const by = select([["", "Nothing"], ...attributes.map((name) => [name, words(name)])], chosen, (value) => {
    remember({ by: value });
    show(value);
  });
  show(by.value);
  return [attributes.length > 0 && h("div", "row", field("Slice by", by)), holder].filter((part) => part !== false);
}

/** @param {import("../kit.js").Visit} visit */
export default async function result({ path: [id], query, signal }) {
  const [path, jobPath] = ["results", "comparisons"].map((kind) => `api/${kind}/${encodeURIComponent(id)}`);
  const page = h("div", "stack");
  const progress = h("div", { role: "status" });
  const cancel = button("Cancel", () => api(`${jobPath}/cancel`, {}));
  const remove = (/** @type {string} */ question) =>
    confirm(question) && api(jobPath, undefined, "DELETE").then(() => location.replace(link("compare")));
  const save = (/** @type {string} */ kind) =>
    h("a", { class: "button", href: url(`${path}/report.${kind}`), download: true }, kind.toUpperCase());
  const run = await api(path);
  const look = async () => {
    const job = run.comparison && (await api(jobPath));
    const [title, about] = [run.arms.join(" vs "), [`${playedOn(run)} `, runStatus({ comparison: job })]];
    if (job?.status === "running") {
      const played = job.planned ? `${job.played} of ${job.planned}, ${counted(job.errors, "error")}` : "Starting…";
      fill(progress, meter("Episodes played", job.played / (job.planned || 1), played));
      if (!progress.parentElement) fill(page, heading(title, about, cancel), card("Progress", progress));
      return false;
    }
    const { problem, attributes, questions } = await api(`${path}/contents`);
    const label =
      questions.length > 0 && h("a", { class: "button", href: link(`compare/${id}/label`) }, "Label a sample");
    const disagreements = job?.status === "done" ? await api(`${jobPath}/disagreements`) : null;
    const deletion = job && button("Delete", () => remove(whatGoes(job, disagreements)));
    fill(
      page,
      heading(title, about, label, !problem && [save("html"), save("csv")], deletion),
      job?.error && notice(plain(job.error), "bad"),
      problem ? notice(`There is no report. ${plain(problem)}`) : report(path, attributes, query.get("by")),
      disagreements && logCard(disagreements),
    );
    return true;
  };
  if (!(await look())) poll(look, signal);
  return page;
}
