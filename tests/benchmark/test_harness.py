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
    run_systems,
    score_file,
)
from lexboard.leaderboard import run
from lexboard.systems import InputError, Runtime, Simplifier, Stage

#: Of the English sample's twelve targets, "start" and "home" each simplify one.
CONSTANT = "return [['start', 'home'] for i in instances]"


def options(out, *plugins, **others):
    names = [path.stem for path in plugins]
    return RunOptions(**{"dataset": "sample"} | others, systems=names, plugins=plugins, out=out)


def test_a_plug_in_is_scored_stored_and_rendered(plugin, out):
    (success,) = run(options(out, plugin("constant", CONSTANT))).successes
    assert success.metrics["ACC@1"] == pytest.approx(1 / 12)
    assert success.metrics["Potential@2"] == pytest.approx(2 / 12)
    assert score_file(success.run.predictions_path, load_gold("sample")).metrics == success.metrics
    assert [stored.record for stored in ResultsFolder(out).runs()] == [success.run.record]
    assert "constant" in (out / "site/index.html").read_text()


def test_the_whole_pool_is_stored_and_ten_are_submitted(plugin, out):
    body = (
        "return [[Candidate(f'w\\t{n}', ('x',), {'n': n}) for n in range(15)] for i in instances]"
    )
    (success,) = run(options(out, plugin("pool", body))).successes
    pool = next(iter(json.loads(success.run.candidates_path.read_text()).values()))
    assert pool[14] == ["w 14", ["x"], {"n": 14}, True]
    assert success.run.predictions_path.read_text().splitlines()[0].count("\t") == 11


def test_editing_a_plug_in_replaces_its_row_and_keeps_the_old_run(plugin, out):
    run(options(out, plugin("edited", "return [['start']] * len(instances)")))
    run(options(out, plugin("edited", "return [['stark']] * len(instances)")))
    results = ResultsFolder(out)
    assert [stored.words[0] for stored in results.runs()] == [["start"], ["stark"]]
    assert [stored.words[0] for stored in results.current_runs()] == [["stark"]]


def test_editing_a_plug_ins_helper_or_file_invalidates_its_results(plugin, out, write):
    body = "import helper; return [[helper.WORD, self.words.read_text()]] * len(instances)"
    file = plugin("helped", body, "words: Path = Path(__file__).with_name('words.txt')")
    for helper, listed in [("a", "b"), ("ccc", "b"), ("ccc", "dd")]:
        write("helper.py", f"WORD = {helper!r}")
        write("words.txt", listed)
        assert run(options(out, file)).successes[0].run.words[0] == [helper, listed]


@pytest.mark.parametrize("module", ["utils", "tools.words"])
@pytest.mark.parametrize("is_first_on_the_path", [False, True])
def test_plug_ins_in_two_folders_each_get_their_own_helper(
    module, is_first_on_the_path, plug_ins_apart, out, monkeypatch
):
    files = plug_ins_apart(module)
    if is_first_on_the_path:
        monkeypatch.syspath_prepend(files[0].parent)
    names = [file.stem for file in files]
    report = run(RunOptions(systems=names, plugins=files, dataset="sample", out=out))
    assert [success.run.words[0] for success in report.successes] == [[name] for name in names]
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
def test_one_systems_failure_does_not_stop_the_next(body, reason, plugin, out):
    report = run(options(out, plugin("faulty", body), plugin("sound", CONSTANT)))
    assert not report.is_ok
    assert reason in report.failures[0].reason
    assert [success.run.record.system for success in report.successes] == ["sound"]


def test_settings_are_typed_and_name_the_row(plugin, out):
    body = "return [[self.word * self.times]] * len(instances)"
    file = plugin("tunable", body, "word: str = 'a'; times: int = 1; api_key: str = ''")
    settings = {"tunable.times": "3", "times": "2", "api_key": "s3cret"}
    (success,) = run(options(out, file, settings=settings)).successes
    assert success.run.words[0] == ["aaa"]
    assert re.fullmatch(r"tunable \(api_key=hidden@\w+, times=3\)", success.run.record.label)
    assert not [f for f in out.rglob("*") if f.is_file() and b"s3cret" in f.read_bytes()]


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
        ({"langs": ["nl"]}, "Known: en, es, pt"),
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


def test_a_long_run_mentions_fast_before_it_starts(plugin, out):
    notes = []
    reporter = Reporter()
    reporter.note = notes.append
    slow = options(
        out, plugin("costly", CONSTANT, "cost = 600; self_contained = True"), device="cpu"
    )
    run(slow, reporter)
    run(slow, reporter)
    assert sum("2.0 hours" in note and "--fast" in note for note in notes) == 1


def test_files_of_one_name_get_a_row_each(plugin, out, tmp_path):
    file = plugin(
        "filed", "return [[self.words.read_text()]] * len(instances)", "words: Path = None"
    )
    for word in ("start", "home"):
        (tmp_path / word).mkdir()
        (tmp_path / word / "words.txt").write_text(word)
        run(options(out, file, settings={"words": tmp_path / word / "words.txt"}))
    assert [stored.words[0] for stored in ResultsFolder(out).current_runs()] == [
        ["start"],
        ["home"],
    ]


def test_memory_does_not_grow_with_the_candidates_of_a_large_set(plugin, write, out):
    body = (
        "return [[Candidate('w', (), dict.fromkeys(map(str, range(300)), 0.5))]] * len(instances)"
    )
    file, peaks = plugin("wide", body), []
    run(options(out, file))
    for rows in (150, 1500):
        dataset = write("rows.tsv", "".join(f"Row {n} is vast.\tvast\n" for n in range(rows)))
        tracemalloc.start()
        list(run_systems(options(out, file, dataset=dataset, cache=False)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]
