"use strict";
// Words reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const count = (number) => number.toLocaleString("en");
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function make(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "g", "line", "text", "polyline", "circle", "title"].includes(tag);
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

// The tree. A node covers a run of clusters, which are sorted by label, and is drawn only once it is opened.

function makeNode(first, end) {
  const [low, high] = [data.clusters[first].cluster, data.clusters[end - 1].cluster];
  let shared = 0;
  while (shared < low.length && low[shared] === high[shared]) shared++;
  return { first, end, isLeaf: end - first === 1, path: data.has_paths || low === high ? low.slice(0, shared) : `${low} to ${high}` };
}

function childrenOf(node) {
  if (node.children) return node.children;
  const perGroup = node.end - node.first > 1000 ? Math.ceil((node.end - node.first) / 100) : 1;
  const group = (index) => (data.has_paths ? data.clusters[index].cluster[node.path.length] : Math.floor(index / perGroup));
  node.children = [];
  for (let start = node.first, index = start + 1; index <= node.end; index++) {
    if (index < node.end && group(index) === group(start)) continue;
    node.children.push(makeNode(start, index));
    start = index;
  }
  return node.children;
}

function topWords(node, limit) {
  const words = [];
  for (let cluster = node.first; cluster < node.end; cluster++) {
    for (const line of data.words[cluster].split("\n", limit + 1).slice(1)) {
      const [word, times] = line.split("\t");
      words.push({ word, times: Number(times) });
    }
  }
  return words.sort((a, b) => b.times - a.times).slice(0, limit);
}

function tagsOf(node) {
  const clusters = data.clusters.slice(node.first, node.end);
  const [types, total] = [new Map(), sum(clusters, (cluster) => cluster.tagged_types)];
  for (const cluster of clusters) {
    for (const [tag, share] of cluster.tags) types.set(tag, (types.get(tag) ?? 0) + (share * cluster.tagged_types) / total);
  }
  return [...types].sort((a, b) => b[1] - a[1]).map(([tag, share]) => make("span", { class: "tag" }, `${tag} ${percent(share)}`));
}

function drawNode(node) {
  const words = topWords(node, 10).map(({ word }) => word).join("  ");
  const path = make("span", { class: "path" }, node.path);
  const label = make("button", { class: "label", onclick: () => choose(node) }, path, ...tagsOf(node).slice(0, 1), words);
  node.toggle = node.isLeaf
    ? make("span", { class: "toggle" })
    : make("button", { class: "toggle", "aria-label": "Open or close", onclick: () => setOpen(node, !node.list || node.list.hidden) }, "▸");
  node.row = make("div", { class: "row" }, node.toggle, label);
  return make("li", {}, node.row);
}

function setOpen(node, open) {
  if (node.isLeaf) return;
  node.list ??= node.row.parentNode.appendChild(make("ul", {}, ...childrenOf(node).map(drawNode)));
  node.list.hidden = !open;
  node.toggle.textContent = open ? "▾" : "▸";
  node.toggle.setAttribute("aria-expanded", open);
}

const wordList = (words) =>
  make("p", { class: "words" }, ...words.map(({ word, times }) => make("span", {}, word, times ? make("small", {}, ` ${count(times)}`) : "")));

function choose(node, limit = 60) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  node.row.classList.add("chosen");
  const clusters = data.clusters.slice(node.first, node.end);
  const [types, tokens] = [sum(clusters, (cluster) => cluster.types), sum(clusters, (cluster) => cluster.tokens)];
  const rare = sum(clusters, (cluster) => cluster.rare * cluster.types) / types;
  byId("cluster").replaceChildren(
    make("h2", {}, node.isLeaf ? `Cluster ${node.path}` : `${count(clusters.length)} clusters under ${node.path}`),
    make("p", { class: "faint" }, `${count(types)} words`, tokens ? `, ${count(tokens)} tokens; ${percent(rare)} of the words are rare` : ""),
    make("p", {}, ...tagsOf(node).slice(0, 6).flatMap((tag) => [tag, " "])),
    wordList(topWords(node, limit)),
    limit < Math.min(types, 5000) ? make("button", { class: "more", onclick: () => choose(node, 4 * limit) }, "More words") : "",
  );
}

const root = makeNode(0, data.clusters.length);
const topNodes = root.isLeaf ? [root] : childrenOf(root);

function reveal(cluster) {
  let node = { children: topNodes };
  do {
    node = node.children.find((child) => cluster < child.end);
    setOpen(node, true);
  } while (!node.isLeaf);
  choose(node);
  byId("tree").scrollTop = node.row.offsetTop - byId("tree").clientHeight / 2;
}

// Search: the exact word first, then the commonest words that begin the same way.

