// Plots of one measure against the number of clusters, which is on a logarithmic axis.

const FRAME = { left: 34, right: 350, top: 12, bottom: 140 };
const LEAST_GAP_BETWEEN_LABELS = 14;

// Round values from 0 up to at least `highest`.
function ticksUpTo(highest) {
  const magnitude = 10 ** Math.floor(Math.log10(highest / 4));
  const step = magnitude * [1, 2, 5, 10].find((factor) => 5 * factor * magnitude >= highest);
  const steps = Math.ceil(highest / step);
  return Array.from({ length: steps + 1 }, (_, index) => Number((index * step).toPrecision(3)));
}

function xOf(clusters) {
  const share = Math.log(clusters) / Math.log(data.clusters.length);
  return FRAME.left + share * (FRAME.right - FRAME.left);
}

function drawAxes(measure, ticks, yOf) {
  const axes = make("g");
  for (const tick of ticks) {
    const y = yOf(tick);
    axes.append(make("line", { x1: FRAME.left, x2: FRAME.right, y1: y, y2: y }));
    const place = { x: FRAME.left - 5, y: y + 3, "text-anchor": "end" };
    axes.append(make("text", place, measure.formatTick(tick)));
  }
  const factor = data.clusters.length > 32 ? 4 : 2;
  for (let clusters = 1; clusters <= data.clusters.length; clusters *= factor) {
    const place = { x: xOf(clusters), y: FRAME.bottom + 22, "text-anchor": "middle" };
    axes.append(make("text", place, formatCount(clusters)));
  }
  return axes;
}

function drawSeries(series, measure, yOf) {
  const line = make("polyline");
  const group = make("g", { class: series.kind }, line);
  const corners = [];
  let lastLabel = -Infinity;
  for (const point of series.points) {
    const x = xOf(point.clusters);
    const y = yOf(point[measure.field]);
    corners.push(`${x},${y}`);
    const tooltip = make("title", {}, `${settingOf(point)}: ${measure.format(point[measure.field])}`);
    group.append(make("circle", { cx: x, cy: y, r: 2.6 }, tooltip));
    if (point.bits !== null && x - lastLabel >= LEAST_GAP_BETWEEN_LABELS) {
      group.append(make("text", { x, y: y + 14, "text-anchor": "middle" }, `${point.bits}`));
      lastLabel = x;
    }
  }
  line.setAttribute("points", corners.join(" "));
  return group;
}

function drawPlot(measure, allSeries) {
  const best = bestPoint(measure);
  const highest = best[measure.field];
  const ticks = ticksUpTo(Math.max(highest, 1e-3));
  const yOf = (value) => FRAME.bottom - (Math.max(value, 0) / ticks.at(-1)) * (FRAME.bottom - FRAME.top);
  const svg = make(
    "svg",
    { viewBox: "0 0 360 166", role: "img", "aria-label": `${measure.title} by the number of clusters` },
    drawAxes(measure, ticks, yOf),
    ...allSeries.toReversed().map((series) => drawSeries(series, measure, yOf)),
    make("circle", { class: "ring", cx: xOf(best.clusters), cy: yOf(highest), r: 5.5 }),
  );
  const note = drawNote(`Best: ${measure.format(highest)}, with `, make("code", {}, settingOf(best)));
  return make("figure", {}, make("figcaption", {}, measure.title), note, svg);
}
