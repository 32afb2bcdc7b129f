import subprocess
import sys

import pandas
import pytest
from typer.testing import CliRunner

import lexboard
from lexboard.benchmark import ResultsFolder, load_gold
from lexboard.cli.app import app
from lexboard.systems import InputError, LexboardError, Submission

ANSWERS = {
    e.target: e.answers[0] for lang in ("en", "es") for e in load_gold("sample", lang).examples
}


def shout(instance):
    return [instance.target.upper()]


def knows(instance, letters: int = 99):
    """Right on the targets that have up to so many letters."""
    return [ANSWERS[instance.target]] if len(instance.target) <= letters else []


class Spanish(Submission):
    languages = ("es",)

    def predict(self, instances):
        return list(map(knows, instances))


def test_importing_lexboard_loads_nothing_else():
    code = "import sys, lexboard; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith(("lexboard", "numpy"))] == ["lexboard"]


def test_a_function_a_name_and_an_ensemble_of_published_runs(data, out):
    both = lexboard.fuse("UniHD 2", "LSPG")
    result = lexboard.experiment(
        [shout, "UniHD 2", both],
        datasets=["tsar2022"],
        langs=["en"],
        metrics=["ACC@1", "MAP@3"],
        baseline="UniHD 2",
        out=out,
    )
    scores = result.scores
    assert " ".join(scores) == "system dataset lang metric score low high p"
    assert list(scores.score[:4]) == pytest.approx([0, 0, 0.8096, 0.5834], abs=1e-4)
    assert list(scores.p.isna()) == [False, False, True, True, False, False]
    assert r"UniHD 2 + LSPG$^{\dagger}$" in result.latex()
    means = result.instances.groupby("system", sort=False)[["ACC@1", "MAP@3"]].mean()
    assert list(means.values.ravel()) == pytest.approx(list(scores.score))
    stored = lexboard.compare(
        ["UniHD 2", "shout", "UniHD 2 + LSPG"], metric=result.metrics, out=out
    )
    assert (
        stored.scores.set_index("system")
        .sort_index()
        .equals(scores.set_index("system").sort_index())
    )


def test_rows_and_sets_keep_the_order_given_where_a_system_lacks_a_language(out):
    result = lexboard.experiment(
        [Spanish, knows, shout], "sample", ["en", "es"], baseline=shout, out=out
    )
    table = result.table()
    assert table.groups == [("",), ("English",), ("Spanish",)]
    assert table.rows == [
        ["Spanish", "\N{EN DASH}", "1.0000"],
        ["knows", "1.0000", "1.0000"],
        ["shout", "0.0000", "0.0000"],
    ]
    assert table.rows[1][1].marks == "↑"


def test_a_sweep_is_drawn_from_python_and_from_the_command_line(out, tmp_path):
    options = {"datasets": "sample", "settings": {"letters": [1, 8, 99]}, "out": out}
    result = lexboard.experiment([knows], baseline="knows (letters=8)", **options)
    assert (result.baseline, len(result.rows)) == ("knows (letters=8)", 3)
    short = sum(len(target) <= 8 for target in load_gold("sample").targets) / 12
    (line,) = result.plot(kind="sweep").axes[0].containers
    assert list(line.lines[0].get_ydata()) == [0, short, 1]
    arguments = ["compare", "knows", "--dataset=sample", f"--out={out}", "--plot-kind=sweep"]
    done = CliRunner().invoke(app, [*arguments, f"--plot={tmp_path / 'sweep.svg'}"])
    assert "knows (letters=1)" in done.stdout
    assert "<!-- letters -->" in (tmp_path / "sweep.svg").read_text()


def test_named_lists_are_scored_by_lemma_on_a_dataframe_and_stored_as_they_are(out):
    frame = pandas.DataFrame(
        {
            "sentence": ["She observed the birds.", "The infants slept."],
            "target": ["observed", "infants"],
            "substitutes": [["watched"], ["babies"]],
            "genre": ["news", "web"],
        }
    )
    systems = {"none": [["x"], ["y"]], "lemmas": [["watch"], ["x"]]}
    result = lexboard.experiment(systems, frame, "en", baseline="none", match="lemma", out=out)
    scores = result.by("genre").scores.query("system == 'lemmas'")
    assert scores[["slice", "metric", "score"]].values.tolist() == [
        ["news", "ACC@1 (lemma)", 1],
        ["web", "ACC@1 (lemma)", 0],
    ]
    assert {run.gold.match for run in ResultsFolder(out).runs()} == {"exact"}


def test_a_fault_in_one_system_is_raised_after_the_others_are_stored(out):
    with pytest.raises(LexboardError, match="ZeroDivisionError"):
        lexboard.experiment([lambda instance: 1 / 0, shout], "sample", out=out)
    assert [run.record.label for run in ResultsFolder(out).runs()] == ["shout"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"systems": shout}, "a list of systems"),
        ({"systems": []}, "a list of systems"),
        ({"systems": [42]}, "A system is a function"),
        ({"baseline": "shoot"}, "Did you mean 'shout'"),
        ({"baseline": knows}, "must be one of the systems"),
        ({"metrics": ["accuracy"]}, "Unknown metric"),
        ({"metrics": 1}, "Unknown metric"),
        ({"lang": "en"}, "Did you mean 'langs'"),
        ({"datasets": 3}, "int"),
        ({"match": "stem"}, "exact, lemma"),
    ],
)
def test_a_wrong_argument_is_explained_before_anything_runs(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        lexboard.experiment(
            **{"systems": [shout], "datasets": "sample", "out": tmp_path} | arguments
        )
    assert ResultsFolder(tmp_path).runs() == []
