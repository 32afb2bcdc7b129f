import json
import re
import tracemalloc
from dataclasses import dataclass

import pytest

from lexboard.benchmark import (
    Reporter,
    ResultsFolder,
    RunOptions,
    load_gold,
    score_file,
)
from lexboard.leaderboard import run
from lexboard.systems import Candidate, InputError, Runtime, Simplifier, Stage

#: Of the English sample's twelve targets, "start" and "home" each simplify one.
CONSTANT = "return [['start', 'home'] for i in instances]"


def options(out, *plugins, **others):
    names = [path.stem for path in plugins]
    return RunOptions(**{"dataset": "sample"} | others, systems=names, plugins=plugins, out=out)


@pytest.fixture
def ran(outcomes):
    return lambda *files, **others: outcomes([f.stem for f in files], plugins=files, **others)


def test_a_plug_in_is_scored_stored_and_rendered(plugin, out):
    (success,) = run(options(out, plugin("constant", CONSTANT))).successes
    assert success.metrics["ACC@1"] == pytest.approx(1 / 12)
    assert success.metrics["Potential@2"] == pytest.approx(2 / 12)
    assert score_file(success.run.predictions_path, load_gold("sample")).metrics == success.metrics
    assert [stored.record for stored in ResultsFolder(out).runs()] == [success.run.record]
    assert "constant" in (out / "site/index.html").read_text()


def test_the_whole_pool_is_stored_and_ten_are_submitted(plugin, ran):
    body = (
        "return [[Candidate(f'w\\t{n}', ('x',), {'n': n}) for n in range(15)] for i in instances]"
    )
    (success,) = ran(plugin("pool", body))
    pool = next(iter(json.loads(success.run.candidates_path.read_text()).values()))
    assert pool[14] == ["w 14", ["x"], {"n": 14}, True]
    assert success.run.predictions_path.read_text().splitlines()[0].count("\t") == 11


def test_editing_a_plug_in_replaces_its_row_and_keeps_the_old_run(plugin, ran, tmp_path):
    for word in ("start", "stark"):
        ran(plugin("edited", f"return [[{word!r}]] * len(instances)", "self_contained = True"))
    results = ResultsFolder(tmp_path / "results")
    assert [stored.words[0] for stored in results.runs()] == [["start"], ["stark"]]
    assert [stored.words[0] for stored in results.current_runs()] == [["stark"]]


def test_editing_a_plug_ins_helper_or_file_invalidates_its_results(plugin, ran, write):
    body = "import helper; return [[helper.WORD, self.words.read_text()]] * len(instances)"
    file = plugin(
        "helped", body, "words: Path = Path(__file__).with_name('words.txt'); self_contained = True"
    )
    for helper, listed in [("a", "b"), ("ccc", "b"), ("ccc", "dd")]:
        write("helper.py", f"WORD = {helper!r}")
        write("words.txt", listed)
        assert ran(file)[0].run.words[0] == [helper, listed]


@pytest.mark.parametrize("module", ["utils", "tools.words"])
@pytest.mark.parametrize("is_first_on_the_path", [False, True])
def test_plug_ins_in_two_folders_each_get_their_own_helper(
    module, is_first_on_the_path, plug_ins_apart, ran, monkeypatch
):
    files = plug_ins_apart(module)
    if is_first_on_the_path:
        monkeypatch.syspath_prepend(files[0].parent)
    names = [file.stem for file in files]
    assert [success.run.words[0] for success in ran(*files)] == [[name] for name in names]
    simplifiers = [Simplifier(file.stem, plugins=[file]) for file in files]
    assert [simplify("A vast sea.", "vast")[0].word for simplify in simplifiers] == names


def test_a_stage_runs_once_per_item_and_setting():
    seen = []

    @dataclass(frozen=True)
    class Multiply(Stage):
        name = "multiply"
        factor: int

        def compute(self, items, runtime):
            seen.extend(items)
            return [item * self.factor for item in items]

    runtime = Runtime()
    assert runtime.run(Multiply(2), [1, 2, 1]) == [2, 4, 2]
    assert runtime.run(Multiply(2), [2, 3]) == [4, 6]
    assert runtime.run(Multiply(3), [2]) == [6]
    assert seen == [1, 2, 3, 2]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("raise SystemExit(0)", "SystemExit"),
        ("return [['a']]", "1 rows for 12 instances"),
        ("return ['word' for i in instances]", "a list of substitutes for 'commence', not str"),
        ("return [{'a', 'b'} for i in instances]", "not set"),
        ("return [[1] for i in instances]", "gave 1 for 'commence'"),
        ("return [['\\ud800'] for i in instances]", "not valid Unicode"),
        ("return None", "not NoneType"),
    ],
)
def test_one_systems_failure_does_not_stop_the_next(body, reason, plugin, ran):
    failure, success = ran(plugin("faulty", body), plugin("sound", CONSTANT))
    assert reason in failure.reason
    assert success.run.record.system == "sound"


