"""The real parsers and scorers, on what the targets write."""

import json
import random
import re
from pathlib import Path

import pytest

FEATS = "--step 'feats table=t.kin'"


def rows(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines() if line.split("\t")[0].isdigit()]


def scores(sh, arguments):
    return json.loads(sh(f"wordkin eval {arguments} --json"))


@pytest.fixture
def french(sh, data):
    """Comments, multiword tokens, no XPOS, and words with spaces."""
    sh("wordkin split data/ud/fr-sequoia/fr_sequoia-ud-dev.conllu.zst --held-out 0.6 --folds 0 -o .")
    sh("wordkin build exchange data/ud/fr-sequoia/*.zst -k 32 -o t.kin")


def test_maltparser_reads_every_sentence_and_uses_the_features(sh, french, setting):
    malt = f"java -jar {setting('WORDKIN_MALT_JAR')} -c model"
    for name, steps in [("plain", ""), ("clustered", FEATS)]:
        sh(f"for part in train test; do wordkin apply $part.conllu {steps} --for malt -o $part.conll; done")
        sh(
            f"{malt} -m learn -i train.conll -grl root -F train.conll.features.xml; {malt} -m parse -i test.conll -o out"
        )
        sh(f"wordkin restore out --original test.conllu --single-root -o {name}.conllu")
        assert scores(sh, f"deps test.conllu {name}.conllu")["las"] > 65
    assert rows("plain.conllu") != rows("clustered.conllu")


@pytest.mark.parametrize(
    ("algorithm", "model"),
    [
        ("nivrestandard", "features"),
        ("stackproj", "features-stack"),
        ("stacklazy", "features-stack"),
        ("covnonproj", "features-covington"),
        ("2planar", "features-2planar"),
    ],
)
def test_each_feature_model_is_as_good_as_maltparsers_own(sh, french, setting, algorithm, model):
    malt = f"java -jar {setting('WORDKIN_MALT_JAR')} -c model"
    sh("for part in train test; do wordkin apply $part.conllu --for malt -o $part.conll; done")
    las = []
    for features in ("", f"-F train.conll.{model}.xml"):
        sh(f"{malt} -m learn -a {algorithm} -i train.conll -grl root {features}")
        sh(f"{malt} -m parse -i test.conll -o out")
        las.append(scores(sh, "deps test.conllu out")["las"])
    assert las[1] > las[0] - 1


def test_mate_reads_every_sentence_even_with_many_features(sh, french, setting):
    mate = f"java -cp {setting('WORDKIN_MATE_JAR')} is2.parser.Parser -cores 1 -hsize 500009 -i 1"
    steps = "--step 'feats table=t.kin bits=1,2,3,4,5,6' --step suffix"
    sh(f"for part in train test; do wordkin apply $part.conllu {steps} --for mate -o $part.conll09; done")
    assert any("+" in row[7] for row in rows("train.conll09"))
    sh(f"{mate} -model model -train train.conll09 -test test.conll09 -out out.conll09")
    sh("wordkin restore out.conll09 --original test.conllu -o parsed.conllu")
    assert scores(sh, "deps test.conllu parsed.conllu")["las"] > 55


def train_udpipe_and_parse():
    """Trains on `train.in` with its companion's options, and parses `test.in`. Returns the number of training sentences."""
    udpipe = pytest.importorskip("ufal.udpipe")
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    error = udpipe.ProcessingError()
    reader.setText(Path("train.in").read_text())
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.push_back(sentence)
    options = Path("train.in.options").read_text().strip()
    options += ";iterations=2;hidden_layer=30;structured_interval=0"
    held_out = udpipe.Sentences()
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, held_out, "none", "none", options, error)
    assert not error.occurred(), error.message
    Path("model").write_bytes(trained)
    model = udpipe.Model.load("model")
    parser = udpipe.Pipeline(model, "conllu", "none", "", "conllu")
    Path("out.conllu").write_text(parser.process(Path("test.in").read_text(), error))
    assert not error.occurred(), error.message
    return len(sentences)


