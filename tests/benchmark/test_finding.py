from functools import partial

import pandas
import pytest

from lexboard.benchmark import Reporter, ResultsFolder, RunOptions, load_gold
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.tracking.store import Store
from lexboard.leaderboard import run
from lexboard.systems import CandidatesOf, InputError, Submission, fuse, register

#: Of the English sample's twelve targets, "start" simplifies the first.
ROWS = [["start"]] * 12


def shout(instance):
    """Upper case."""
    return [instance.target.upper()]


def cut(instance, letters=4):
    return [instance.target[:letters]]


class Constant(Submission):
    def predict(self, instances):
        return [["start"] for _ in instances]


class Cheat(Constant):
    trained_on = ("sample",)
    made_after_gold = True

    def left_out(self):
        return ["inflection"]


def labels(successes):
    return [each.run.record.label for each in sorted(successes, key=lambda each: each.position)]


def test_anything_with_predictions_is_stored_logged_and_shown(write, out):
    examples = load_gold("sample").examples
    frame = pandas.DataFrame(
        {"sentence": e.sentence, "target": e.target, "candidates": ["start"]}
        for e in examples[::-1]
    )
    file = write("mine.tsv", "".join(f"{e.sentence}\t{e.target}\tstart\n" for e in examples))
    systems = [Constant, lambda _: ["start"], ROWS, frame, file, fuse(Constant, ROWS)]
    report = run(RunOptions(systems=systems, dataset="sample", out=out))
    names = ["Constant", "lambda", "predictions", "predictions-2", "mine", "Constant + predictions"]
    assert report.is_ok and labels(report.successes) == names
    assert [each.run.words for each in report.successes] == [ROWS] * 6
    page = ResultsFolder(out).page_path.read_text()
    assert all(f">{name}<" in page for name in names)
    client, experiment = Store.of(ResultsFolder(out)).open()
    logged = client.search_runs([experiment], "tags.system != ''")
    assert sorted(each.data.tags["system"] for each in logged) == sorted(names)


def test_a_functions_defaults_are_settings(outcomes):
    systems = {"cut": cut, "short": partial(cut, letters=1), "loud": shout}
    done = outcomes(systems, settings={"cut.letters": "2,4"}, split="test")
    assert labels(done) == ["cut (letters=2)", "cut", "short", "loud"]
    assert [each.run.words[0] for each in done] == [["co"], ["comm"], ["c"], ["COMMENCE"]]
    assert (done[3].run.record.description, done[3].run.record.command) == ("Upper case.", "")


def test_a_registered_function_runs_by_name_and_can_still_be_called(outcomes):
    assert register("loud")(shout) is shout
    assert labels(outcomes("loud")) == ["loud"]


def test_an_unregistered_heir_does_not_take_its_parents_row(outcomes):
    parent = register("parent")(type("Parent", (Constant,), {}))
    assert labels(outcomes([parent, "parent", type("Child", (parent,), {})])) == ["parent", "Child"]


def test_a_stored_run_serves_its_own_set_as_it_is_and_a_sample_anew(outcomes, tmp_path):
    (first,) = outcomes([Cheat])
    for source in ("Cheat", first, first.run):
        assert outcomes([source])[0].run.record == first.run.record
    assert len(ResultsFolder(tmp_path / "results").runs()) == 1
    sampled = outcomes(["Cheat"], limit=5)[0].run
    assert sampled.words == ROWS[:5]
    assert (sampled.record.seen_instances, sampled.record.seconds) == (5, None)
    assert outcomes([first], out=tmp_path / "other")[0].run.record == first.run.record


def test_what_has_nothing_for_one_language_is_left_out_there(outcomes):
    outcomes([Constant])
    reporter, notes = Reporter(), []
    reporter.note = notes.append
    done = outcomes(["Constant", shout, fuse(Constant, shout)], reporter, langs=["en", "es"])
    assert sorted((each.run.gold.lang, each.position) for each in done) == [
        *[("en", 0), ("en", 1), ("en", 2), ("es", 1)]
    ]
    assert sum("is not run on sample-es-test" in note for note in notes) == 2


def test_published_and_recorded_runs_keep_their_scores_and_marks(outcomes, data):
    entries = {entry.name: entry for entry in PublishedResults().on("en")[1]}
    names = ["LSPG", "UniHD 2", "tuner (recorded)"]
    *alone, both = outcomes([*names, fuse(*names[:2])], dataset="tsar2022")
    assert [each.metrics for each in alone] == [entries[name].metrics for name in names]
    assert labels(alone) == names
    record = both.run.record
    assert (record.label, record.seconds) == ("LSPG + UniHD 2", None)
    assert record.is_after_gold == entries["LSPG"].record.is_after_gold
    unpublished = next(name for name, entry in entries.items() if not entry.predictions)
    with pytest.raises(InputError, match="Only the scores"):
        outcomes([unpublished], dataset="tsar2022")


def test_fusion_is_by_reciprocal_rank_of_the_words_that_are_scored(outcomes):
    def one(instance):
        return [instance.target, "a", "a", "b", "c"]

    # With k=0: a has 1, b has 1/2 + 1/3, c has 1/3 + 1, and d has 1/2.
    (done,) = outcomes([fuse(one, [["c", "d", "b"]] * 12, k=0)])
    assert done.run.words == [["c", "a", "b", "d"]] * 12
    assert done.run.record.label == "one + predictions (k=0)"


def test_an_ensemble_carries_the_marks_of_members_at_any_depth(outcomes):
    expected = outcomes([Cheat])[0].run.record.marks
    assert len(expected) == 3
    for member in (Cheat, "Cheat", fuse(Cheat, shout)):
        record = outcomes([fuse(shout, member)])[0].run.record
        assert (record.marks, record.trained_on) == (expected, ["sample"])
        assert (record.seconds is None) == (member == "Cheat")


def test_another_run_is_a_generator_and_is_never_cached_with_its_user(outcomes):
    class Reversed(Submission):
        self_contained = True

        def predict(self, instances):
            return [row[::-1] for row in CandidatesOf("source")(self.runtime, instances)]

    for words in (["a", "b"], ["c", "d"]):
        outcomes({"source": [words] * 12})
        assert outcomes([Reversed])[0].run.words == [words[::-1]] * 12


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ([3], "not int"),
        ([None], "not NoneType"),
        ([Constant()], "without brackets"),
        ([dict], "subclass of Submission"),
        ([Submission], "needs a method predict"),
        ([lambda sentence, target: []], "must take one argument"),
        ([ROWS[:3]], "3 lists of candidates for the 12 instances"),
        ([["start"] * 12], "must be a list of words"),
        ([fuse(shout, "ppbd")], "Did you mean 'ppdb'"),
        ([fuse(shout, 3)], "not int"),
        ({"ppdb": shout}, "names a registered system"),
        ({"": shout}, "A system's name"),
        ([load_gold("sample").references], "holds the gold answers"),
    ],
)
def test_a_wrong_system_is_refused_before_anything_is_written(systems, message, outcomes, tmp_path):
    with pytest.raises(InputError, match=message):
        outcomes(systems)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("wrong", [partial(fuse, ["a", "b"]), partial(fuse, "a", "b", k="60")])
def test_fuse_refuses_wrong_arguments(wrong):
    with pytest.raises(InputError):
        wrong()
