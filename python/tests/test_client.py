import os
import sqlite3
import subprocess
from pathlib import Path

import conllu
import pytest
import wordkin

CONFIG = "examples/wordkin.toml"


@pytest.fixture
def client(folder):
    with wordkin.serve(CONFIG, pipeline="features") as client:
        yield client


@pytest.fixture
def treebank(folder):
    return Path("examples/treebank.conllu").read_text()


@pytest.fixture
def expected(sh):
    return sh(f"wordkin apply examples/treebank.conllu -c {CONFIG} --pipeline features")


@pytest.mark.parametrize("copies", [1, 5000])
def test_strings_and_files_give_the_programs_bytes(client, treebank, expected, copies):
    assert client.annotate_text(treebank * copies) == expected * copies
    Path("-my file").write_text(treebank * copies, "utf-16")
    assert "coverage of words" in client.annotate_file("-my file", "out")
    assert Path("out").read_text() == expected * copies


def test_token_lists_come_back_as_annotated_copies(client, treebank, expected):
    with_range = "1-2\tThe dog\t_\t_\t_\t_\t_\t_\t_\t_\n1\tThe\t"
    sentences = conllu.parse(treebank.replace("1\tThe\t", with_range))
    before = [sentence.serialize() for sentence in sentences]
    found = "".join(sentence.serialize() for sentence in client.annotate(sentences * 300))
    assert found == expected.replace("1\tThe\t", with_range) * 300
    assert [sentence.serialize() for sentence in sentences] == before


def test_plain_words_and_dicts_are_sentences_too(folder):
    with wordkin.serve(CONFIG, pipeline="malt") as client:
        entry, missing = client.lookup(["Dog", "zebra"])
        words, tokens = client.annotate([["Dog"], [{"form": "zebra", "feats": "A=1"}]])
    assert (entry.key, missing) == ("dog", None)
    assert words == [
        {"form": "Dog", "feats": {"ClusterF": entry.cluster, "ClusterS": entry.cluster[:4], "Shape": "Xx"}}
    ]
    assert tokens == [{"form": "zebra", "feats": "A=1|Shape=x"}]


def test_a_guess_is_marked(sh):
    sh("wordkin build exchange examples/corpus.txt -k 12 --spelling -o t.kin")
    Path("t.toml").write_text("tables.t.path = 't.kin'\npipelines.p.steps = [{ use = 'feats', table = 't' }]")
    with wordkin.serve("t.toml") as client:
        known, guess = client.lookup(["dog", "zebras"])
        (token,) = next(client.annotate([["zebras"]]))
    assert (known.guessed, guess.guessed) == (False, True)
    assert guess == ("zebras", token["feats"]["ClusterF"], 0)


def test_a_bad_sentence_raises_or_takes_its_place(client):
    good, bad = [{"form": "dogs", "lemma": "dog"}], ["no", "lemmas"]
    first, error, last = client.annotate_each([good, bad, good])
    assert first == last and error.index == 1
    with pytest.raises(wordkin.SentenceError, match="index 1: .*no LEMMA"):
        list(client.annotate([good, bad]))
    with pytest.raises(wordkin.WordkinError, match="line 1: expected 10"):
        client.annotate_text("1\ta\n", "conllu")


def test_the_callers_own_exception_is_not_swallowed(client):
    def sentences():
        yield [{"form": "dogs", "lemma": "dog"}]
        raise KeyError("mine")

    results = client.annotate(sentences())
    assert next(results)[0]["feats"]["Suffix"] == "s"
    with pytest.raises(KeyError, match="mine"):
        next(results)
    for no_sentence in ("a string", {"form": "dog"}):
        with pytest.raises(TypeError, match="list of sentences"):
            list(client.annotate([no_sentence]))


def test_sentences_are_read_and_copied_on_the_callers_thread(folder):
    database, sentence = sqlite3.connect(":memory:"), []

    def reusing_one_list(words):
        for word in words:
            sentence[:] = database.execute("select ?", [word]).fetchone()
            yield sentence

    words = ["dog", "the", "cat"] * 3000
    with wordkin.serve(CONFIG, pipeline="malt") as client:
        assert list(client.annotate(reusing_one_list(words))) == list(client.annotate([w] for w in words))


def test_no_token_is_passed_over_in_silence(client):
    dogs = {"form": "dogs", "lemma": "dog", "feats": ["A=1"]}
    ids = [None, 1.0, "t1", "1-2", "1.1", (1, "-", 2)]
    (tokens,) = client.annotate([[dogs | {"id": id} for id in ids]])
    assert ["Suffix" in token["feats"] for token in tokens] == [True] * 3 + [False] * 3
    with pytest.raises(TypeError, match="'form'.*'text'"):
        list(client.annotate([[{"text": "dog"}]]))


def test_items_that_no_step_touched_keep_their_values_and_the_input_is_not_shared(client):
    own = {"Start": 0, "None": None, "Url": "a|b=c", "Span": [1, 2]}
    token = {"form": "dogs", "lemma": "dog", "feats": own, "misc": {}}
    ((found,),) = client.annotate([[token]])
    assert found["feats"].keys() - own.keys() == {"ClusterF", "ClusterS", "Suffix"}
    assert {name: found["feats"][name] for name in own} == own
    assert found["misc"] is not token["misc"]


