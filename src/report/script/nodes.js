// The tree's nodes. Clusters are sorted by label, so a node covers a run of them, from `first` up to `end`.

// A longer list of flat classes is folded into groups.
const MOST_CLASSES_IN_A_LIST = 1000;
const GROUPS_IN_A_LIST = 100;

function sharedPrefix(low, high) {
  let length = 0;
  while (length < low.length && low[length] === high[length]) length++;
  return low.slice(0, length);
}

function makeNode(first, end, parent) {
  const low = data.clusters[first].cluster;
  const high = data.clusters[end - 1].cluster;
  const isLeaf = end - first === 1;
  const label = data.has_paths || isLeaf ? sharedPrefix(low, high) : `${low} to ${high}`;
  const depth = parent ? parent.depth + 1 : 0;
  return { first, end, parent, depth, label, isLeaf, isOpen: false };
}

const root = makeNode(0, data.clusters.length, null);

// Clusters with the same value here belong to the same child of the node.
function branchOf(node, cluster) {
  if (data.has_paths) return data.clusters[cluster].cluster[node.label.length];
  const size = node.end - node.first;
  if (size <= MOST_CLASSES_IN_A_LIST) return cluster;
  return Math.floor((cluster - node.first) / Math.ceil(size / GROUPS_IN_A_LIST));
}

// Children are made when they are first asked for, which keeps a large table light.
function childrenOf(node) {
  if (node.children) return node.children;
  node.children = [];
  let start = node.first;
  for (let cluster = start + 1; cluster <= node.end; cluster++) {
    if (cluster < node.end && branchOf(node, cluster) === branchOf(node, start)) continue;
    node.children.push(makeNode(start, cluster, node));
    start = cluster;
  }
  return node.children;
}

const covers = (node, cluster) => node.first <= cluster && cluster < node.end;

// What a node's clusters hold together. Its tags come with their numbers of words, commonest first.
function profileOf(node) {
  const clusters = data.clusters.slice(node.first, node.end);
  const tags = new Map();
  for (const cluster of clusters) {
    for (const [tag, share] of cluster.tags) {
      const words = Math.round(share * cluster.tagged_types);
      tags.set(tag, (tags.get(tag) ?? 0) + words);
    }
  }
  return {
    words: sum(clusters, (cluster) => cluster.types),
    tokens: sum(clusters, (cluster) => cluster.tokens),
    rareWords: sum(clusters, (cluster) => Math.round(cluster.rare * cluster.types)),
    taggedWords: sum(clusters, (cluster) => cluster.tagged_types),
    tags: [...tags].sort((a, b) => b[1] - a[1]),
  };
}

const tableProfile = profileOf(root);
