// The panel that shows the chosen cluster, or all the clusters under a node.

const WORDS_AT_FIRST = 60;
const MOST_WORDS_IN_A_STEP = 2000;
const MOST_TAGS = 5;

const ORDERS = {
  table_counts: "commonest first",
  corpus_counts: "by their counts in the corpus",
  file: "in the file’s order",
  shuffled: "in random order",
};

const panel = byId("cluster");

function titleOf(node) {
  if (node.isLeaf) return `Cluster ${node.label}`;
  if (node === root) return "All clusters";
  if (!data.has_paths) return `Clusters ${node.label}`;
  return `${plural(node.end - node.first, "cluster")} under ${node.label}`;
}

function describeSize({ words, tokens, rareWords }) {
  if (!hasOwnCounts) return `${plural(words, "word")}.`;
  const rare = `${percent(rareWords / words)} of the words occur at most ten times`;
  return `${plural(words, "word")}, ${plural(tokens, "token")}; ${rare}.`;
}

function drawTags({ tags, taggedWords }) {
  if (tableProfile.taggedWords === 0) return "";
  if (taggedWords === 0) return drawNote("The treebank has none of these words.");
  const note = drawNote(`Of ${plural(taggedWords, "word")} in the treebank:`);
  for (const [tag, words] of tags.slice(0, MOST_TAGS)) {
    note.append(" ", make("span", { class: "tag" }, `${tag} ${percent(words / taggedWords)}`));
  }
  return note;
}

// The word that was searched for comes first, so that it is in view however rare it is.
function drawWords(node, total, found) {
  const list = make("p", { class: "words", tabindex: 0, role: "group", "aria-label": "Words" });
  const status = make("span", { class: "note", "aria-live": "polite" });
  const more = make("button", { class: "more", onclick: showMore }, "More words");
  if (found) list.append(drawCountedWord(found, "mark"));

  function fill(limit) {
    const others = topEntries(node, limit).filter(({ word }) => word !== found?.word);
    const drawn = list.childElementCount - (found ? 1 : 0);
    list.append(...others.slice(drawn).map((entry) => drawCountedWord(entry)));
    const shown = list.childElementCount;
    status.textContent = `${formatCount(shown)} of ${plural(total, "word")}, ${ORDERS[data.words.order]}`;
    more.hidden = shown === total;
  }

  function showMore() {
    const shown = list.childElementCount;
    fill(shown + Math.min(3 * shown, MOST_WORDS_IN_A_STEP));
    list.scrollTop = list.children[shown].offsetTop;
    // The keyboard would lose its place on a button that is gone.
    if (more.hidden) list.focus();
  }

  fill(WORDS_AT_FIRST);
  return [list, make("footer", {}, status, more)];
}

function showNode(node, found) {
  const profile = profileOf(node);
  panel.replaceChildren(
    make("h2", {}, titleOf(node)),
    drawNote(describeSize(profile)),
    drawTags(profile),
    ...drawWords(node, profile.words, found),
  );
}

// In a narrow window the panel is above the tree, so a choice made there may be out of sight.
function bringPanelIntoView() {
  const { top } = panel.getBoundingClientRect();
  if (top >= 0 && top < innerHeight / 2) return;
  panel.focus({ preventScroll: true });
  panel.scrollIntoView();
}
