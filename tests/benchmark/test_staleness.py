import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lexboard.benchmark import Reporter, ResultsFolder
from lexboard.systems import Model, Simplifier, Submission
from lexboard.systems.engine.unfinished import unfinished


class Reader(Submission):
    batch_size = 4
    asked = 0

    def predict(self, instances):
        Reader.asked += len(instances)
        return [[os.environ["WORD"]] for _ in instances]


class Declared(Reader):
    self_contained = True


class Heir(Declared):
    pass


class Impatient(Reporter):
    def progress(self, job, remaining):
        if remaining == 4:
            raise KeyboardInterrupt


@pytest.fixture
def says(outcomes, monkeypatch):
    """The run of a system that reads its one word from the environment."""
    monkeypatch.setattr(Reader, "asked", 0)

    def run(system, word, **options):
        monkeypatch.setenv("WORD", word)
        return outcomes([system], **options)[0].run

    return run


@pytest.mark.parametrize("system", [Reader, Heir])
def test_a_users_system_runs_again_and_never_overwrites_other_predictions(system, says, tmp_path):
    runs = [says(system, word) for word in ("start", "home", "start")]
    assert runs[0].record.signature == runs[2].record.signature != runs[1].record.signature
    results = ResultsFolder(tmp_path / "results")
    assert [run.words[0] for run in results.runs()] == [["home"], ["start"]]
    assert [run.words[0] for run in results.current_runs()] == [["start"]]
    assert [file.name for file in (results.path / ".unfinished").iterdir()] == [".gitignore"]


def test_a_declared_system_is_cached_and_fresh_results_replace_cached_ones(says, tmp_path):
    first = says(Declared, "home")
    assert (says(Declared, "start").record, Reader.asked) == (first.record, 12)
    fresh = says(Declared, "start", cache=False)
    assert (says(Declared, "other").record, Reader.asked) == (fresh.record, 24)
    stored = ResultsFolder(tmp_path / "results").runs()
    assert [run.words[0] for run in stored] == [["home"], ["start"]]


@pytest.mark.parametrize(
    ("system", "word", "options", "asked"),
    [
        (Declared, "home", {}, 4),
        (Reader, "home", {}, 1 + 4),
        (Reader, "start", {}, 1 + 12),
        (Reader, "home", {"cache": False}, 12),
    ],
)
def test_a_stopped_run_resumes_unless_the_system_has_changed(system, word, options, asked, says):
    with pytest.raises(KeyboardInterrupt):
        says(system, "home", reporter=Impatient())
    assert says(system, word, **options).words == [[word]] * 12
    assert Reader.asked == 8 + asked


def test_two_commands_at_once_do_not_share_unfinished_batches(tmp_path):
    from lexboard.systems.engine.cache import Cached

    with unfinished(tmp_path / "job.sqlite", True) as first:
        first.put({"key": Cached("mine", {}, [])})
        with unfinished(tmp_path / "job.sqlite", True) as second:
            assert second.get(["key"]) == {}
        assert first.get(["key"])


def test_a_simplifier_asks_a_users_system_each_time(plugin, monkeypatch):
    file = plugin("reader", "import os; return [[os.environ['WORD']]]")
    simplify = Simplifier("reader", plugins=[file])
    for word in ("big", "huge"):
        monkeypatch.setenv("WORD", word)
        assert simplify("A vast sea.", "vast")[0].word == word


def test_a_setting_at_its_default_makes_no_second_row(outcomes, tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(Path(__file__).parent)

    class Tunable(Submission):
        share: float = 0
        words: tuple[str, ...] = ("a", "b")
        file: Path = Path(__file__)
        model: Model = Model(str(tmp_path / "model"))
        api_key: str = "sk-1"

        def predict(self, instances):
            return [["start"]] * len(instances)

    defaults = {"share": "0.0", "words": "a,b", "file": Path(__file__).name, "api_key": "sk-1"}
    for settings in ({}, defaults | {"model": str(tmp_path / "model")}, {"share": [0, 1]}):
        outcomes([Tunable], settings=settings, split="test")
    stored = ResultsFolder(tmp_path / "results").runs()
    assert [run.record.label for run in stored] == ["Tunable", "Tunable (share=1.0)"]


def test_a_run_stores_both_its_wall_time_and_its_processor_time(outcomes, monkeypatch):
    clocks = {"perf_counter": 0.0, "process_time": 0.0}
    for name in clocks:
        monkeypatch.setattr(time, name, lambda name=name: clocks[name])

    def waiting(instance):
        clocks["perf_counter"] += 3
        clocks["process_time"] += 1
        return []

    record = outcomes([waiting])[0].run.record
    assert (record.seconds, record.processor_seconds) == (36, 12)


def test_systems_without_a_model_never_import_torch(data, out):
    script = f"""
import sys
from lexboard import benchmark, leaderboard
options = benchmark.RunOptions(systems=["ppdb", lambda _: []], dataset="sample", out={str(out)!r})
print(leaderboard.run(options).is_ok, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"True False\n"


def test_a_wholly_cached_run_imports_no_heavy_library(data, out):
    script = f"""
import sys
from lexboard import benchmark, leaderboard
leaderboard.run(benchmark.RunOptions(systems=["ppdb"], dataset="sample", out={str(out)!r}))
print(*sorted({{"datasets", "mlflow", "wordfreq"}} & sys.modules.keys()))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first.startswith(b"datasets mlflow") and second == b"\n"
