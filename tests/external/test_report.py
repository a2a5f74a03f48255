"""The report, in headless Chromium.

Each test that takes `show` runs in a wide and a narrow window, with the mouse and by keyboard alone.
"""

import functools
import json
import re
import shlex
from pathlib import Path

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WIDE = {"width": 1280, "height": 720}
NARROW = {"width": 390, "height": 720}
MOST_TABS = 12
BROWN = "wordkin build brown examples/corpus.txt -k 12 --lowercase -o t.kin"
MEASURED = "t.kin --treebank examples/treebank.conllu --corpus examples/corpus.txt"


class Visitor:
    """Someone who uses a report's page, with the mouse or with the keyboard alone."""

    def __init__(self, page, has_mouse):
        self.page = page
        self.has_mouse = has_mouse

    def text(self, selector):
        return self.page.inner_text(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def rows(self, selector):
        """The cells of the table rows under an element."""
        return [row.split("\t") for row in self.texts(f"{selector} tbody tr")]

    def previews(self):
        return [re.findall("\u2068(.*?)\u2069", preview) for preview in self.texts(".preview")]

    def has_focus(self, selector):
        return self.page.locator(selector).evaluate("element => element.matches(':focus-within')")

    def sees(self, selector):
        """Whether an element is in the window, and neither covered nor scrolled out of its box."""
        return self.page.locator(selector).evaluate(
            """element => {
                const { x, y, width, height } = element.getBoundingClientRect();
                return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
            }"""
        )

    def tab_to(self, selector):
        is_behind = self.page.locator(selector).evaluate(
            "element => document.activeElement.compareDocumentPosition(element) === 2"
        )
        for _ in range(MOST_TABS):
            if self.has_focus(selector):
                return
            self.page.keyboard.press("Shift+Tab" if is_behind else "Tab")
        pytest.fail(f"{selector} is more than {MOST_TABS} tabs away")

    def press(self, selector):
        if self.has_mouse:
            self.page.click(selector)
        else:
            self.tab_to(selector)
            self.page.keyboard.press("Enter")

    def search(self, word):
        self.press("#search")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(word)

    def walk_to(self, row):
        self.tab_to("#tree")
        self.page.keyboard.press("Home")
        for _ in range(self.page.locator(".row").count()):
            if self.has_focus(row):
                return
            self.page.keyboard.press("ArrowDown")
        pytest.fail(f"the arrow keys do not reach {row}")

    def choose(self, label):
        if self.has_mouse:
            self.page.click(f"{row_of(label)} .path")
        else:
            self.walk_to(row_of(label))
            self.page.keyboard.press("Enter")

    def set_open(self, label, is_open):
        if self.has_mouse:
            self.page.click(f"{row_of(label)} .toggle")
        else:
            self.walk_to(row_of(label))
            self.page.keyboard.press("ArrowRight" if is_open else "ArrowLeft")


def row_of(label):
    return f".row:has(.path:text-is('{label}'))"


@pytest.fixture(scope="module")
def launch():
    """Starts Chromium when it is first needed, and keeps it for the other tests."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield functools.cache(lambda path: playwright.chromium.launch(executable_path=path, args=QUIET))


@pytest.fixture
def load(sh, tool, launch):
    """Opens the report of some arguments. The page must throw nothing and fetch nothing."""
    page = launch(tool("chromium")).new_page(viewport=WIDE)
    page.set_default_timeout(20_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def load(arguments, window=WIDE):
        sh(f"wordkin report {arguments} -o report.html")
        page.set_viewport_size(window)
        page.goto(Path("report.html").resolve().as_uri())
        return page

    yield load
    page.close()
    assert faults == []


@pytest.fixture(params=["wide-mouse", "wide-keyboard", "narrow-mouse", "narrow-keyboard"])
def show(load, request):
    """Like `load`, but gives a visitor."""
    width, device = request.param.split("-")
    window = WIDE if width == "wide" else NARROW
    return lambda arguments: Visitor(load(arguments, window), has_mouse=device == "mouse")


@pytest.fixture
def imported(sh):
    """Makes `t.kin` of the rows of a cluster file."""

    def imported(rows, flags=""):
        Path("clusters").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
        sh(f"wordkin import clusters {flags} -o t.kin")

    return imported


def write_treebank(name, tagged_words):
    """Each word is a sentence, and its own lemma."""
    lines = [f"1\t{word}\t{word}\t{tag}\t_\t_\t0\troot\t_\t_\n\n" for word, tag in tagged_words]
    Path(name).write_text("".join(lines))


def large_clusters():
    """The rows of 64 clusters of 300 words. `w5-0` is the commonest of cluster 5."""
    return [(f"{n:06b}", f"w{n}-{rank}", 1000 - rank) for n in range(64) for rank in range(300)]


def test_a_missing_word_shows_no_other_words_cluster(imported, show):
    imported([("00", "mon", 9), ("01", "money", 8), ("1", "monday", 7)])
    visitor = show("t.kin")
    visitor.search("mon")
    assert visitor.text("#cluster h2") == "Cluster 00"
    visitor.page.keyboard.type("d")
    assert "Not in the table" in visitor.text("#matches")
    assert visitor.text("#cluster") == ""
    assert visitor.texts(".chosen") == []
    assert visitor.text(".suggestions") == "Suggestions: monday"

    visitor.press(".suggestions button")
    assert visitor.text("#matches") == "monday is in cluster 1."
    assert visitor.page.input_value("#search") == "monday"


def test_no_answer_outlives_its_question(imported, show):
    imported([("00", "mon", 9), ("01", "money", 8), ("1", "monday", 7)])
    visitor = show("t.kin")
    visitor.search("money")
    visitor.search("")
    assert visitor.text("#cluster h2") == "All clusters"

    visitor.search("money")
    visitor.choose("0")
    assert visitor.text("#cluster h2") == "2 clusters under 0"
    assert visitor.text("#cluster mark") == "money 8"
    visitor.choose("1")
    assert visitor.text("#matches") == ""
    assert visitor.page.input_value("#search") == ""


def test_search_goes_through_the_tables_key(imported, show):
    rows = [("00", "<num>_NUM", 9), ("01", "monday_PROPN", 8), ("1", "monday_NOUN", 7)]
    imported(rows, "--key form+tag --lowercase --placeholders")
    visitor = show("t.kin")
    visitor.search("Monday_PROPN")
    assert visitor.text("#cluster h2") == "Cluster 01"
    visitor.search("2004")
    assert visitor.text(".answer") == "<num>_NUM is in cluster 00."
    visitor.search("9:05")
    assert visitor.text(".answer") == "Not in the table. Its key is <time>."

    visitor.search("Monday")
    assert visitor.texts(".variants button") == ["monday_PROPN", "monday_NOUN"]
    visitor.press(".variants button:last-child")
    assert visitor.text("#cluster h2") == "Cluster 1"


KNOWN_WORDS = [
    *["Monday", "monday", "Café", "ΟΔΟΣ", "Straße", "İçin", "Iş", "ǅ", "猫", "שלום", "😀", "J\u030c"],
    *["New York", "New_York", "_", "_x", "x_", "a\u00a0", "\ufeffa", r"C:\new", r"a\tb", "a\\", r"\x20"],
    *["7", "2024-01-31", "9:05", "www.example.org", "a@example.org", "B52", "<s>", "a.*", "constructor"],
]
OTHER_WORDS = [
    *["MONDAY", "Mon", " monday", "monday ", "Cafe\u0301", "CAFÉ", "οδος", "οδοσ", "STRASSE", "için"],
    *[
        "I\u0307çin",
        "i\u0307çin",
        "ış",
        "new york",
        "new_york",
        "New",
        "x",
        "a",
        "C:",
        "a\tb",
        r"New\x20York",
    ],
    *["2004", "−3,5", "10 000", "10\u202f000", "1..2", "٣", "31.1.2024.", "1/2/345", "23:59:59", "3:2"],
    *["HTTP://x", "httpſ://x", "www.", "é@猫.भारत", "a@b", "a@b@c.d", "<num>", "<NUM>", "__proto__"],
]


def inspected(sh, words):
    """For each word, the keys and clusters that `wordkin inspect` finds."""
    output = sh(f"wordkin inspect -n 0 t.kin -- {shlex.join(words)}")
    answers = re.findall(r"^.*\n((?:  .*\n)+)", output, re.MULTILINE)
    return [sorted(re.findall(r"  key    (.*)\n  (?:path |class)  (.*)\n", answer)) for answer in answers]


# One call for each word keeps hundreds of searches quick.
SEARCH = """word => {
    const box = document.querySelector("#search");
    box.value = word;
    box.dispatchEvent(new Event("input"));
    if (!document.querySelector("#cluster mark")) return [];
    const shown = () => [
        document.querySelector("#cluster mark bdi").textContent,
        document.querySelector("#cluster h2").textContent.replace("Cluster ", ""),
    ];
    const variants = [...document.querySelectorAll(".variants button")];
    if (variants.length === 0) return [shown()];
    return variants.map((button) => {
        button.click();
        return shown();
    });
}"""


def searched(page, word):
    """The keys and clusters that the page finds."""
    return sorted(tuple(found) for found in page.evaluate(SEARCH, word))


@pytest.mark.parametrize("unit", ["form", "form+tag", "lemma+morph --morph Case@NOUN,X --morph-tag"])
@pytest.mark.parametrize("flags", ["", "--lowercase", "--placeholders", "--lowercase --placeholders"])
def test_search_finds_what_inspect_finds(sh, load, unit, flags):
    lines = []
    for word in KNOWN_WORDS:
        lines.append(f"1\t{word}\t{word}\tNOUN\t_\tCase=Nom\t0\troot\t_\t_\n")
        lines.append(f"2\t{word}\t{word}\tX\t_\tCase=Acc\t1\tdep\t_\t_\n")
        lines.append("3\tMonday\tMonday\tPROPN\t_\t_\t1\tdep\t_\t_\n\n")
    Path("words.conllu").write_text("".join(lines))
    sh(f"wordkin build brown words.conllu -k 8 --min-count 1 --key {unit} {flags} -o t.kin")
    page = load("t.kin")
    words = [word + end for word in KNOWN_WORDS + OTHER_WORDS for end in ["", "_NOUN", "_noun", "_X.acc"]]
    expected = dict(zip(words, inspected(sh, words), strict=True))
    assert sum(map(bool, expected.values())) >= len(KNOWN_WORDS)
    assert {word: searched(page, word) for word in words} == expected


@pytest.mark.parametrize("flags", ["", "--lowercase --placeholders --drop-punctuation", "--key form+tag"])
def test_search_guesses_what_inspect_guesses(sh, load, flags):
    sh(f"wordkin build exchange examples/treebank.conllu -k 8 --spelling {flags} -o t.kin")
    page = load("t.kin --treebank examples/treebank.conllu")
    words = ["zebras", "Zebras", "Tuesday", "jumped_VERB", "Zed_NOUN", "x", "B52", "§", "?!", "Ärger", "猫𠮷"]
    guesses = [re.findall(r"path +(\d+)\n +guessed", sh(f"wordkin inspect t.kin '{word}'")) for word in words]
    assert any(guesses)
    for word, guess in zip(words, guesses, strict=True):
        page.fill("#search", word)
        answer = page.inner_text("#matches .answer")
        assert answer.startswith("Not in the table.")
        assert re.findall(r"guessed to be (\d+)", answer) == guess
    assert "has guessed their clusters" in page.inner_text("#coverage")
    assert "chance inflates the AMI" in page.inner_text("#measures")


@pytest.mark.parametrize(("plain_i", "key"), [(True, "için"), (False, "i\u0307çin")])
def test_a_dotted_capital_i_is_lower_cased_as_the_table_says(imported, load, plain_i, key):
    imported([("0", "için", 2), ("1", "i\u0307çin", 1)])
    page = load("t.kin")
    # The program makes only one kind of table, so the page's data is changed to stand for each.
    page.evaluate("data.provenance.key.lowercase = true")
    page.evaluate("plain => { data.provenance.key.plain_i = plain || undefined }", plain_i)
    assert [found for found, _ in searched(page, "İçin")] == [key]


def test_a_rare_word_is_shown_and_marked(imported, show):
    imported(large_clusters())
    visitor = show("t.kin")
    visitor.search("w5-299")
    assert "w5-299" in visitor.text("#cluster")
    assert visitor.text("#cluster mark") == "w5-299 701"
    assert visitor.sees("#cluster mark")


def test_more_words_is_in_reach_and_leads_to_every_word_once(imported, show):
    imported(large_clusters())
    visitor = show("t.kin")
    visitor.search("w5-100")
    visitor.press(".more")
    assert visitor.has_focus(".more")
    visitor.press(".more")
    assert sorted(visitor.texts("#cluster bdi")) == sorted(f"w5-{rank}" for rank in range(300))
    assert not visitor.page.is_visible(".more")
    assert visitor.has_focus("#cluster")


def test_a_branch_lists_its_commonest_words(imported, load):
    rows = [(f"{n % 16:04b}", f"w{n}", n * 7919 % 3001) for n in range(1, 3001)]
    imported(rows)
    visitor = Visitor(load("t.kin"), has_mouse=True)
    visitor.choose("1")
    visitor.press(".more")
    by_count = sorted(rows, key=lambda row: -row[2])
    assert visitor.texts("#cluster bdi") == [word for path, word, _ in by_count if path[0] == "1"][:240]


def test_the_result_is_in_view(sh, show):
    sh(BROWN)
    visitor = show(MEASURED)
    visitor.search("Monday")
    assert visitor.sees("#cluster h2")
    assert visitor.sees("#search")
    assert "friday" in visitor.text("#cluster")
    assert visitor.page.evaluate(
        "[document.documentElement, document.querySelector('#measures')]"
        ".every(element => element.scrollWidth <= element.clientWidth)"
    )

    last = visitor.texts(".path")[-1]
    visitor.choose(last)
    assert visitor.text("#cluster h2").endswith(f" {last}")
    assert visitor.sees("#cluster h2")


def test_branches_close_and_open(imported, show):
    imported(large_clusters())
    visitor = show("t.kin")
    visitor.search("w5-100")
    rows = visitor.texts(".path")
    visitor.set_open("0", False)
    assert visitor.texts(".path")[:2] == ["0", "1"]
    visitor.set_open("0", True)
    assert visitor.texts(".path") == rows
    assert visitor.text(".chosen .path") == "000101"


def test_a_table_gives_every_value_and_marks_the_best(sh, show):
    sh(BROWN)
    visitor = show(MEASURED)
    assert visitor.texts("figcaption") == ["AMI, in bits", "Purity", "Adjusted MI"]
    rows = {setting: values for setting, _, *values in visitor.rows("#measures")}
    assert {"clusters=2", "clusters=8", "all clusters", "bits=1", "bits=3"} <= rows.keys()

    measures = {}
    for setting in rows:
        option = "" if setting == "all clusters" else f"--{setting}"
        files = "--corpus examples/corpus.txt --tagged examples/treebank.conllu"
        output = sh(f"wordkin eval clusters t.kin {option} {files} --json")
        measures[setting] = [json.loads(output)[name] for name in ["ami", "purity", "adjusted_mi"]]
    best = [max(column) for column in zip(*measures.values(), strict=True)]
    for setting, (ami, purity, adjusted_mi) in measures.items():
        texts = [f"{ami:.4f}", f"{purity:.2%}", f"{adjusted_mi:.4f}"]
        marks = ["★ " if value == top else "" for value, top in zip(measures[setting], best, strict=True)]
        assert rows[setting] == [mark + text for mark, text in zip(marks, texts, strict=True)]


def test_a_share_shows_its_base(imported, show):
    nouns = [f"noun{n}" for n in range(299)]
    imported([("0", "run", 5), ("0", "unseen", 5), *[("1", word, 5) for word in [*nouns, "red"]]])
    write_treebank("tags.conllu", [("run", "VERB"), ("red", "ADJ"), *[(noun, "NOUN") for noun in nouns]])
    visitor = show("t.kin --treebank tags.conllu")
    assert visitor.texts("#tree .tag") == ["VERB 100% of 1", "NOUN >99% of 300"]
    visitor.choose("0")
    assert "Of 1 word in the treebank: VERB 100%" in visitor.text("#cluster")
    assert "the 301 words" in visitor.text("#measures")
    assert "301 tokens and 301 types" in visitor.text("#coverage")


def test_a_flat_table_has_values_and_no_plots(sh, show):
    sh("wordkin build kmeans examples/corpus.txt -k 6 --lowercase -o t.kin")
    visitor = show(MEASURED)
    assert visitor.texts("figure") == []
    assert [row[:2] for row in visitor.rows("#measures")] == [["all clusters", "6"]]
    assert not re.search("clusters=|bits=|★|Cluster tree", visitor.text("body"))
    assert "wheelbarrow" in visitor.text("#coverage")


def test_imported_paths_offer_only_prefixes(sh, show):
    sh(f"{BROWN}; wordkin export t.kin -o paths; wordkin import paths --lowercase -o t.kin")
    visitor = show(MEASURED)
    assert "clusters=" not in visitor.page.text_content("#plots") + visitor.text("body")
    assert visitor.rows("#measures")[0][:2] == ["bits=1", "2"]


def test_a_table_without_counts_has_no_alphabetical_previews(imported, show):
    words = [f"w{n:03}" for n in range(200)]
    imported([(word, 1 + n % 2) for n, word in enumerate(words)])
    visitor = show("t.kin")
    assert "w000 w002 w004" not in visitor.text("#tree")
    assert max(visitor.previews()[0]) > "w100"
    assert "token" not in visitor.text("#cluster")

    Path("text").write_text("w150 w150 w150 w098 w098 w120 w001\n")
    visitor = show("t.kin --treebank text")
    assert visitor.previews()[0][:3] == ["w150", "w098", "w120"]
    assert "Minimum count" not in visitor.text("#coverage")

    imported([("the", 1), ("of", 1), ("and", 1), ("to", 1), ("in", 1), ("dog", 2)])
    assert show("t.kin").previews()[0] == ["the", "of", "and", "to", "in"]


@pytest.mark.parametrize(
    "rows",
    [
        [("0", "word")],
        [("0", "short"), ("01", "word"), ("011", "long")],
        [*[("1" * n + "0", f"w{n}") for n in range(300)], ("1" * 300, "word")],
        [*[(f"w{n}", n % 1500) for n in range(9000)], ("word", 1499)],
    ],
    ids=["one cluster", "paths within paths", "a chain", "many classes"],
)
def test_odd_trees_lead_to_their_words(sh, imported, load, rows):
    imported(rows)
    Path("text").write_text("word short long w1 word\n")
    page = load("t.kin --corpus text", NARROW)
    assert [searched(page, "word")] == inspected(sh, ["word"])
    assert "word" in page.inner_text(".chosen")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]


@pytest.mark.parametrize("row", ["0{}\t{}\n", "{1}\t{0}\n"])
def test_words_stay_text_in_trees_and_flat_tables(sh, load, row):
    words = [
        "</script><script>throw(1)</script>",
        "<!--",
        "<img/src=x/onerror=throw(1)>",
        "&amp;",
        "\u2028\\",
    ]
    Path("clusters").write_text(
        "".join(row.format("1" * (index + 1), word) for index, word in enumerate(words))
    )
    sh("wordkin import clusters -o '<b>.kin'")
    page = load("'<b>.kin'")
    for word in words:
        page.fill("#search", word)
        assert page.text_content("#cluster .words") == word
    assert page.inner_text("h1") == "<b>.kin" and page.locator("img, b").count() == 0


def test_a_million_words_make_few_elements(imported, load):
    imported((f"{word % 1024:010b}", f"w{word}", 2_000_000 - word) for word in range(1_000_000))
    page = load("t.kin")
    page.fill("#search", "w999999")
    assert page.inner_text("#cluster h2") == f"Cluster {999_999 % 1024:010b}"
    assert page.locator("*").count() < 2000
