import csv
import io
import json

import pytest
from scipy import stats
from typer.testing import CliRunner

from lexboard.benchmark import load_gold
from lexboard.cli.app import app
from lexboard.leaderboard import compare
from lexboard.systems import InputError

ENGLISH, SPANISH = load_gold("sample", "en"), load_gold("sample", "es")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False).stdout


def test_wins_and_losses_are_each_rows_and_the_table_says_so(right_on):
    counts = {"first": 11, "better": 12, "worse": 1, "same": 11}
    table = compare([right_on(name, en=count) for name, count in counts.items()], ENGLISH).table()
    rows = {row[0]: row[3:] for row in table.rows}
    assert rows["better"] == ["1", "1-3", "+0.0834", "1.0000", "1", "11", "0"]
    assert rows["same"][2:] == ["+0.0000", "1.0000", "0", "12", "0"]
    assert rows["worse"][-3:] == ["0", "2", "10"]
    for form in ("text", "markdown", "latex"):
        assert "wins, ties and losses are each row's against first" in table.formatted(form)
    worse = list(csv.DictReader(io.StringIO(table.csv())))[-1]
    assert (worse["system"], worse["system_losses"], worse["baseline"]) == ("worse", "10", "first")


def test_marks_follow_holms_correction_within_each_column(right_on):
    wins = {"six": 6, "seven": 7, "one": 1, "five": 5}
    files = [right_on("none", en=0), *(right_on(name, en=count) for name, count in wins.items())]
    result = compare(files, ENGLISH, ["ACC@1", "Potential@3"])
    # With one instance to a sentence, the permutation test of hits is the sign test.
    exact = {name: stats.binomtest(count, count).pvalue for name, count in wins.items()}
    holm = {
        "seven": 4 * exact["seven"],
        "six": 3 * exact["six"],
        "five": 2 * exact["five"],
        "one": 1,
    }
    for _, column in result.scores.groupby("metric"):
        assert dict(column[["system", "p"]].dropna().values) == pytest.approx(holm, abs=0.02)
    # Six wins would be significant alone, but are not among four tests.
    assert [row[1].marks for row in result.table().rows] == [""] * 5
    alone = compare(files[:2], ENGLISH, ["ACC@1", "Potential@3"]).table()
    assert [cell.marks for cell in alone.rows[1][1:]] == ["↑", "↑"]
    assert compare(files[1::-1], ENGLISH).table().rows[1][1].marks == "↓"
    assert "Holm's correction for the tests against none in each column" in alone.latex()


def test_published_systems_get_their_published_scores_and_their_marks(data):
    names = ["UniHD 2", "LSBert-baseline 1", "lspg", "lsbert"]
    golds = [load_gold(lang=lang) for lang in ("en", "es")]
    table = compare(names, golds, ["acc@1", "MAP@3"]).table()
    assert table.groups == [("",), ("English",), ("English",), ("Spanish",), ("Spanish",)]
    unihd, baseline, lspg, lsbert = table.rows
    assert unihd == ["UniHD 2", "0.8096", "0.5834", "\N{EN DASH}", "\N{EN DASH}"]
    assert baseline == ["LSBert-baseline 1", "0.5978", "0.4079", "0.2880", "0.1868"]
    assert [row[0].marks for row in table.rows[:3]] == ["", "¶", "†"]
    assert [[cell.is_best for cell in row[1:]] for row in (unihd, lspg)] == [
        [False] * 4,
        [True] * 4,
    ]
    # Spanish has no PPDB, so one of its five rankings is left out there.
    assert [cell.marks for cell in lsbert[1:]] == ["↓", "↓", "‖", "‖"]
    caption = " ".join(table.notes)
    assert "No system could be tested against UniHD 2 in Spanish." in caption
    assert "stand-in, recorded) in Spanish: lsbert" in caption


def test_a_run_without_predictions_gets_no_interval_or_test(data):
    rows = compare(["UniHD 2", "LSBert-baseline 1", "lspg"]).table().rows
    assert rows[2] == ["LSBert-baseline 1", "0.5978", "", "3", "", "-0.2118", "", "", "", ""]
    assert [row[4] for row in rows[:2]] == ["1-2", "1-2"]


def test_repeated_options_all_count_and_json_and_csv_hold_numbers(right_on, write):
    files = [right_on("a.tsv", en=3, es=6), right_on("b.tsv", en=12, es=0)]
    first = ENGLISH.examples[0]
    own = write("own.tsv", f"{first.sentence}\t{first.target}\t{first.answers[0]}\n")
    options = ["--dataset", "sample", "--metric", "ACC@1", "--metric", "Potential@3"]
    records = json.loads(command(*files, *options, "--lang=en", "--lang=es", "--format=json"))
    assert [(r["system"], r["lang"], r["score"]) for r in records if r["metric"] == "ACC@1"] == [
        ("a.tsv", "en", 3 / 12),
        ("a.tsv", "es", 6 / len(SPANISH.examples)),
        ("b.tsv", "en", 1),
        ("b.tsv", "es", 0),
    ]
    rows = csv.DictReader(io.StringIO(command(*files, *options, "--gold", own, "--format=csv")))
    figures = [
        (row["dataset"][:3], *(float(row[k]) for k in ("low", "score", "high"))) for row in rows
    ]
    assert [name for name, *_ in figures] == ["sam", "sam", "own", "own"] * 2
    assert all(low <= score <= high for _, low, score, high in figures)


def test_a_file_for_one_language_has_no_score_in_another(data):
    file = data / "predictions/lspg/lspg_en.tsv"
    english, spanish = load_gold(lang="en"), load_gold(lang="es")
    rows = compare([file, "LSPG"], [spanish, english]).table().rows
    assert rows[0] == ["lspg_en.tsv", "\N{EN DASH}", "0.8176"]
    with pytest.raises(InputError, match="is for tsar2022-en-test"):
        compare([file, "LSPG"], spanish)


def test_files_with_one_name_are_told_apart(right_on, tmp_path):
    for folder, count in (("a", 1), ("b", 2)):
        (tmp_path / folder).mkdir()
        right_on(f"{folder}/run.tsv", en=count)
    assert compare(["a/run.tsv", "b/run.tsv"], ENGLISH).rows == ["b/run.tsv", "a/run.tsv"]
    golds = [load_gold(tmp_path / folder / "run.tsv", "en") for folder in "ab"]
    assert list(compare(["a/run.tsv"], golds).scores.groupby("dataset").size()) == [1, 1]


def test_two_splits_of_a_dataset_are_told_apart(data):
    golds = [load_gold(split=split) for split in ("trial", "test")]
    files = [data / f"tsar2022/tsar2022_en_{split}_gold.tsv" for split in ("trial", "test")]
    assert list(compare(files, golds).scores.dataset) == ["TSAR-2022 trial", "TSAR-2022 test"]


def test_a_whole_leaderboard_shows_as_a_short_table(data):
    result = compare()
    assert len(repr(result)) < 4000
    assert len(result._repr_html_()) < 6000
    assert "| UniHD 2 | 0.8096" in result.table().markdown()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"names": [len]}, "lexboard.experiment"),
        ({"names": ["nobody"]}, "Unknown file, or run"),
        ({"gold": "sample"}, "load_gold"),
        ({"metric": ["ACC@1", "MAP3"]}, "Did you mean 'MAP@3'"),
        ({}, "no runs on sample-en-test"),
    ],
)
def test_wrong_arguments_are_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**{"gold": ENGLISH} | arguments)
