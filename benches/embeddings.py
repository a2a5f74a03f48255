"""word2vec beside pWord2Vec and gensim, and K-means beside faiss."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from .harness import BASELINE, THREADS, WORK, corpus, heading, peer, ratio, row, seconds, sh, timed

# With `corpus_file`, each gensim thread lowers the rate for its own share alone, so it never reaches zero.
GENSIM_MEAN_RATE = 0.05 * (1 - 0.5 / THREADS)


def load(name: str) -> Any:
    return KeyedVectors.load_word2vec_format(WORK / name, binary=True, unicode_errors="replace")


def quality(name: str) -> str:
    """Analogy accuracy among the commonest 30,000 words, and Spearman's ρ on WordSim-353 and SimLex-999."""
    vectors = load(name)
    analogies = vectors.evaluate_word_analogies(datapath("questions-words.txt"), restrict_vocab=30_000)[0]
    similarities = [
        vectors.evaluate_word_pairs(datapath(pairs))[1][0] for pairs in ("wordsim353.tsv", "simlex999.txt")
    ]
    return f"{100 * analogies:.1f}%, {similarities[0]:.2f}, {similarities[1]:.2f}"


def mean_cosine(rows: Any, clusters: Any) -> str:
    sums = np.zeros((clusters.max() + 1, rows.shape[1]))
    np.add.at(sums, clusters, rows)
    return f"{np.linalg.norm(sums, axis=1).sum() / len(rows):.4f}"


def main() -> None:
    text = corpus("en-large")
    heading("Work", "wordkin", "Quality", "Peer", "Its time", "Its quality", "Ratio")
    for dimensions in (100, 300):
        embed = f"wordkin embed {text} --dim {dimensions} --sample 1e-4"
        flags = f"-size {dimensions} -window 5 -negative 5 -sample 1e-4 -min-count 5 -threads {THREADS} -iter 1 -binary 1"
        for model, name, command in [
            ("skipgram", "pWord2Vec", f"{peer('pWord2Vec')} -train {text} -output theirs.bin {flags}"),
            ("cbow", "gensim", f"{BASELINE} cbow {text} theirs.bin {dimensions} {THREADS}"),
        ]:
            rate = f"--alpha {GENSIM_MEAN_RATE * 2}" if name == "gensim" else ""
            ours = timed(f"{embed} --model {model} --epochs 1 {rate} -o ours.bin", fresh="ours.bin")
            theirs = timed(command, fresh="theirs.bin")
            cells = [
                seconds(ours),
                quality("ours.bin"),
                name,
                seconds(theirs),
                quality("theirs.bin"),
                ratio(theirs, ours),
            ]
            row(f"{model}, {dimensions} dimensions", *cells)

        trained = f"trained-{dimensions}.bin"
        if not (WORK / trained).exists():
            sh(f"{embed} --min-count 3 -o {trained}")
        vectors = load(trained)
        np.save(WORK / "rows.npy", rows := vectors.get_normed_vectors())
        ours = timed(f"wordkin build kmeans --vectors {trained} -k 500 -o kmeans.kin", 3, fresh="kmeans.kin")
        theirs = timed(f"{BASELINE} kmeans rows.npy clusters.npy", 3)
        classes = dict(line.split("\t") for line in sh("wordkin export kmeans.kin").rstrip("\n").split("\n"))
        clusters = [
            np.array([int(classes[word]) for word in vectors.index_to_key]),
            np.load(WORK / "clusters.npy"),
        ]
        cosines = [mean_cosine(rows, found) for found in clusters]
        cells = [seconds(ours), cosines[0], "faiss", seconds(theirs), cosines[1], ratio(theirs, ours)]
        row(f"K-means, {len(rows):,} × {dimensions}", *cells)
