"""Runs the Python in the README and the docs: each page's blocks in order, as a reader would."""

import ast
import re
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest

from lexboard.benchmark import DATASETS, load_gold
from lexboard.systems import Simplifier, list_systems

ROOT = Path(__file__).parents[1]
#: A block that holds one of these texts needs large models or minutes.
LARGE = ("roberta-base", 'Simplifier(lang="en")')
#: A block that holds one of these needs what no test has, and only its imports of Lexboard run.
OUT_OF_REACH = ("SLURMCluster",)


def blocks(page):
    """Each block's code, after blank lines that make a traceback point into the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(1)) + textwrap.dedent(found[1])
        for found in re.finditer(r"^ *```python\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE)
    ]


def holds(block, texts):
    return any(text in block for text in texts)


def cases():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        if blocks(page):
            yield pytest.param(page, (*LARGE, *OUT_OF_REACH), id=page.name)
        if any(holds(block, LARGE) for block in blocks(page)):
            yield pytest.param(page, OUT_OF_REACH, id=f"{page.name}-large", marks=pytest.mark.large)


@pytest.fixture
def notebook(data, out, monkeypatch):
    """An empty namespace, in a folder with the files that the pages take a reader to have."""
    monkeypatch.chdir(out.rename(out.with_name("lexboard-results")).parent)
    rows = [[e.sentence, e.target, *e.answers] for e in load_gold("sample").examples]
    for name, cells in (("test.tsv", None), ("run1.tsv", 3)):
        Path(name).write_text("".join("\t".join(row[:cells]) + "\n" for row in rows), "utf-8")
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    known = set(DATASETS)
    yield vars(sys.modules["__main__"])
    for name in set(DATASETS) - known:
        del DATASETS[name]


@pytest.mark.parametrize(("page", "left_out"), list(cases()))
def test_a_pages_code_runs_and_its_systems_answer(page, left_out, notebook):
    before = set(list_systems())
    for block in blocks(page):
        code = ast.parse(block, page)
        if holds(block, left_out):
            code.body = [s for s in code.body if ast.unparse(s).startswith("from lexboard")]
        exec(compile(code, page, "exec"), notebook)
    example = load_gold("sample").examples[0]
    for name, system in list_systems().items():
        if name not in before and system.supports("en"):
            assert Simplifier(name)(example.sentence, example.target), name


@pytest.mark.parametrize("text", [*LARGE, *OUT_OF_REACH])
def test_each_excuse_is_still_needed(text):
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    assert any(text in block for page in pages for block in blocks(page))
