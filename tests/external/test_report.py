"""The report, in headless Chromium."""

from pathlib import Path

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def show(sh, tool):
    """Opens the report of some arguments. The page must throw nothing and fetch nothing."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=tool("chromium"), args=QUIET).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

        def show(arguments):
            sh(f"wordkin report {arguments} -o report.html")
            page.goto(Path("report.html").resolve().as_uri())
            return page

        yield show
        assert faults == []


def test_browsing_searching_and_plots(sh, show):
    sh("wordkin build brown examples/corpus.txt -k 12 --lowercase -o t.kin")
    page = show("t.kin --treebank examples/treebank.conllu --corpus examples/corpus.txt")
    assert page.locator("figcaption").all_inner_texts() == ["AMI, in bits", "Purity", "Adjusted MI"]
    assert "wheelbarrow" in page.inner_text("#coverage")
    page.fill("#search", "Monday")
    path = sh("wordkin inspect t.kin Monday").split("path")[1].split()[0]
    assert page.inner_text("#cluster h2") == f"Cluster {path}" and "friday" in page.inner_text("#cluster")
    assert page.is_visible(".chosen")
    page.locator(f".row:has(.path:text-is('{path[0]}')) .toggle").click()
    assert not page.is_visible(".chosen")


@pytest.mark.parametrize("row", ["0{}\t{}\n", "{1}\t{0}\n"])
def test_words_stay_text_in_trees_and_flat_tables(sh, show, row):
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
    page = show("'<b>.kin'")
    for word in words[:4]:
        page.fill("#search", word)
        assert page.inner_text("#cluster .words") == word
    assert page.inner_text("h1") == "<b>.kin" and page.locator("img, b").count() == 0


def test_a_million_words_make_few_elements(sh, show):
    Path("paths").write_text(
        "".join(f"{word % 1024:010b}\tw{word}\t{2_000_000 - word}\n" for word in range(1_000_000))
    )
    sh("wordkin import paths -o t.kin")
    page = show("t.kin")
    page.fill("#search", "w999999")
    assert page.inner_text("#cluster h2") == f"Cluster {999_999 % 1024:010b}"
    assert page.locator("*").count() < 2000
