/** The transcripts behind a slice or a cause of loss, side by side. */
import { api, h, heading, link, url } from "../kit.js";
import { playedOn } from "./about.js";
import { framed } from "./framed.js";

/** @param {import("../kit.js").Visit} visit */
export default async function episodes({ path: [id], query }) {
  const path = `api/results/${encodeURIComponent(id)}`;
  const run = await api(path);
  const back = link(`compare/${id}`, { by: query.get("kind") === "slice" ? query.get("name") : null });
  scrollTo(0, 0);
  return [
    heading(run.arms.join(" vs "), playedOn(run), h("a", { class: "button", href: back }, "Back to the report")),
    framed("Transcripts", url(`${path}/episodes`, Object.fromEntries(query))),
  ];
}
