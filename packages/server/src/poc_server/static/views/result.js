/** One comparison: its progress, then the verdict and the episodes behind it. */
import {
  api,
  button,
  card,
  field,
  fill,
  go,
  h,
  heading,
  intervals,
  link,
  meter,
  notice,
  number,
  percent,
  poll,
  select,
  table,
  url,
  words,
} from "../kit.js";
import { jobStatus, playedOn } from "./lists.js";

/** @typedef {(value: number) => string} Format */

/** @type {(segments: any[], format: Format) => HTMLElement} */
function segmentCard(segments, format) {
  const plot = h("div");
  const choose = (/** @type {string} */ dimension) => {
    const rows = segments
      .filter((one) => one.dimension === dimension)
      .flatMap((one) =>
        one.differences.map((/** @type {any} */ { a, b, diff, ci }) => ({
          name: `${one.value} (${one.scenarios})${one.differences.length > 1 ? `: ${b} − ${a}` : ""}`,
          mean: diff,
          ci,
        })),
      );
    fill(
      plot,
      intervals(
        "Difference by segment",
        rows.filter((row) => row.mean != null),
        format,
      ),
    );
  };
  const dimensions = [...new Set(segments.map((one) => one.dimension))];
  choose(dimensions[0]);
  return card(
    "Segments",
    field(
      "Split by",
      select(
        dimensions.map((one) => [one, words(one)]),
        null,
        choose,
      ),
    ),
    plot,
    h("p", "muted small", "Exploratory: among many segments, some differ by chance."),
  );
}

/** @type {(found: any, arms: string[], wins: boolean) => HTMLElement} */
function disagreementCard({ disagreements, disagreed }, arms, wins) {
  const cell = (/** @type {any} */ { value, episode_id }) => {
    const text = wins ? (value ? "Won" : "Lost") : number(value);
    return episode_id ? h("a", { href: link(`logs/${episode_id}`) }, text) : text;
  };
  const rows = disagreements.map((/** @type {any} */ one) => [
    one.scenario_id,
    ...arms.map((arm) => (one.arms[arm] ? cell(one.arms[arm]) : "–")),
  ]);
  return card(
    "Where the arms disagreed",
    table("Disagreements", ["Scenario", ...arms], rows, "They did equally well everywhere."),
    disagreed > rows.length && h("p", "muted small", `The widest ${rows.length} of ${disagreed}.`),
  );
}

/** @param {string} path */
async function findings(path) {
  const [report, disagreements] = await Promise.all([api(`${path}/report`), api(`${path}/disagreements`)]);
  const wins = report.metric === "wins";
  /** @type {Format} */
  const format = wins ? (value) => percent(value) : (value) => number(value);
  const scores = Object.entries(report.scores).map(([name, score]) => ({ ...score, name: `${name} (${score.n})` }));
  const pairs = report.comparisons.map((/** @type {any} */ one) => ({
    name: `${one.b} − ${one.a}, p ${one.p < 0.001 ? "< 0.001" : `= ${number(one.p, 3)}`}`,
    mean: one.diff,
    ci: one.ci,
  }));
  const measured = (/** @type {any} */ row) => row.mean != null;
  const notes = [...new Set([...report.notes, ...report.caveats])];
  const [verdict, ...reasons] = notes.reduce((text, note) => text.replace(note, ""), report.verdict).split(/(?<=\.) /);
  const failures = Object.entries(report.details).flatMap(([arm, { errors_by_cause }]) =>
    errors_by_cause.map((/** @type {any} */ cause) => notice(`${arm}: ${Object.values(cause).join(" · ")}`, "bad")),
  );
  const summary = [
    h(
      "section",
      { class: "card verdict tight", "aria-label": "Verdict" },
      h("h2", "", verdict),
      h("p", "", reasons.join(" ")),
      report.reader && h("p", "muted small", report.reader.summary),
      notes.map((text) => h("p", "muted small", text)),
    ),
    failures,
  ];
  if (!scores.some(measured)) return summary;
  return [
    ...summary,
    h(
      "div",
      "grid",
      card(wins ? "Win rate" : `Mean ${report.metric}`, intervals("Scores", scores.filter(measured), format)),
      card("Paired difference", intervals("Differences", pairs.filter(measured), format)),
    ),
    h(
      "div",
      "grid",
      report.exploratory_segments.length > 0 && segmentCard(report.exploratory_segments, format),
      disagreementCard(disagreements, Object.keys(report.scores), wins),
    ),
  ];
}

/** @param {import("../kit.js").Visit} visit */
export default async function result({ path: [id], signal }) {
  const path = `api/comparisons/${encodeURIComponent(id)}`;
  const page = h("div", "stack");
  const progress = h("div", { role: "status" });
  const cancel = button("Cancel", () => api(`${path}/cancel`, {}));
  const remove = () => confirm("Delete this comparison?") && api(path, undefined, "DELETE").then(() => go("compare"));
  const save = (/** @type {string} */ kind) =>
    h("a", { class: "button", href: url(`${path}/report.${kind}`), download: true }, kind.toUpperCase());
  const look = async () => {
    const job = await api(path);
    const [title, about] = [job.order.arms.join(" vs "), [`${playedOn(job)} `, jobStatus(job)]];
    if (job.status === "running") {
      const played = job.planned ? `${job.played} of ${job.planned}, ${job.errors} errors` : "Starting…";
      fill(progress, meter("Episodes played", job.played / (job.planned || 1), played));
      if (!progress.parentElement) fill(page, heading(title, about, cancel), card("Progress", progress));
      return false;
    }
    fill(
      page,
      heading(title, about, job.verdict && [save("html"), save("csv")], button("Delete", remove)),
      job.error && notice(job.error, "bad"),
      job.verdict ? await findings(path) : notice("It ended without a report."),
    );
    return true;
  };
  if (!(await look())) poll(look, signal);
  return page;
}
