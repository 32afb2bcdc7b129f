"""Runs the Python in the README and the docs: each page's blocks in order, as a reader would."""

import ast
import re
import shlex
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest
from typer.main import get_command

from lexboard.benchmark import DATASETS, RunOptions, Success, load_gold, run_systems
from lexboard.cli.app import app
from lexboard.systems import Submission
from lexboard.systems.languages import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: A block that holds one of these texts needs large models or minutes.
LARGE = ("FewShotScores", "parts.BERT_BASE", 'Simplifier(lang="en")', 'Simplifier("tuner", "es")')
#: A block that holds one of these needs what no test has, and only its imports of Lexboard run.
OUT_OF_REACH = ("SLURMCluster",)


def blocks(page, language="python"):
    """Each block's code, after blank lines that make a traceback point into the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(1)) + textwrap.dedent(found[1])
        for found in re.finditer(rf"^ *```{language}\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE)
    ]


def holds(block, texts):
    return any(text in block for text in texts)


def cases():
    for page in PAGES:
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
    Path("basque-counts.tsv").write_text("etxe\t9\n")
    Path("basque-lemmas.tsv").write_text("etxeak\tetxe\n")
    monkeypatch.setattr(catalogue, "_registered", {})
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    known = set(DATASETS)
    yield vars(sys.modules["__main__"])
    for name in set(DATASETS) - known:
        del DATASETS[name]


@pytest.mark.parametrize(("page", "left_out"), list(cases()))
def test_a_pages_code_runs_and_its_systems_answer(page, left_out, notebook):
    for block in blocks(page):
        code = ast.parse(block, page)
        if holds(block, left_out):
            code.body = [s for s in code.body if ast.unparse(s).startswith("from lexboard")]
        exec(compile(code, page, "exec"), notebook)
    classes = [c for c in notebook.values() if isinstance(c, type) and c.__module__ == "__main__"]
    if systems := [each for each in classes if issubclass(each, Submission)]:
        for outcome in run_systems(RunOptions(systems=systems, limit=3)):
            assert isinstance(outcome, Success) and any(outcome.run.words), outcome


@pytest.mark.parametrize("text", [*LARGE, *OUT_OF_REACH])
def test_each_excuse_is_still_needed(text):
    assert any(text in block for page in PAGES for block in blocks(page))


def test_the_commands_in_shell_blocks_have_the_options_that_they_are_given():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", " ")
    lines = re.findall(r"^lexboard ([^|>&\n]*)", text, re.MULTILINE)
    assert len(lines) > 10
    commands = get_command(app).commands
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        commands[name].make_context(name, arguments)
