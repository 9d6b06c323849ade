// Charts on log axes. Lines differ in dash and marker as well as in colour.

import { h, redraw } from "../core/dom.js";
import { store } from "../core/store.js";

const REST = 3; // while runs go on, a chart waits this many times as long as it took to draw
const MARKERS = [
  ["circle", "●"],
  ["square", "■"],
  ["diamond", "◆"],
  ["triangle-up", "▲"],
];
/** @type {Record<string, string>} */
const DASHES = { solid: "none", dash: "8 5", dashdot: "8 3 2 3", dot: "2 3" };

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} series */
export const marker = (series) =>
  h("span", { style: `color: var(--series-${series})`, "aria-hidden": true }, `${MARKERS[series][1]} `);

/** A piece of line, for a legend. @param {string} dash @param {string} stroke */
export const sample = (dash, stroke) =>
  h(
    "svg.sample",
    { "aria-hidden": true },
    h("line", { x1: 0, x2: 28, y1: 5, y2: 5, style: `stroke: var(--${stroke})`, "stroke-dasharray": DASHES[dash] }),
  );

/** @param {string} name @param {Figure[]} x @param {Figure[]} y @param {number} series @param {string} dash */
export function curve(name, x, y, series, dash) {
  const color = colour(`series-${series}`);
  return {
    name: name.replaceAll("&", "&amp;").replaceAll("<", "&lt;"), // plotly reads some HTML
    x: [...x],
    y: y.map((value) => (value && value > 0 ? value : null)),
    mode: "lines+markers",
    line: { color, dash, width: 2.2 },
    marker: { color, symbol: MARKERS[series][0], size: 7, maxdisplayed: 8 },
    hovertemplate: "%{y:.3g} at %{x:.4~g}",
  };
}

/** Left to itself, plotly labels the steps between powers of ten until they run into each other. @param {Figure[]} values */
function decadesPerTick(values) {
  const logs = values.flatMap((value) => (value && value > 0 ? [Math.log10(value)] : []));
  const decades = Math.max(...logs) - Math.min(...logs);
  return decades >= 0 && decades < 1.5 ? "D2" : Math.max(1, Math.ceil(decades / 7));
}

/** Each chart keeps its node for good, since plotly holds on to it. @type {Record<string, {node: HTMLElement, drawn: string, restUntil: number}>} */
const charts = {};

/**
 * @param {string} id @param {string} label for those who cannot see it @param {ReturnType<typeof curve>[]} curves
 * @param {[string, string]} titles of the axes @param {{y0: number}[]} shapes
 */
export function logLogChart(id, label, curves, titles, shapes = []) {
  const isEmpty = curves.every(({ y }) => y.every((value) => value === null));
  /** @param {Figure[]} values @param {string} text @param {number[]} range */
  const axis = (values, text, range) => ({
    type: "log",
    title: { text, standoff: 8 },
    gridcolor: colour("line"),
    fixedrange: true,
    exponentformat: "power",
    minorloglabels: "complete",
    dtick: decadesPerTick(values),
    ...(isEmpty ? { range } : { autorange: true }),
  });
  const layout = {
    xaxis: axis(
      curves.flatMap(({ x }) => x),
      titles[0],
      [0, 4],
    ),
    yaxis: axis([...curves.flatMap(({ y }) => y), ...shapes.map(({ y0 }) => y0)], titles[1], [-1, 3]),
    shapes,
    showlegend: false,
    margin: { l: 64, r: 16, t: 10, b: 52 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("muted"), family: "system-ui, sans-serif", size: 13 },
  };
  /** @param {HTMLElement} frame */
  function after(frame) {
    charts[id] ??= {
      node: Object.assign(document.createElement("div"), { id, className: "chart" }),
      drawn: "",
      restUntil: 0,
    };
    const chart = charts[id];
    const wanted = JSON.stringify([curves, layout]);
    if (wanted === chart.drawn && chart.node.parentNode === frame) return;
    const began = performance.now();
    if (chart.node.parentNode !== frame) frame.append(chart.node);
    else if (store.server.running && began < chart.restUntil) return;
    chart.drawn = wanted;
    Plotly.react(chart.node, curves, layout, { displayModeBar: false, responsive: true });
    chart.restUntil = performance.now() + REST * (performance.now() - began);
  }
  return h("div", { "data-key": id, role: "img", "aria-label": label, after });
}

/** @param {Figure[]} iterations @param {Figure[]} values @param {Figure} threshold */
export function sparkline(iterations, values, threshold) {
  const props = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  const points = values.flatMap((value, at) =>
    value && value > 0 ? [[Math.log(iterations[at] ?? 1), Math.log(value)]] : [],
  );
  if (points.length < 2 || !threshold) return h("svg.spark", props);
  const heights = [Math.log(threshold), ...points.map(([, height]) => height)];
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const [left, right] = [points[0][0], points[points.length - 1][0]];
  /** @param {number} height */
  const y = (height) => 95 - (90 * (height - low)) / (high - low || 1);
  const path = points.map(([x, height]) => `${(100 * (x - left)) / (right - left || 1)},${y(height)}`);
  return h(
    "svg.spark",
    props,
    h("line", { x1: 0, x2: 100, y1: y(heights[0]), y2: y(heights[0]) }),
    h("polyline", { points: path.join(" ") }),
  );
}
