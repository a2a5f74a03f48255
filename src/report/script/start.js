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
  byId("summary").append(`${size}, ${ORIGINS[data.provenance.method]}, with `, make("code", {}, data.key));
}

drawHeader();
drawTree();
drawMeasures();
if (data.coverage) drawCoverage(data.coverage);
searchBox.oninput = search;
search();
