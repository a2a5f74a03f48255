// The tree of clusters. It is one stop for the Tab key, and the arrow keys move within it.
// Rows are siblings and not nested lists, so that a path of any length can be drawn.

const PREVIEW_WORDS = 10;
const LEVELS_OPEN_AT_FIRST = 3;

const tree = byId("tree");

function previewOf(node) {
  const entries = topEntries(node, PREVIEW_WORDS);
  // These marks isolate a right-to-left word as `bdi` does, at no cost in elements.
  return entries.map(({ word }) => `\u2068${word}\u2069`).join("  ");
}

function drawMainTag(node) {
  const { tags, taggedWords } = profileOf(node);
  if (taggedWords === 0) return "";
  const [tag, words] = tags[0];
  const base = make("span", { class: "faint" }, ` of ${formatCount(taggedWords)}`);
  return make("span", { class: "tag" }, `${tag} ${percent(words / taggedWords)}`, base);
}

function drawRow(node) {
  const siblings = childrenOf(node.parent);
  const toggle = make("span", { class: "toggle" });
  const path = make("span", { class: "path" }, node.label);
  const preview = make("span", { class: "preview" }, previewOf(node));
  const attributes = {
    class: "row",
    role: "treeitem",
    tabindex: -1,
    style: `--depth: ${node.depth - 1}`,
    "aria-level": node.depth,
    "aria-posinset": siblings.indexOf(node) + 1,
    "aria-setsize": siblings.length,
    onfocus: () => setTabStop(node),
    onkeydown: (event) => onTreeKey(event, node),
    onclick: (event) => {
      setTabStop(node);
      if (event.target === toggle && !node.isLeaf) setOpen(node, !node.isOpen);
      else chooseNode(node);
    },
  };
  const row = make("li", attributes, toggle, path, preview, drawMainTag(node));
  if (!node.isLeaf) row.ariaExpanded = false;
  return row;
}

function rowOf(node) {
  node.row ??= drawRow(node);
  return node.row;
}

// The rows that show below a node while it is open.
function rowsUnder(node) {
  const rows = [];
  const pending = childrenOf(node).toReversed();
  while (pending.length > 0) {
    const next = pending.pop();
    rows.push(rowOf(next));
    if (next.isOpen) pending.push(...childrenOf(next).toReversed());
  }
  return rows;
}

function setOpen(node, isOpen) {
  if (node.isLeaf || node.isOpen === isOpen) return;
  node.isOpen = isOpen;
  node.row.ariaExpanded = isOpen;
  if (isOpen) node.row.after(...rowsUnder(node));
  else rowsUnder(node).forEach((row) => row.remove());
}

let tabStop = null;

function setTabStop(node) {
  if (tabStop) tabStop.row.tabIndex = -1;
  tabStop = node;
  node.row.tabIndex = 0;
}

let chosenNode = null;

// Highlights one row, or none.
function markChosen(node) {
  chosenNode?.row.classList.remove("chosen");
  chosenNode?.row.removeAttribute("aria-selected");
  chosenNode = node;
  chosenNode?.row.classList.add("chosen");
  chosenNode?.row.setAttribute("aria-selected", true);
}

// Opens the way to a cluster, highlights its row and returns its node.
function revealCluster(cluster) {
  let node = root;
  do {
    node = childrenOf(node).find((child) => covers(child, cluster));
    setOpen(node, true);
  } while (!node.isLeaf);
  markChosen(node);
  setTabStop(node);
  // `scrollIntoView` would move the whole page away from the search box.
  tree.scrollTop = node.row.offsetTop - tree.clientHeight / 2;
  return node;
}

function onTreeKey(event, node) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  switch (event.key) {
    case "ArrowDown":
      node.row.nextElementSibling?.focus();
      break;
    case "ArrowUp":
      node.row.previousElementSibling?.focus();
      break;
    case "ArrowRight":
      if (node.isOpen) node.row.nextElementSibling.focus();
      else setOpen(node, true);
      break;
    case "ArrowLeft":
      if (node.isOpen) setOpen(node, false);
      else node.parent.row?.focus();
      break;
    case "Home":
      tree.firstElementChild.focus();
      break;
    case "End":
      tree.lastElementChild.focus();
      break;
    case "Enter":
    case " ":
      chooseNode(node);
      break;
    default:
      return;
  }
  event.preventDefault();
}

function describeRows() {
  const sentences = [];
  if (data.words.order === "shuffled") {
    sentences.push("The table has no counts, so rows show a sample of their words.");
  }
  if (tableProfile.taggedWords > 0) {
    sentences.push("Tags are counted over the words of a row that the treebank has.");
  }
  return sentences.join(" ");
}

function drawTree() {
  byId("tree-title").textContent = data.has_paths ? "Cluster tree" : "Clusters";
  byId("tree-note").textContent = describeRows();
  tree.append(...rowsUnder(root));
  let level = childrenOf(root);
  setTabStop(level[0]);
  if (!data.has_paths) return;
  for (let depth = 0; depth < LEVELS_OPEN_AT_FIRST; depth++) {
    level = level.filter((node) => !node.isLeaf);
    level.forEach((node) => setOpen(node, true));
    level = level.flatMap(childrenOf);
  }
}