@pytest.mark.parametrize(
    "treebank",
    ["formats/conllx/eu-conll2007.test --encoding latin1", "ud/de-udt-2.0/de-universal-ch-dev.conll.zst"],
)
def test_udpipe_trains_on_treebanks_with_other_roots_than_uds(sh, data, treebank):
    sh(f"wordkin apply data/{treebank} --for udpipe -o train.in; cp train.in test.in")
    train_udpipe_and_parse()
    assert scores(sh, "deps test.in out.conllu")["las"] > 30


@pytest.fixture
def udpipe_parse(sh, french):
    for part in ("train", "test"):
        sh(f"wordkin apply {part}.conllu {FEATS} --step suffix --for udpipe -o {part}.in")
    assert train_udpipe_and_parse() == Path("train.conllu").read_text().count("\n\n")
    sh("wordkin restore out.conllu --original test.conllu -o parsed.conllu")


def test_udpipe_reads_every_sentence_and_udeval_gives_our_scores(sh, udpipe_parse, tool):
    assert [row[:6] + row[8:] for row in rows("parsed.conllu")] == [
        row[:6] + row[8:] for row in rows("test.conllu")
    ]
    ours, theirs = (
        scores(sh, "deps test.conllu parsed.conllu --convention conll2018"),
        sh(f"{tool('udeval')} -v test.conllu parsed.conllu"),
    )
    assert 40 < ours["las"] < 100
    for name in ("las", "uas"):
        assert re.search(rf"^{name.upper()} *\| *(\S+)", theirs, re.MULTILINE)[1] == f"{ours[name]:.2f}"


@pytest.mark.parametrize(("flag", "convention"), [("", "all"), ("-p", "conllx")])
def test_eval07_gives_our_scores(sh, tool, request, flag, convention):
    script = tool("eval07.pl")
    request.getfixturevalue("udpipe_parse")
    # eval07.pl takes a space in a word for the end of a column.
    sh("for part in test parsed; do wordkin apply $part.conllu --for malt | tr ' ' _ > $part.conll; done")
    ours = scores(sh, f"deps test.conll parsed.conll --convention {convention}")
    theirs = re.findall(r"= (\S+) %", sh(f"perl {script} -q {flag} -g test.conll -s parsed.conll"))
    assert theirs == [f"{ours[name]:.2f}" for name in ("las", "uas", "label_accuracy")]


@pytest.mark.parametrize(
    ("language", "treebank"), [("hu", "hu-szeged/hu_szeged-ud-dev"), ("eu", "eu-bdt/eu_bdt-ud-dev")]
)
def test_features_in_misc_pass_the_validator_where_the_input_did(sh, data, tool, language, treebank):
    sh(
        f"wordkin apply data/ud/{treebank}.conllu.zst -o in.conllu; wordkin build brown in.conllu -k 40 -o t.kin"
    )
    sh(
        "wordkin apply in.conllu --step 'feats table=t.kin column=misc' --step 'suffix column=misc' -o out.conllu"
    )
    validate = f"{tool('udvalidate')} --lang {language} --max-err 0"
    before, after = (sh(f"{validate} < {name}.conllu 2>&1 || true") for name in ("in", "out"))
    assert "***" in after and re.findall(
        r"^\[Line .*?\]: \[.*?\]|.*\*\*\*.*", before, re.MULTILINE
    ) == re.findall(r"^\[Line .*?\]: \[.*?\]|.*\*\*\*.*", after, re.MULTILINE)
    sh(f"{validate} --level 2 out.conllu")


