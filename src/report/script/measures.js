// The measures at each granularity, as plots and as tables. Only the settings that the table has are offered.

const decimal = (value) => value.toFixed(4);

const MEASURES = [
  { field: "ami", title: "AMI, in bits", format: decimal, formatTick: String },
  { field: "purity", title: "Purity", format: (share) => percent(share, 2), formatTick: percent },
  { field: "adjusted_mi", title: "Adjusted MI", format: decimal, formatTick: String },
].filter(({ field }) => data.points.some((point) => point[field] !== null));

const isWhole = (point) => point.bits === null && point.clusters === data.clusters.length;

function settingOf(point) {
  if (isWhole(point)) return "all clusters";
  return point.bits === null ? `clusters=${point.clusters}` : `bits=${point.bits}`;
}

// Of equal values, the one that needs the fewest clusters is best.
function bestPoint({ field }) {
  return data.points.toSorted((a, b) => b[field] - a[field] || a.clusters - b.clusters)[0];
}

// Imported paths have no merge order, so there the whole table ends the series of prefixes.
function seriesOfPoints() {
  const cuts = data.points.filter((point) => point.bits === null);
  const prefixes = data.points.filter((point) => point.bits !== null);
  const byPrefix = { kind: "prefix", name: "By prefix (bits=N)", points: prefixes };
  if (cuts.every(isWhole)) return [{ ...byPrefix, points: [...prefixes, ...cuts] }];
  return [{ kind: "cut", name: "By merge order (clusters=N)", points: cuts }, byPrefix];
}

function drawValue(point, measure, marksBest) {
  const text = measure.format(point[measure.field]);
  const isBest = point[measure.field] === bestPoint(measure)[measure.field];
  if (!marksBest || !isBest) return make("td", {}, text);
  const star = make("span", { role: "img", "aria-label": "best" }, "★");
  return make("td", { class: "best" }, star, ` ${text}`);
}

function drawValues(caption, points, marksBest) {
  const rows = points.map((point) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, settingOf(point)),
      make("td", {}, formatCount(point.clusters)),
      ...MEASURES.map((measure) => drawValue(point, measure, marksBest)),
    ),
  );
  return drawTable(caption, ["Setting", "Clusters", ...MEASURES.map(({ title }) => title)], rows);
}

function drawComparison() {
  const allSeries = seriesOfPoints();
  const legend = make("p", { class: "legend note" }, make("span", {}, "Against the number of clusters"));
  const plots = make("div", { id: "plots", class: "columns" });
  const tables = make("div", { class: "columns" });
  for (const measure of MEASURES) plots.append(drawPlot(measure, allSeries));
  for (const { kind, name, points } of allSeries) {
    legend.append(make("span", { class: kind }, `● ${name}`));
    tables.append(drawValues(make("caption", { class: kind }, name), points, true));
  }
  const caution = drawNote("★ marks the best value of a measure. ", cautionAboutBest());
  return [legend, plots, tables, caution];
}

function cautionAboutBest() {
  if (tableProfile.taggedWords === 0) {
    return "AMI never falls as clusters are split, so see where it levels off.";
  }
  return "AMI and purity never fall as clusters are split, while adjusted MI corrects for chance.";
}

function describeTagMeasures() {
  if (tableProfile.taggedWords === 0) {
    return "Purity and adjusted MI need a --treebank with tags that shares words with the table.";
  }
  const words = plural(tableProfile.taggedWords, "word");
  return `Purity and adjusted MI rest on the ${words} that the table shares with the treebank.`;
}

function drawInflation() {
  const sizes = data.points.filter((point) => point.is_inflated).map((point) => point.clusters);
  if (sizes.length === 0) return "";
  const from = plural(Math.min(...sizes), "cluster");
  return drawNote(`From ${from} on, the text is so small that chance inflates the AMI. Give a larger --corpus.`);
}

function drawMeasures() {
  const section = byId("measures");
  section.append(make("h2", {}, "Measures"));
  if (data.points.length === 0) {
    const advice = "Give --corpus for AMI, and --treebank for tags, purity, adjusted MI and coverage.";
    section.append(drawNote(advice));
    return;
  }
  const hasChoice = data.points.some((point) => point.clusters < data.clusters.length);
  if (hasChoice) section.append(...drawComparison());
  else section.append(drawValues("", data.points.filter(isWhole), false));
  section.append(drawInflation(), drawNote(describeTagMeasures()));
}
