/** What was run: as a line for people, and as the query that fills the form again. */
import { words } from "../../static/kit.js";

export const SPEEDS = [
  ["1x", "Normal"],
  ["5x", "Fast"],
  ["instant", "Instant"],
];
export const STARTS = [
  ["", "As the scenario is cut"],
  ["0", "Warm: at peak engagement"],
  ["1", "Cold: first message"],
];

/** @typedef {Record<string, string | number | null | undefined>} Choices An engine's parameter is under `left.NAME`. */

/** A reader, profile or model, as people write it. @type {(id: string) => string} */
export const named = (id) => (id.includes("/") ? id : words(id.replaceAll("-", " ")));

/** @type {(run: any) => Choices} */
export function ofMatch(run) {
  const params = (/** @type {string} */ side, /** @type {object} */ given) =>
    Object.entries(given).map(([name, value]) => [`${side}.${name}`, value]);
  return {
    pack: run.pack,
    scenario: run.scenario_id,
    start: run.seed_end_override,
    hard: run.hard_customer ? 1 : null,
    reader: run.reader,
    profile: run.profile,
    left: run.engine_left,
    right: run.engine,
    ...Object.fromEntries([...params("left", run.engine_params_left), ...params("right", run.engine_params)]),
  };
}

/** @type {(episode: any) => Choices} */
export const ofEpisode = ({ pack, scenario_id, options }) => ({
  pack,
  scenario: scenario_id,
  start: options.seed_depth,
  hard: options.hard_customer ? 1 : null,
  reader: options.reader,
  profile: typeof options.profile === "object" ? "custom" : options.profile,
});

/** @type {(choices: Choices, seed?: string | number, customer?: string) => string} */
export function described({ pack, scenario, start, hard, reader, profile }, seed, customer = "rules") {
  const starts = ["a warm start", "a cold start"];
  return [
    `Scenario ${scenario}${pack ? ` of ${named(String(pack))}` : ""}`,
    seed != null && `seed ${seed}`,
    `a ${hard ? "hard " : ""}${customer === "rules" ? "rule-based customer" : `customer played by ${customer}`}`,
    profile && profile !== "default" && `profile “${profile}”`,
    start != null && (starts[Number(start)] ?? `${start} recorded messages`),
    reader && `read by “${reader}”`,
  ]
    .filter(Boolean)
    .join(", ");
}