@pytest.mark.parametrize(
    "treebank", ["en-gum/gum-dev.ptb.zst", "../formats/negra/pcc.export.zst", "is-icepahc/icepahc.psd.zst"]
)
def test_berkeley_reads_every_tree_and_keeps_every_tag_and_evalb_gives_our_scores(
    sh, data, setting, tool, treebank
):
    jar = setting("WORDKIN_BERKELEY_JAR")
    sh(f"wordkin build exchange data/trees/{treebank} -k 12 --passes 5 -o t.kin")
    sh(f"wordkin apply data/trees/{treebank} --step 'tags table=t.kin functions=drop' --for berkeley > all")
    sh(
        "sed -n 1,300p all > train; sed -n 1,40p all > gold.ptb; wordkin apply gold.ptb --for berkeley -o test"
    )
    trainer = (
        "edu.berkeley.nlp.PCFGLA.GrammarTrainer -path train -out grammar -treebank SINGLEFILE -SMcycles 1"
    )
    assert "There are 300 trees in the training set" in sh(f"java -cp {jar} {trainer}")
    sh(f"java -jar {jar} -gr grammar -inputFile test.tags -outputFile out -useGoldPOS")
    ours = scores(sh, "trees test out")
    assert (ours["sentences"], ours["failed"], ours["tag_accuracy"]) == (40, 0, 100)

    sh("wordkin restore out --original test -o restored")
    for parsed in ("out", "restored"):
        ours, theirs = (
            scores(sh, f"trees test {parsed} --evalb -p test.prm"),
            sh(f"{tool('evalb')} -p test.prm test {parsed}"),
        )
        for name, key in [("Recall", "recall"), ("Precision", "precision"), ("FMeasure", "f1")]:
            assert re.search(rf"{name} += +(\S+)", theirs)[1] == f"{ours[key]:.2f}"
    assert ours["f1"] == scores(sh, "trees test out --functions")["f1"]


def test_evalb_gives_our_scores_on_random_trees_with_quotes_and_broken_parses(sh, tool):
    chance = random.Random(1)

    def tree(leaves):
        if len(leaves) == 1 and chance.random() < 0.6:
            return "({} {})".format(*leaves[0])
        cut = chance.randint(1, len(leaves))
        children = " ".join(tree(part) for part in (leaves[:cut], leaves[cut:]) if part)
        return f"({chance.choice(['A', 'B', 'C', 'A-1', 'GONE'])} {children})"

    def tagged(words):
        tags = {"'": ["POS", "''", "X"], "b": "XXXXX,"}
        return [(chance.choice(tags.get(word, "XXXY")), word) for word in words]

    gold, parsed = [], []
    for _ in range(2000):
        # EVALB can put a quote back twice if the next word is one too, so none is.
        words = list("".join(chance.choices(["a", "b", "'a", "'ba"], k=chance.randint(1, 4))))
        gold.append(f"(S {tree(tagged(words))})\n")
        others = chance.choices([words, words[1:] + ["c"], None], [20, 1, 1])[0]
        parsed.append(f"(S {tree(tagged(others))})\n" if others else "\n")
    Path("gold").write_text("".join(gold))
    Path("parsed").write_text("".join(parsed))
    Path("p").write_text(
        "MAX_ERROR 9999\nLABELED 1\nDELETE_LABEL ''\nDELETE_LABEL ,\nDELETE_LABEL GONE\n"
        "QUOTE_LABEL ''\nQUOTE_LABEL POS\nEQ_LABEL A B\nEQ_LABEL A C\nEQ_WORD a c\n"
    )
    ours, theirs = scores(sh, "trees gold parsed --evalb -p p"), sh(f"{tool('evalb')} -p p gold parsed")
    assert int(re.search(r"Valid sentence += +(\d+)", theirs)[1]) == ours["sentences"] - ours["skipped"]
    for name, key in [("Recall", "recall"), ("Precision", "precision"), ("Tagging accuracy", "tag_accuracy")]:
        assert re.search(rf"{name} += +(\S+)", theirs)[1] == f"{ours[key]:.2f}"
