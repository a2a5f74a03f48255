"""Peers that are Python, as programs: `python baselines.py NAME ARGUMENT...`. Each imports only what it needs."""

import sys


def _features(paths: str) -> dict[bytes, bytes]:
    with open(paths, "rb") as file:
        return {word: bits for bits, word, _ in (line.split(b"\t") for line in file)}


def feats(paths: str, treebank: str) -> None:
    """What `feats` does, as a plain loop over bytes."""
    table = {word: b"ClusterF=%s|ClusterS=%s" % (bits, bits[:4]) for word, bits in _features(paths).items()}
    write = sys.stdout.buffer.write
    with open(treebank, "rb") as file:
        for line in file:
            cells = line.split(b"\t")
            if len(cells) == 10 and (new := table.get(cells[2])):
                cells[5] = new if cells[5] == b"_" else cells[5] + b"|" + new
                line = b"\t".join(cells)
            write(line)


def neighbours(paths: str, treebank: str) -> None:
    """What `examples/scripts/neighbours.rhai` does, without sorting or escaping."""
    table, write = _features(paths), sys.stdout.buffer.write
    rows: list[list[bytes]] = []
    with open(treebank, "rb") as file:
        for line in file:
            if line[:1].isdigit():
                rows.append(line.split(b"\t"))
                continue
            clusters = [None, *(table.get(cells[2]) for cells in rows), None]
            for cells, before, after in zip(rows, clusters, clusters[2:], strict=False):
                items = [] if cells[5] == b"_" else [cells[5]]
                if after:
                    items.append(b"NextCluster=" + after)
                if before:
                    items.append(b"PreviousCluster=" + before)
                cells[5] = b"|".join(items) or b"_"
                write(b"\t".join(cells))
            rows.clear()
            write(line)


def cbow(corpus: str, output: str, dimensions: str, threads: str) -> None:
    from gensim.models import Word2Vec

    options = {
        "vector_size": int(dimensions),
        "workers": int(threads),
        "sample": 1e-4,
        "epochs": 1,
        "alpha": 0.05,
    }
    Word2Vec(corpus_file=corpus, **options).wv.save_word2vec_format(output, binary=True)


def kmeans(matrix: str, output: str) -> None:
    """From an array of unit vectors, which spares faiss the reading of a vector file."""
    import faiss
    import numpy as np

    rows = np.load(matrix)
    model = faiss.Kmeans(rows.shape[1], 500, niter=25, spherical=True)
    model.train(rows)
    np.save(output, model.index.search(rows, 1)[1][:, 0])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
