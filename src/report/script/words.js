// Reads the word lists that word_lists.rs writes. An entry is a word, its count and its cluster's index.

const hasOwnCounts = data.words.order === "table_counts";

const ESCAPED = { "\\": "\\\\", "\n": "\\n", "\t": "\\t" };
const UNESCAPED = { "\\\\": "\\", "\\n": "\n", "\\t": "\t" };
const escapeWord = (word) => word.replace(/[\\\n\t]/g, (character) => ESCAPED[character]);
const unescapeWord = (field) => field.replace(/\\[\\nt]/g, (escape) => UNESCAPED[escape]);

// The entries of a cluster whose lines begin with `start`, which is escaped already. `turn` numbers them.
function* scanCluster(cluster, start) {
  const list = data.words.lists[cluster];
  const needle = `\n${start}`;
  let offset = list.indexOf(needle);
  for (let turn = 0; offset >= 0; turn++) {
    const tab = list.indexOf("\t", offset);
    const next = list.indexOf("\n", tab);
    const word = unescapeWord(list.slice(offset + 1, tab));
    const count = Number(list.slice(tab + 1, next < 0 ? list.length : next));
    yield { word, count, cluster, turn };
    offset = list.indexOf(needle, tab);
  }
}

// Among equal counts the clusters take turns, so that the first one does not fill a list.
const byRank = (a, b) => b.count - a.count || a.turn - b.turn || a.cluster - b.cluster;

// The commonest such entries of the clusters from `first` up to `end`.
function scanClusters(first, end, start, limit) {
  let best = [];
  let worstKept = null;
  for (let cluster = first; cluster < end; cluster++) {
    for (const entry of scanCluster(cluster, start)) {
      // Each list is in order, so nothing after an entry that is too rare can be wanted.
      if (worstKept && byRank(entry, worstKept) > 0) break;
      best.push(entry);
      if (best.length === 2 * limit) {
        best = best.sort(byRank).slice(0, limit);
        worstKept = best.at(-1);
      }
    }
  }
  return best.sort(byRank).slice(0, limit);
}

function findEntry(word) {
  return scanClusters(0, data.clusters.length, `${escapeWord(word)}\t`, 1)[0];
}

function entriesBeginning(start, limit = Infinity) {
  return scanClusters(0, data.clusters.length, escapeWord(start), limit);
}

function topEntries(node, limit) {
  return scanClusters(node.first, node.end, "", limit);
}
