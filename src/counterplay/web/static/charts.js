// The charts. Lines differ in dash and marker as well as in colour.

const MEASURES = [
  { key: "exploitability", name: "Exploitability", dash: "solid" },
  { key: "convergence_indicator", name: "Indicator", dash: "dashdot" },
  { key: "max_regret_rate", name: "Regret rate", dash: "dot" },
];
const MARKERS = [["circle", "●"], ["square", "■"], ["diamond", "◆"], ["triangle-up", "▲"]];

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const plainText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"); // plotly reads some HTML

function line(name, x, y, series, dash) {
  const color = colour(`series-${series}`);
  return {
    name: plainText(name), x, y: y.map((value) => (value > 0 ? value : null)),
    mode: "lines+markers", line: { color, dash, width: 2.2 },
    marker: { color, symbol: MARKERS[series][0], size: 7, maxdisplayed: 8 },
    hovertemplate: "%{y:.3g} at %{x:.4~g}",
  };
}

// Left to itself, plotly labels the steps between powers of ten until they run into each other.
function decadesPerTick(values) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const decades = Math.max(...logs) - Math.min(...logs);
  return decades >= 0 && decades < 1.5 ? "D2" : Math.max(1, Math.ceil(decades / 7));
}

function drawLogLog(id, traces, xTitle, yTitle, extra = {}) {
  const empty = traces.every((trace) => trace.y.every((value) => value === null));
  const axis = (key, text, range, also = []) => ({
    type: "log", title: { text, standoff: 8 }, gridcolor: colour("line"), automargin: true, fixedrange: true,
    exponentformat: "power", minorloglabels: "complete", ...(empty ? { range } : { autorange: true }),
    dtick: decadesPerTick([...traces.flatMap((trace) => trace[key]), ...also]),
  });
  const layout = {
    xaxis: axis("x", xTitle, [0, 4]), yaxis: axis("y", yTitle, [-1, 3], extra.shapes?.map((shape) => shape.y0)), showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false, itemwidth: 44 },
    margin: { l: 10, r: 10, t: 10, b: 10 }, paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: colour("muted"), family: "system-ui, sans-serif", size: 13 }, ...extra,
  };
  Plotly.react(id, traces, layout, { displayModeBar: false, responsive: true });
}

// One run is coloured by measure, like the cards. Several are coloured by run.
function drawMeasures(runs, shown, axis) {
  const traces = runs.flatMap((run, order) =>
    MEASURES.flatMap(({ key, name, dash }, index) => {
      if (!shown.has(key) || (key === "exploitability" && !run.exact)) return [];
      const ratios = run.history[key].map((value) => value / run.thresholds[key] || null);
      const label = runs.length > 1 ? `${run.algorithm.split("(")[0]}: ${name.toLowerCase()}` : name;
      return [line(label, run.history[axis], ratios, runs.length > 1 ? order : index, dash)];
    }),
  );
  const threshold = {
    type: "line", xref: "paper", x0: 0, x1: 1, y0: 1, y1: 1, line: { color: colour("ink"), dash: "dash", width: 1.5 },
    label: { text: "threshold", textposition: "start", yanchor: "bottom", font: { color: colour("ink") } },
  };
  drawLogLog("chart", traces, axis, "value / threshold", { shapes: [threshold] });
}

function drawRegret(curves) {
  const x = curves.map((point) => point.iterations);
  const mean = (key) => curves.map((p) => p[key].reduce((sum, value) => sum + value) / p[key].length / p.iterations);
  const traces = [line("measured", x, mean("regret"), 0, "solid")];
  if (curves[0].bound) {
    traces.push(line("bound with M(σ*)", x, mean("bound"), 1, "dash"), line("with M", x, mean("bound_m"), 2, "dashdot"));
    traces.push(line("with |I|", x, mean("bound_information_sets"), 3, "dot"));
  }
  drawLogLog("regret-chart", traces, "iterations", "R / T, mean of the players");
}

function sparkline(iterations, values, threshold) {
  const svg = element("svg", { class: "spark", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
  const points = values.flatMap((value, i) => (value > 0 ? [[Math.log(iterations[i]), Math.log(value)]] : []));
  if (points.length < 2 || !(threshold > 0)) return svg;
  const heights = [Math.log(threshold), ...points.map((point) => point[1])];
  const [low, high, left, right] = [Math.min(...heights), Math.max(...heights), points[0][0], points.at(-1)[0]];
  const y = (height) => 95 - (90 * (height - low)) / (high - low || 1);
  const path = points.map(([x, height]) => `${(100 * (x - left)) / (right - left || 1)},${y(height)}`);
  svg.append(element("line", { x1: 0, x2: 100, y1: y(heights[0]), y2: y(heights[0]) }), element("polyline", { points: path.join(" ") }));
  return svg;
}