def test_settings_are_typed_and_name_the_row(plugin, ran):
    body = "return [[self.word * self.times]] * len(instances)"
    file = plugin("tunable", body, "word: str = 'a'; times: int = 1; api_key: str = ''")
    settings = {"tunable.times": "3", "times": "2", "api_key": "s3cret"}
    (success,) = ran(file, settings=settings)
    assert success.run.words[0] == ["aaa"]
    assert re.fullmatch(r"tunable \(api_key=hidden@\w+, times=3\)", success.run.record.label)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"systems": ["base+cosim"]}, r"Did you mean 'base\+cossim'"),
        ({"settings": {"candidate": "3"}}, "Did you mean 'candidates'"),
        ({"settings": {"candidates": "0"}}, "greater than 0"),
        ({"dataset": "tsar2023"}, "Did you mean 'tsar2022'"),
        ({"systems": ["llm"]}, "needs --set model=NAME"),
        ({"precision": "bf16"}, "Known: auto, float32, bfloat16, int8"),
        ({"settings": {"candidates": "5,x"}}, "cannot take candidates=x"),
        ({"settings": {"layer": range(40), "candidates": range(1, 41)}}, "limit is 1,000"),
        ({"systems": ["base+cosim"], "settings": {"layer": 3}}, "Unknown system"),
        ({"langs": ["nl"]}, "Unknown language of sample"),
        ({"systems": ["teampn-1"], "langs": ["de"]}, r"teampn-1 \(only en\)"),
        ({"langs": 1}, "langs must be a list"),
        ({"limit": "ten"}, "limit must be a whole number, not str"),
        ({"plugins": "mine.py"}, "plugins must be a list"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"plugins": ["nowhere.py"]}, "not a Python file"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_written(wrong, message, tmp_path):
    with pytest.raises(InputError, match=message):
        run(RunOptions(**{"dataset": "sample"} | wrong, out=tmp_path / "out"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\nimport no_such_module", "line 2, does not load. ModuleNotFoundError"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_plug_in_that_does_not_load_is_named(source, message, write, tmp_path):
    with pytest.raises(InputError, match=f"faulty.py.*{message}"):
        run(options(tmp_path / "out", write("faulty.py", source)))


def test_two_systems_cannot_share_a_name(plugin, out):
    with pytest.raises(InputError, match="Two systems are named 'base'"):
        run(options(out, plugin("base", CONSTANT)))


def test_a_long_run_mentions_fast_before_it_starts(plugin, ran):
    notes = []
    reporter = Reporter()
    reporter.note = notes.append
    file = plugin("costly", CONSTANT, "cost = 600; self_contained = True")
    for _ in range(2):
        ran(file, reporter=reporter, device="cpu")
    assert sum("2.0 hours" in note and "--fast" in note for note in notes) == 1


def test_files_of_one_name_get_a_row_each(plugin, ran, tmp_path):
    body = "return [[self.words.read_text()]] * len(instances)"
    file = plugin("filed", body, "words: Path = None")
    for word in ("start", "home"):
        (tmp_path / word).mkdir()
        (tmp_path / word / "words.txt").write_text(word)
        ran(file, settings={"words": tmp_path / word / "words.txt"})
    current = ResultsFolder(tmp_path / "results").current_runs()
    assert [stored.words[0] for stored in current] == [["start"], ["home"]]


def test_a_folder_reads_a_stored_run_again_only_if_it_has_changed(plugin, ran, tmp_path):
    file, results = plugin("constant", CONSTANT), ResultsFolder(tmp_path / "results")
    ran(file)
    (first,) = results.runs()
    ran(plugin("other", CONSTANT))
    assert results.runs()[0] is first
    ran(file)
    assert results.runs()[1].record.created > first.record.created


@pytest.mark.large
def test_memory_does_not_grow_with_the_candidates_of_a_large_set(outcomes):
    def wide(instance):
        return [Candidate("w", (), dict.fromkeys(map(str, range(200)), 0.5))]

    peaks = []
    for size in (1, 130, 780):
        rows = [{"sentence": f"Row {n} is vast.", "target": "vast"} for n in range(size)]
        if size > 1:  # The first run imports what the others need.
            tracemalloc.start()
        outcomes([wide], dataset=rows, langs=["en"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]
