// Fills the page.

const ORIGINS = {
  brown: "by Brown clustering",
  exchange: "by Exchange clustering",
  kmeans: "by K-means",
  import: "imported",
};

function drawHeader() {
  const size = `${plural(tableProfile.words, "word")} in ${plural(data.clusters.length, "cluster")}`;
  document.title = `${data.name}: wordkin report`;
  byId("name").textContent = data.name;
  byId("summary").append(`${size}, ${ORIGINS[data.provenance.method]}, with`);
  // Each flag is a box of its own, or a line could break between its two hyphens.
  for (const flag of data.key.split(/ (?=--)/)) byId("summary").append(" ", make("code", {}, flag));
}

drawHeader();
drawTree();
drawMeasures();
if (data.coverage) drawCoverage(data.coverage);
searchBox.oninput = search;
search();
