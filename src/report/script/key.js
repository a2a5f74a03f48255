// The resolver's steps for a typed word, since the page cannot call Rust. Their data comes from the
// resolver, and a browser test holds the answers to those of `wordkin inspect`.

const PLACEHOLDERS = data.placeholders.map(([name, pattern]) => ({
  name,
  pattern: new RegExp(pattern, "u"),
}));

const ATTACHMENTS = new Set(data.attachments);

function lowerCase(word) {
  const lowered = word.toLowerCase();
  return (data.provenance.key.plain_i ? lowered.replaceAll("i\u0307", "i") : lowered).normalize("NFC");
}

// A key less its tag or morphology.
function withoutAttachment(key) {
  const mark = key.lastIndexOf("_");
  return mark > 0 && ATTACHMENTS.has(key.slice(mark)) ? key.slice(0, mark) : key;
}

// The word with `(` for `-LRB-` and so on.
function unescapeLeaf(leaf) {
  return data.leaf_spellings.reduce((word, [spelling, sign]) => word.replaceAll(spelling, sign), leaf);
}

function keyOf(typed, respell = (word) => word) {
  const whole = typed.normalize("NFC");
  const bare = withoutAttachment(whole);
  const attachment = whole.slice(bare.length);
  const word = respell(bare);
  const placeholder = PLACEHOLDERS.find(({ pattern }) => pattern.test(word));
  if (placeholder) return placeholder.name + attachment;
  return (data.provenance.key.lowercase ? lowerCase(word) : word) + attachment;
}

// A word given without its tag or morphology stands for all that the table has of it.
function lookUp(key) {
  const entry = findEntry(key);
  if (entry) return [entry];
  if (!ATTACHMENTS.size) return [];
  return entriesBeginning(`${key}_`).filter(({ word }) => withoutAttachment(word) === key);
}

// A corpus may have had either spelling of a bracket.
function resolve(typed) {
  const key = keyOf(typed);
  const entry = findEntry(key) ?? findEntry(keyOf(typed, unescapeLeaf));
  return entry ? [entry] : lookUp(key);
}

// A word's path through the trie of endings: its case, its shape, and its characters from the last.
function symbolsOf(key, hasCapital) {
  const shape = /[0-9]/.test(key) + 2 * /\p{Alphabetic}/u.test(key);
  const ending = [...key.replace(/[0-9]/g, "0")].reverse().map((sign) => sign.codePointAt(0));
  return [Number(hasCapital), shape, ...ending];
}

function longerEnding(node, symbol) {
  const { symbols, first_children } = data.endings;
  const first = first_children[node];
  const index = symbols.slice(first, first_children[node + 1]).indexOf(symbol);
  return index < 0 ? null : first + index;
}

// A typed word may lack the tag that the key needs, or be punctuation that the key leaves out.
function isImpossible(typed) {
  const { unit, drop_punctuation } = data.provenance.key;
  const whole = typed.normalize("NFC");
  const word = withoutAttachment(whole);
  const isPunctuation = /^(?:(?![%&#@‰§])[\p{P}`´])+$/u.test(unescapeLeaf(word));
  return (unit.endsWith("+tag") && word === whole) || (drop_punctuation && isPunctuation);
}

// The cluster that a word's spelling suggests, if the table guesses.
function guessCluster(typed) {
  if (data.endings.clusters.length === 0 || isImpossible(typed)) return null;
  const hasCapital = /^\p{Uppercase}/u.test(typed) && longerEnding(0, 1) !== null;
  let node = 0;
  for (const symbol of symbolsOf(keyOf(typed), hasCapital)) {
    const longer = longerEnding(node, symbol);
    if (longer === null) break;
    node = longer;
  }
  return data.endings.clusters[node];
}
