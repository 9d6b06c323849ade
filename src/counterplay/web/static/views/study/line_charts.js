// The chart of each decision that a line has passed at a table of many, small. A click goes back there.

import { h } from "../../core/dom.js";
import { percent } from "../../core/numbers.js";
import { actionColours, actionName, swatch, wordsOf } from "../../parts/actions.js";
import { GRID } from "../../parts/cards.js";
import { link } from "../../parts/widgets.js";
import { goToLine, rowOf } from "./places.js";

const SQUARE = 16; // pixels

/** A canvas, since a thousand small elements would hold up every click. @param {Chart} chart @param {string[]} colours */
function painted({ names, cells }, colours) {
  /** @param {HTMLCanvasElement} canvas */
  function after(canvas) {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.reset();
    GRID.forEach((name, at) => {
      const { fill, strategy } = rowOf(cells, names.indexOf(name));
      const bottom = SQUARE * (Math.floor(at / 13) + 1);
      let left = SQUARE * (at % 13);
      strategy.forEach((share, a) => {
        const width = (share ?? 0) * (SQUARE - 1);
        pen.fillStyle = colours[a];
        pen.fillRect(left, bottom, width, -fill * (SQUARE - 1));
        left += width;
      });
    });
  }
  return h("canvas", { width: 13 * SQUARE, height: 13 * SQUARE, "aria-hidden": true, after });
}

/** @param {Chart[]} charts @param {string} stated the seats' names and the units, as JSON */
export function lineCharts(charts, stated) {
  /** @type {[string[], Units]} */
  const [names, units] = JSON.parse(stated);
  const small = charts.map((chart) => {
    const colours = actionColours(chart.options);
    return link(
      `chart ${chart.line}`,
      () => goToLine(wordsOf(chart.line)),
      { class: "small-chart" },
      h("b", names[chart.seat]),
      painted(chart, colours),
      h(
        "small",
        swatch(colours[chart.options.indexOf(chart.word)]),
        `${actionName(chart.word, units)} `,
        h("span.taken", percent(chart.share)),
      ),
    );
  });
  return h("div.line-charts#line-charts", { role: "group", "aria-label": "The chart of each decision so far" }, small);
}
