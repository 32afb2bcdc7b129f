import shutil
from pathlib import Path
from typing import Literal

import pytest

from lexboard.benchmark import ResultsFolder, RunOptions, load_gold
from lexboard.benchmark.planning import plan
from lexboard.benchmark.tracking.store import Store
from lexboard.leaderboard import compare, render, run
from lexboard.systems import InputError, Model, Simplifier, Submission
from lexboard.systems.engine.sweeps import sweep
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.scorers import ContextualSimilarity


class Settable(Submission):
    name = "settable"
    count: int = 1
    limit: float | None = None
    mode: Literal["a", "b"] = "a"
    model: Model = Model("x")
    prompt: str = ""
    words: tuple[str, ...] = ()
    file: Path | None = None


@pytest.mark.parametrize(
    ("name", "requested", "values"),
    [
        ("count", "1, 2,2,", [1, 2]),
        ("count", "[1, 2]", [1, 2]),
        ("count", [3, 4], [3, 4]),
        ("limit", "none,0.5", [None, 0.5]),
        ("mode", "a,b", ["a", "b"]),
        ("model", "a/b,c/d@main", [Model("a/b"), Model("c/d", "main")]),
        ("prompt", "Hello, {target}", ["Hello, {target}"]),
        ("prompt", "[1, 2]", ["[1, 2]"]),
        ("prompt", '["One, two", "three"]', ["One, two", "three"]),
        ("words", "a,b", [("a", "b")]),
        ("words", ["a", "b"], [("a", "b")]),
        ("words", '["a,b", "c"]', [("a", "b"), ("c",)]),
    ],
)
def test_a_list_is_a_sweep_unless_it_can_be_one_value(name, requested, values):
    assert sweep([Settable], {name: requested})[Settable] == [{name: value} for value in values]


def test_a_file_with_a_comma_in_its_name_is_one_value(write):
    file = write("a,b.txt", "")
    assert sweep([Settable], {"file": str(file)})[Settable] == [{"file": file}]


def test_only_a_run_takes_a_sweep():
    with pytest.raises(InputError, match="several values"):
        Simplifier("base", settings={"candidates": "5,6"})


@pytest.mark.parametrize(
    ("given", "split"),
    [
        ({}, "trial"),
        ({"dataset": "lexmturk"}, "dev"),
        ({"split": "test"}, "test"),
        ({"settings": {"candidates": "5"}}, "test"),
    ],
)
def test_a_sweep_leaves_the_test_split_alone_unless_it_is_named(given, split, data):
    options = RunOptions(**{"systems": ["base"], "settings": {"candidates": "5,6"}} | given)
    assert {job.gold.split for job in plan(options, print)} == {split}


@pytest.mark.large
def test_each_value_is_a_row_and_an_mlflow_run_and_stages_are_shared(out, monkeypatch):
    computed = dict.fromkeys((MaskFilling, ContextualSimilarity), 0)
    for stage in computed:

        def counting(self, items, runtime, compute=stage.compute):
            computed[type(self)] += len(items)
            return compute(self, items, runtime)

        monkeypatch.setattr(stage, "compute", counting)
    settings = {"candidates": "2,3,4", "masked_model": "distilbert/distilbert-base-uncased"}
    report = run(RunOptions(systems=["base+cossim"], dataset="sample", settings=settings, out=out))
    assert [len(success.run.words[0]) for success in report.successes] == [2, 3, 4]
    assert list(computed.values()) == [12, 12 * 4]
    client, experiment = Store.of(ResultsFolder(out)).open()
    logged = client.search_runs([experiment], "tags.latest = 'true'")
    assert sorted(each.data.params["candidates"] for each in logged) == ["2", "3", "4"]
    assert (out / "site/index.html").read_text().count("One of 3 settings tried") == 3


def test_folders_from_several_machines_are_read_together(plugin, out, tmp_path):
    there = shutil.copytree(out, tmp_path / "there")
    for folder, names in ((out, ["both", "here"]), (there, ["both", "there"])):
        files = [plugin(name, "return [['start']] * len(instances)") for name in names]
        run(RunOptions(systems=names, plugins=files, dataset="sample", out=folder))
    before = {path: path.stat().st_mtime_ns for path in there.rglob("*")}
    rows = compare((), load_gold("sample"), out=out, others=[there]).table().rows
    assert [row[0] for row in rows] == ["both", "here", "there"]
    assert '"name">there<' in render(out, others=[there]).read_text()
    assert before == {path: path.stat().st_mtime_ns for path in there.rglob("*")}
    with pytest.raises(InputError, match="no runs in"):
        render(out, others=[tmp_path / "misspelt"])
