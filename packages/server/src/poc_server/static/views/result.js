/** One run: its progress while the server plays it, then core's report. */
import {
  api,
  button,
  card,
  field,
  fill,
  go,
  h,
  heading,
  link,
  meter,
  notice,
  number,
  poll,
  remember,
  select,
  table,
  url,
} from "../kit.js";
import { framed } from "./framed.js";
import { playedOn, runStatus } from "./lists.js";

/** @type {(found: any, arms: string[]) => HTMLElement | false} */
function logCard({ disagreements }, arms) {
  const cell = (/** @type {any} */ { value, episode_id }) =>
    episode_id ? h("a", { href: link(`logs/${episode_id}`) }, `Scored ${number(value)}`) : number(value);
  const rows = disagreements.map((/** @type {any} */ one) => [
    one.scenario_id,
    ...arms.map((arm) => (one.arms[arm] ? cell(one.arms[arm]) : "–")),
  ]);
  return (
    rows.length > 0 && card("Disagreements to replay or fork", table("Disagreements", ["Scenario", ...arms], rows))
  );
}

/** @type {(path: string, attributes: string[], chosen: string | null) => import("../kit/dom.js").Child} */
function report(path, attributes, chosen) {
  const holder = h("div");
  const show = (/** @type {string} */ by) => fill(holder, framed("Report", url(`${path}/page`, { by })));
  const by = select([["", "Nothing"], ...attributes], chosen, (value) => {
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
  const remove = () =>
    confirm("Delete this comparison, with its results folder and any labels in it?") &&
    api(jobPath, undefined, "DELETE").then(() => go("compare"));
  const save = (/** @type {string} */ kind) =>
    h("a", { class: "button", href: url(`${path}/report.${kind}`), download: true }, kind.toUpperCase());
  const run = await api(path);
  const look = async () => {
    const job = run.comparison && (await api(jobPath));
    const [title, about] = [run.arms.join(" vs "), [`${playedOn(run)} `, runStatus({ comparison: job })]];
    if (job?.status === "running") {
      const played = job.planned ? `${job.played} of ${job.planned}, ${job.errors} errors` : "Starting…";
      fill(progress, meter("Episodes played", job.played / (job.planned || 1), played));
      if (!progress.parentElement) fill(page, heading(title, about, cancel), card("Progress", progress));
      return false;
    }
    const { problem, attributes, questions } = await api(`${path}/contents`);
    const label =
      questions.length > 0 && h("a", { class: "button", href: link(`compare/${id}/label`) }, "Label a sample");
    const disagreements = job?.status === "done" && (await api(`${jobPath}/disagreements`));
    fill(
      page,
      heading(title, about, label, !problem && [save("html"), save("csv")], job && button("Delete", remove)),
      job?.error && notice(job.error, "bad"),
      problem ? notice(`There is no report. ${problem}`) : report(path, attributes, query.get("by")),
      disagreements && logCard(disagreements, run.arms),
    );
    return true;
  };
  if (!(await look())) poll(look, signal);
  return page;
}