def test_a_reload_just_after_a_stream_began_loses_no_column(client, monkeypatch):
    Path(CONFIG).write_text("pipelines.features.steps = [{ use = 'suffix', column = 'misc' }]")
    monkeypatch.setattr(client, "describe", client.reload)
    ((found,),) = client.annotate([[{"form": "dogs", "lemma": "dog", "feats": {"Number": "Plur"}}]])
    assert (found["feats"]["Number"], found["feats"]["Suffix"]) == ("Plur", "s")


def test_descriptions_are_plain_values_and_failures_are_ours(client, treebank, expected):
    (table,) = client.describe()["tables"]
    assert (table["clusters"], table["has_paths"], table["options"]["clusters"]) == (12, True, "12")
    assert [entry.key for entry in client.lookup(["dog"] * 25_000, version=table["version"])] == [
        "dog"
    ] * 25_000
    assert client.annotate_text(treebank, "conll-u") == expected
    with pytest.raises(wordkin.WordkinError, match="FAILED_PRECONDITION"):
        client.lookup(["dog"], version="another")
    with pytest.raises(wordkin.WordkinError, match="yaml"):
        client.annotate_text(treebank, "yaml")
    for files in ({"tls_ca": "missing"}, {"tls_ca": CONFIG, "tls_key": CONFIG}):
        with pytest.raises(wordkin.WordkinError, match="missing|tls-cert"):
            wordkin.Client(client.address, **files)


def test_a_version_is_insisted_on_through_a_reload(client, treebank, expected):
    version = client.describe()["pipelines"][0]["version"]
    with wordkin.Client(client.address, pipeline="features", version=version) as strict:
        assert strict.annotate_text(treebank) == expected
        Path(CONFIG).write_text(
            Path(CONFIG).read_text().replace('use = "suffix"', 'use = "suffix", rule = "last"')
        )
        assert client.reload()["pipelines"][0]["version"] != version
        with pytest.raises(wordkin.WordkinError, match="FAILED_PRECONDITION"):
            strict.annotate_text(treebank)


def test_a_private_daemon_says_why_it_cannot_start_and_leaves_nothing_behind(folder):
    with pytest.raises(wordkin.WordkinError, match="missing.toml"), wordkin.serve("missing.toml"):
        pass
    with wordkin.serve(CONFIG) as client:
        socket = client.address.removeprefix("unix:")
        assert os.stat(os.path.dirname(socket)).st_mode & 0o077 == 0
    assert not os.path.exists(socket)


def test_tls_and_a_token(sh, tool, treebank, expected):
    sh(
        f"{tool('openssl')} req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost "
        "-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE; echo secret > token"
    )
    flags = (
        f"-c {CONFIG} --listen unix:socket --tls-cert cert --tls-key key --token-file token --exit-with-stdin"
    )
    with subprocess.Popen(
        ["wordkin", "serve", *flags.split()], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as daemon:
        assert b"listening" in daemon.stderr.readline()
        with wordkin.Client("unix:socket", pipeline="features", tls_ca="cert", token_file="token") as client:
            assert client.annotate_text(treebank) == expected
        with (
            wordkin.Client("unix:socket", tls_ca="cert") as client,
            pytest.raises(wordkin.WordkinError, match="UNAUTH"),
        ):
            client.describe()


@pytest.mark.parametrize(
    "token",
    [
        b"the",
        "",
        {"form": b"the"},
        {"form": None},
        {"form": float("nan")},
        {"form": "dogs", "lemma": b"dog"},
        {"form": "dogs", "lemma": float("nan")},
        {"form": "dogs", "lemma": ["dog"]},
        {"form": "dogs", "lemma": "dog", "feats": float("nan")},
        {"form": "dogs", "lemma": "dog", "feats": {"Case": float("nan")}},
    ],
)
def test_a_value_that_is_no_text_is_an_error(client, token):
    with pytest.raises(TypeError, match="str"):
        list(client.annotate([[token]]))


def test_words_without_tags_are_refused_for_a_parser_and_bytes_in_a_lookup(folder):
    with wordkin.serve(CONFIG, pipeline="malt") as client:
        with pytest.raises(wordkin.SentenceError, match="no tags"):
            list(client.annotate([["the", "dog"]]))
        assert list(client.annotate([[{"form": "the", "upos": "DET"}, {"form": "dog", "upos": "NOUN"}]]))
        with pytest.raises(TypeError, match="str"):
            client.lookup([b"the"])


def test_an_empty_setting_turns_no_check_off(client):
    for name in ("version", "token_file", "tls_ca"):
        with pytest.raises(wordkin.WordkinError, match=f"{name} is empty"):
            wordkin.Client(client.address, **{name: ""})
    with pytest.raises(wordkin.WordkinError, match="version is empty"):
        client.lookup(["dog"], version="")


def test_a_mate_pipeline_gives_the_commands_nine_features(sh):
    sh("wordkin build brown examples/corpus.txt -k 12 -o t.kin")
    Path("mate.toml").write_text(
        "pipelines.p = { for = 'mate', steps = [{ use = 'feats', table = 't.kin' }] }"
    )
    feats = "|".join(f"{name}=1" for name in "ABDEFGHIJK")
    with wordkin.serve("mate.toml") as client:
        row = client.annotate_text(f"1\tdog\t_\tNOUN\t_\t{feats}\t_\t_\t_\t_\n").split("\t")
        ((token,),) = client.annotate([[{"form": "dog", "upos": "NOUN", "feats": feats}]])
    assert (token["xpos"], token["feats"]) == (row[5], row[7]) and row[7].count("|") == 8
