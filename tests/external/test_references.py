"""Our measures and files, held to scikit-learn, SciPy, gensim and the neutral AMI script."""

import json
import runpy
from collections import Counter, defaultdict
from pathlib import Path

import pytest


@pytest.mark.parametrize("threshold", [1, 5])
def test_agreement_and_correlations(sh, data, threshold):
    metrics, stats = pytest.importorskip("sklearn.metrics"), pytest.importorskip("scipy.stats")
    sh("wordkin apply data/ud/en-ewt/en_ewt-ud-dev.conllu.zst --for malt > t.conll")
    sh("wordkin build exchange t.conll -k 18 --stochastic --passes 8 --keep-passes passes -o t.kin")
    found = json.loads(
        sh(
            f"wordkin eval clusters passes/*.kin --corpus t.conll --tagged t.conll --threshold {threshold} --json"
        )
    )
    tags = defaultdict(Counter)
    for row in (line.split("\t") for line in Path("t.conll").read_text().splitlines() if line):
        tags[row[1]][row[3]] += 1
    commonest = {
        word: min(uses, key=lambda tag: (-uses[tag], tag))
        for word, uses in tags.items()
        if uses.total() >= threshold
    }
    for table in found["tables"]:
        classes = dict(line.split("\t") for line in sh(f"wordkin export {table['table']}").splitlines())
        labels = list(commonest.values()), [classes[word] for word in commonest]
        tokens = zip(
            *((tag, classes[word]) for word in commonest for tag in tags[word].elements()), strict=True
        )
        assert table["adjusted_mi"] == pytest.approx(metrics.adjusted_mutual_info_score(*labels), abs=1e-9)
        assert table["v_measure"] == pytest.approx(metrics.v_measure_score(*labels), abs=1e-9)
        assert table["token_v_measure"] == pytest.approx(metrics.v_measure_score(*tokens), abs=1e-9)
    assert {"purity", "adjusted_mi"} <= found["correlations"].keys()
    for name, ours in found["correlations"].items():
        series = [[table[key] for table in found["tables"]] for key in ("ami", name)]
        assert ours["pearson"] == pytest.approx(stats.pearsonr(*series)[0], abs=1e-9)
        assert ours["spearman"] == pytest.approx(stats.spearmanr(*series)[0], abs=1e-9)


@pytest.mark.parametrize("clusters", ["wcluster.paths", "clustercat.tsv"])
@pytest.mark.parametrize(("min_count", "stream"), [(1, False), (5, False), (5, True)])
def test_ami(sh, data, clusters, min_count, stream):
    pytest.importorskip("numpy")
    corpus, clusters = "data/formats/en-100k.txt", f"data/formats/clusters/{clusters}"
    sh(f"wordkin import {clusters} -o t.kin")
    ours = json.loads(
        sh(
            f"wordkin eval clusters t.kin --corpus {corpus} --min-count {min_count} {'--stream' * stream} --json"
        )
    )
    assert ours["ami"] == pytest.approx(
        runpy.run_path("tools/ami.py")["ami"](corpus, clusters, min_count, stream)[0], abs=1e-9
    )


def test_gensim_loads_both_forms_and_finds_our_neighbours(sh):
    models = pytest.importorskip("gensim.models")
    Path("spaced.conllu").write_text("1\t10 000\t_\t_\t_\t_\t_\t_\t_\t_\n\n")
    sh(
        "for name in v.vec v.bin; do wordkin embed examples/corpus.txt spaced.conllu --min-count 1 --threads 1 -o $name; done"
    )
    text, binary = (
        models.KeyedVectors.load_word2vec_format(name, binary=name == "v.bin") for name in ("v.vec", "v.bin")
    )
    assert text.index_to_key == binary.index_to_key and abs(text.vectors - binary.vectors).max() < 6e-7
    assert sh("wordkin inspect v.bin dog -n 5").split()[2::2] == [
        word for word, _ in binary.most_similar("dog", topn=5)
    ]
