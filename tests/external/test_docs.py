"""Runs the manual. A page's `sh`, `console` and `python` blocks run in order, in one folder.

A `console` block's output must match. A block behind `<!-- needs NAME -->` runs only with that setting or
program. `shell` blocks are not run: they install, benchmark or never return.
"""

import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:<!-- needs (\S+) -->\n)?```(sh|console|python)\n(.*?)```", re.DOTALL)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())
]
CASES = [
    (page, need) for page in PAGES for need in sorted({block[0] for block in BLOCK.findall(page.read_text())})
]


@pytest.mark.parametrize(("page", "need"), CASES, ids=[f"{page.name} {need}".strip() for page, need in CASES])
def test_a_pages_commands_work(page, need, sh, setting, tool):
    if need:
        (setting if need.isupper() else tool)(need)
    for block_need, language, code in BLOCK.findall(page.read_text()):
        if block_need not in ("", need):
            continue
        if language == "python":
            Path("block.py").write_text(code)
            sh(f"'{sys.executable}' block.py")
        elif language == "sh":
            sh(code)
        else:
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
                assert sh(command).strip() == output.strip()


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_udpipe_recipe_saves_no_model_if_training_fails(sh):
    (recipe,) = [
        code for _, kind, code in BLOCK.findall((ROOT / "docs/recipes.md").read_text()) if kind == "python"
    ]
    Path("block.py").write_text(recipe)
    sh(
        r"sed 's/\troot\t/\tROOT\t/' examples/treebank.conllu > train.udpipe; wordkin companion udpipe > train.udpipe.options"
    )
    assert "root" in sh(f"! '{sys.executable}' block.py 2>&1") and not Path("model.udpipe").exists()
