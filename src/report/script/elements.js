// The page's data, and helpers that make elements and write numbers.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const SVG_TAGS = ["svg", "g", "line", "text", "polyline", "circle", "title"];

// Strings become text nodes, so that no word is ever read as markup.
function make(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const drawNote = (...children) => make("p", { class: "note" }, ...children);

// A word in a right-to-left script must not change places with its neighbours.
const drawWord = (word) => make("bdi", {}, word);

function drawCountedWord({ word, count }, tag = "span") {
  const suffix = count > 0 ? make("small", {}, ` ${formatCount(count)}`) : "";
  return make(tag, {}, drawWord(word), suffix);
}

function drawTable(caption, headings, rows) {
  const head = make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading)));
  return make("table", {}, caption, make("thead", {}, head), make("tbody", {}, ...rows));
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

const formatCount = new Intl.NumberFormat("en").format;

const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

// Only all is 100%, and only none is 0%.
function percent(share, digits = 0) {
  const step = 10 ** -digits;
  const rounded = (100 * share).toFixed(digits);
  if (Number(rounded) === 100 && share < 1) return `>${100 - step}%`;
  if (Number(rounded) === 0 && share > 0) return `<${step}%`;
  return `${rounded}%`;
}
