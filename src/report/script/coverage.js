// How much of the treebank the table covers.

function drawCoverageRows(rows) {
  if (!hasOwnCounts) {
    const { tokens, types } = rows[0];
    const shares = `${percent(tokens, 1)} of the tokens and ${percent(types, 1)} of the types`;
    return make("p", {}, `The table has ${shares}.`);
  }
  const drawShares = (row) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, formatCount(row.min_count)),
      make("td", {}, percent(row.tokens, 1)),
      make("td", {}, percent(row.types, 1)),
    );
  return drawTable("", ["Minimum count", "Tokens", "Types"], rows.map(drawShares));
}

function drawMisses(misses) {
  if (misses.length === 0) return "";
  const words = misses.map(([word, count]) => drawCountedWord({ word, count }));
  return make("div", {}, make("h3", {}, "The commonest misses"), make("p", { class: "words" }, ...words));
}

function drawGuessed(guessed) {
  if (!guessed) return "";
  const shares = `${percent(guessed.tokens, 1)} of the tokens and ${percent(guessed.types, 1)} of the types`;
  return make("p", {}, `The table lacks ${shares}, and has guessed their clusters from their spelling.`);
}

function drawCoverage({ tokens, types, by_min_count, guessed, misses }) {
  byId("coverage").append(
    make("h2", {}, "Coverage of the treebank"),
    drawNote(`Of its ${plural(tokens, "token")} and ${plural(types, "type")}, without punctuation.`),
    make("div", { class: "columns" }, drawCoverageRows(by_min_count), drawMisses(misses)),
    drawGuessed(guessed),
  );
}
