// The search box, and the choice of a row. Both keep the answer, the tree and the panel in step.

const MOST_SUGGESTIONS = 6;

const searchBox = byId("search");
const matches = byId("matches");

// The entry that the search has on show, if any.
let foundEntry = null;

function showEntry(entry) {
  foundEntry = entry;
  showNode(revealCluster(entry.cluster), entry);
}

function drawAnswer(entry) {
  const label = make("code", {}, data.clusters[entry.cluster].cluster);
  const word = make("strong", {}, drawWord(entry.word));
  return make("p", { class: "answer" }, word, " is in cluster ", label, ".");
}

// One button for each tag or morphology that the table has of a word.
function drawVariants(entries) {
  const buttons = entries.map((entry, index) => {
    const onclick = () => {
      buttons.forEach((button, other) => (button.ariaPressed = other === index));
      matches.querySelector(".answer").replaceWith(drawAnswer(entry));
      showEntry(entry);
    };
    return make("button", { onclick, "aria-pressed": index === 0 }, drawWord(entry.word));
  });
  const label = make("span", { class: "faint" }, `${plural(entries.length, "key")}: `);
  return make("p", { class: "variants" }, label, ...buttons);
}

// The commonest words that begin like the typed one. Stray spaces and the wrong case are forgiven here.
function suggestionsFor(typed, found) {
  const word = typed.trim().normalize("NFC");
  if (word === "") return [];
  const lower = lowerCase(word);
  const capitalised = lower.replace(/^./u, (initial) => initial.toUpperCase());
  const suggestions = new Map();
  for (const start of new Set([keyOf(word), word, lower, capitalised])) {
    const whole = lookUp(start);
    const longer = entriesBeginning(start, MOST_SUGGESTIONS + found.length);
    for (const entry of [...whole, ...longer]) suggestions.set(entry.word, entry);
  }
  for (const entry of found) suggestions.delete(entry.word);
  return [...suggestions.values()].slice(0, MOST_SUGGESTIONS);
}

function drawSuggestions(entries) {
  if (entries.length === 0) return "";
  const buttons = entries.map((entry) => {
    const onclick = () => {
      searchBox.value = entry.word;
      showFound([entry]);
      // The button is gone, and from here the next Tab leads into the cluster.
      panel.focus({ preventScroll: true });
    };
    return make("button", { onclick }, drawWord(entry.word));
  });
  return make("p", { class: "suggestions" }, make("span", { class: "faint" }, "Suggestions: "), ...buttons);
}

function showFound(entries) {
  matches.replaceChildren(drawAnswer(entries[0]), entries.length > 1 ? drawVariants(entries) : "");
  showEntry(entries[0]);
}

function showMissing(typed, key) {
  const answer = make("p", { class: "answer" }, make("strong", {}, "Not in the table."));
  if (key !== typed) answer.append(" Its key is ", make("code", {}, drawWord(key)), ".");
  matches.replaceChildren(answer);
  panel.replaceChildren();
  const guess = guessCluster(typed);
  if (guess === null) return;
  answer.append(" Its cluster is guessed to be ", make("code", {}, data.clusters[guess].cluster), ".");
  showNode(revealCluster(guess), null);
}

function search() {
  const typed = searchBox.value;
  foundEntry = null;
  markChosen(null);
  if (typed === "") {
    matches.replaceChildren();
    showNode(root, null);
    return;
  }
  const key = keyOf(typed);
  const entries = resolve(typed);
  if (entries.length > 0) showFound(entries);
  else showMissing(typed, key);
  matches.append(drawSuggestions(suggestionsFor(typed, entries)));
}

// A search stays on show only while the chosen row holds its word.
function chooseNode(node) {
  if (!foundEntry || !covers(node, foundEntry.cluster)) {
    foundEntry = null;
    searchBox.value = "";
    matches.replaceChildren();
  }
  markChosen(node);
  showNode(node, foundEntry);
  bringPanelIntoView();
}