function search() {
  const typed = byId("search").value.trim().normalize("NFC");
  const found = [];
  for (const start of new Set(typed ? [typed, data.lowercase ? typed.toLowerCase() : typed] : [])) {
    data.words.forEach((list, cluster) => {
      const places = new Set([list.indexOf(`\n${start}\t`), list.indexOf(`\n${start}`)]);
      for (const place of [...places].filter((place) => place >= 0)) {
        const tab = list.indexOf("\t", place);
        const word = list.slice(place + 1, tab);
        found.push({ cluster, word, isExact: word === start, times: parseInt(list.slice(tab + 1, tab + 22), 10) });
      }
    });
  }
  found.sort((a, b) => b.isExact - a.isExact || b.times - a.times);
  const buttons = found.slice(0, 10).map(({ cluster, word }) => make("button", { onclick: () => reveal(cluster) }, word));
  byId("matches").replaceChildren(...(typed && !found.length ? ["Not in the table."] : buttons));
  if (found[0]?.isExact) reveal(found[0].cluster);
}

// Plots against the number of clusters, on a logarithmic axis.

function plot(title, measure, format) {
  const points = data.points.filter((point) => point[measure] !== null);
  if (!points.length) return "";
  const [left, right, top, bottom] = [34, 350, 12, 140];
  const most = Math.max(...points.map((point) => point[measure]), 1e-3);
  const magnitude = 10 ** Math.floor(Math.log10(most / 4));
  const step = magnitude * [1, 2, 5, 10].find((factor) => 5 * factor * magnitude >= most);
  const ticks = Math.ceil(most / step);
  const x = (clusters) => left + ((right - left) * Math.log(clusters)) / Math.log(Math.max(data.clusters.length, 2));
  const y = (value) => bottom - ((bottom - top) * Math.max(value, 0)) / (ticks * step);
  const svg = make("svg", { viewBox: "0 0 360 160", role: "img", "aria-label": `${title} by the number of clusters` });
  for (let tick = 0; tick <= ticks; tick++) {
    const height = y(tick * step);
    svg.append(make("line", { x1: left, x2: right, y1: height, y2: height }));
    svg.append(make("text", { x: left - 5, y: height + 3, "text-anchor": "end" }, format(tick * step)));
  }
  for (let clusters = 1; clusters <= data.clusters.length; clusters *= 4) {
    svg.append(make("text", { x: x(clusters), y: bottom + 14, "text-anchor": "middle" }, count(clusters)));
  }
  for (const kind of ["prefix", "cut"]) {
    const series = points.filter((point) => (point.bits !== null) === (kind === "prefix"));
    const group = make("g", { class: kind }, make("polyline", { points: series.map((p) => `${x(p.clusters)},${y(p[measure])}`).join(" ") }));
    for (const point of series) {
      const [cx, cy] = [x(point.clusters), y(point[measure])];
      const option = point.bits ? `bits=${point.bits}, ${point.clusters} clusters` : `clusters=${point.clusters}`;
      group.append(make("circle", { cx, cy, r: 2.6 }, make("title", {}, `${option}: ${point[measure].toFixed(4)}`)));
      if (point.bits && point.bits <= 10) group.append(make("text", { x: cx, y: cy + 13, "text-anchor": "middle" }, `${point.bits}`));
    }
    svg.append(group);
  }
  return make("figure", {}, make("figcaption", {}, title), svg);
}

function drawPlots() {
  if (!data.points.length) return [make("p", { class: "faint" }, "Give --treebank or --corpus for plots of AMI, purity and adjusted MI.")];
  const short = (value) => `${Number(value.toPrecision(3))}`;
  const cuts = make("span", { class: "cut" }, "● by merge order (clusters=N)");
  const prefixes = make("span", { class: "prefix" }, "● by prefix (bits=N, numbered)");
  const legend = make("p", { class: "faint" }, "Against the number of clusters", ...(data.has_paths ? [":  ", cuts, "  ", prefixes] : []));
  return [plot("AMI, in bits", "ami", short), plot("Purity", "purity", percent), plot("Adjusted MI", "adjusted_mi", short), legend];
}

function drawCoverage({ tokens, by_min_count: rows, misses }) {
  const row = (cell, values) => make("tr", {}, ...values.map((value) => make(cell, {}, value)));
  return [
    make("h2", {}, "Coverage of the treebank"),
    make("p", { class: "faint" }, `${count(tokens)} tokens, without punctuation`),
    make("table", {}, row("th", ["Minimum count", "Tokens", "Types"]), ...rows.map((r) => row("td", [`${r.min_count}`, percent(r.tokens, 1), percent(r.types, 1)]))),
    make("p", { class: "faint" }, misses.length ? "The commonest misses" : ""),
    wordList(misses.map(([word, times]) => ({ word, times }))),
  ];
}

document.title = `${data.name}: wordkin report`;
byId("name").textContent = data.name;
byId("summary").append(
  `${count(sum(data.clusters, (cluster) => cluster.types))} words in ${count(data.clusters.length)} clusters, by ${data.provenance.method} with `,
  make("code", {}, data.key),
);
byId("plots").append(...drawPlots());
byId("tree").append(...topNodes.map(drawNode));
for (let level = topNodes, depth = 0; data.has_paths && depth < 3; depth++) {
  level.forEach((node) => setOpen(node, true));
  level = level.flatMap((node) => node.children ?? []);
}
choose(topNodes[0]);
if (data.coverage) byId("coverage").append(...drawCoverage(data.coverage));
byId("search").oninput = search;
