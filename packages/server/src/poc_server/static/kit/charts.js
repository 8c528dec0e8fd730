/** Small SVG plots. Each is drawn at its real width, so that its text stays readable on a phone. */
import { fill, h, svg } from "./dom.js";
import { number } from "./text.js";

/** @typedef {import("./text.js").Format} Format */
/** @typedef {{xTitle?: string, yTitle?: string}} Titles */
const COLOURS = 4;
const LEFT = 48;
const RIGHT = 16;
const BELOW = 22;

/**
 * @param {string} name What it shows, for those who cannot see it.
 * @param {number} height
 * @param {(width: number) => import("./dom.js").Child} draw Called whenever the width changes.
 */
export function drawn(name, height, draw, role = "img") {
  const plot = svg("svg", { class: "plot", width: "100%", height, role, "aria-label": name });
  const frame = h("div", "", plot);
  new ResizeObserver(() => frame.clientWidth && fill(plot, draw(frame.clientWidth))).observe(frame);
  return frame;
}

/**
 * An axis between the pixels `from` and `to`: round `ticks` that all read differently, and the pixel `at` a value.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 * @param {Format} format
 * @returns {{ticks: {at: number, text: string}[], at: (value: number) => number}}
 */
function axis(values, from, to, format = number, leastStep = 0) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const rough = Math.max(leastStep, (most - least || 1) / 4, 1e-6);
  const exponent = Math.floor(Math.log10(rough));
  const step = 10 ** exponent * ([1, 2, 5].find((factor) => factor * 10 ** exponent >= rough) ?? 10);
  const low = Math.floor(least / step) * step;
  const count = Math.max(1, Math.ceil(most / step - low / step - 1e-9));
  const at = (/** @type {number} */ value) => from + ((value - low) / (count * step)) * (to - from);
  const marks = Array.from({ length: count + 1 }, (_, index) => low + index * step);
  const ticks = marks.map((value) => ({ at: at(value), text: format(value, Math.max(0, -exponent)) }));
  // A format may keep to its own digits. Then the steps must grow until it can tell them apart.
  const repeats = new Set(ticks.map(({ text }) => text)).size < ticks.length;
  return repeats && step < 1e15 ? axis(values, from, to, format, 1.5 * step) : { ticks, at };
}

/** @type {(x: number, y: number, text: string, anchor?: string) => SVGElement} */
const label = (x, y, text, anchor = "middle") => svg("text", { x, y, "text-anchor": anchor }, text);

/** @type {(x1: number, y1: number, x2: number, y2: number, kind: string) => SVGElement} */
const line = (x1, y1, x2, y2, kind) => svg("line", { x1, y1, x2, y2, class: kind });

/** @type {(x: ReturnType<typeof axis>, y: ReturnType<typeof axis>, width: number, height: number) => SVGElement[]} */
const grid = (x, y, width, height) => [
  ...y.ticks.flatMap(({ at, text }) => [
    line(LEFT, at, width - RIGHT, at, "rule"),
    label(LEFT - 6, at + 4, text, "end"),
  ]),
  ...x.ticks.map(({ at, text }) => label(at, height - 5, text)),
];

/** @type {(plot: HTMLElement, names: string[], titles: Titles) => HTMLElement} */
function captioned(plot, names, { xTitle, yTitle }) {
  const keys = names.map((name, index) => h("span", `key series-${index % COLOURS}`, name));
  return h(
    "figure",
    "tight",
    yTitle && h("p", "axis-title", yTitle),
    plot,
    xTitle && h("p", "axis-title below", xTitle),
    keys.length > 0 && h("figcaption", "row small muted", keys),
  );
}

/**
 * Values over turns.
 * @param {string} name
 * @param {Record<string, number[][]>} series Each a list of `[turn, value]`.
 * @param {Titles & {include?: number[], format?: Format, height?: number}} more `include` widens the vertical axis.
 */
export function lines(name, series, { include = [], format = number, height = 170, xTitle = "Turn", yTitle } = {}) {
  const all = Object.values(series).flat();
  const plot = drawn(name, height, (width) => {
    const x = axis(all.length ? all.map(([turn]) => turn) : [0], LEFT, width - RIGHT, number, 1);
    const y = axis([...all.map(([, value]) => value), ...include], height - BELOW, 8, format);
    const paths = Object.values(series).map((points, index) => {
      const placed = points.map(([turn, value]) => [x.at(turn), y.at(value)]);
      const dots = placed.slice(-1).map(([cx, cy]) => svg("circle", { cx, cy, r: 3.5, class: "fill" }));
      const path = svg("polyline", { points: placed.join(" "), class: "stroke" });
      return svg("g", { class: `series-${index % COLOURS}` }, path, dots);
    });
    return [grid(x, y, width, height), paths];
  });
  return captioned(plot, Object.keys(series), { xTitle, yTitle });
}

/**
 * Estimates with their intervals, one a row, against zero.
 * @param {string} name
 * @param {{name: string, mean: number, ci: number[] | null}[]} rows
 * @param {Format} format
 * @param {Titles} titles
 */
export function intervals(name, rows, format = number, titles = {}) {
  const height = 40 * rows.length + BELOW;
  const said = rows.map(
    ({ mean, ci }) => `${format(mean)}${ci ? ` (${ci.map((end) => format(end)).join(" to ")})` : ""}`,
  );
  const spoken = rows.map((row, index) => `${row.name}: ${said[index]}`).join("; ");
  const plot = drawn(`${name}. ${spoken}`, height, (width) => {
    const x = axis([0, ...rows.flatMap((row) => row.ci ?? [row.mean])], 20, width - 20, format);
    const marks = rows.map(({ name, mean, ci }, index) => {
      const y = 40 * index + 26;
      return svg(
        "g",
        { class: "accent" },
        label(0, y - 12, name, "start"),
        label(width, y - 12, said[index], "end"),
        line(x.at(0), y - 7, x.at(0), y + 7, "zero"),
        line(20, y, width - 20, y, "rule"),
        ci && line(x.at(ci[0]), y, x.at(ci[1]), y, "stroke"),
        svg("circle", { cx: x.at(mean), cy: y, r: 4.5, class: "fill" }),
      );
    });
    return [marks, x.ticks.map(({ at, text }) => label(at, height - 5, text))];
  });
  return captioned(plot, [], titles);
}

/**
 * Distributions over the same bins, side by side.
 * @param {string} name
 * @param {Record<string, number[]>} samples
 */
export function histogram(name, samples, bins = 14, height = 170, { xTitle = name, yTitle = "Count" } = {}) {
  const groups = Object.values(samples);
  const plot = drawn(name, height, (width) => {
    const x = axis(groups.flat(), LEFT, width - RIGHT);
    const bin = (width - RIGHT - LEFT) / bins;
    const counts = groups.map((values) => {
      const places = values.map((value) => Math.min(bins - 1, Math.floor((x.at(value) - LEFT) / bin)));
      return Array.from({ length: bins }, (_, index) => places.filter((place) => place === index).length);
    });
    const y = axis([0, ...counts.flat()], height - BELOW, 8, number, 1);
    const bar = (bin - 3) / groups.length;
    const bars = counts.flatMap((row, group) =>
      row.map((count, index) => {
        const box = { x: LEFT + index * bin + group * bar, y: y.at(count), width: bar, height: y.at(0) - y.at(count) };
        return svg("rect", { ...box, rx: 2, class: `fill series-${group % COLOURS}` });
      }),
    );
    return [grid(x, y, width, height), bars];
  });
  return captioned(plot, Object.keys(samples), { xTitle, yTitle });
}
