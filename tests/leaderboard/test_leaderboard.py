import csv
import io
import json
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import ResultsFolder, RunOptions, load_gold
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.tracking.store import open_experiment
from lexboard.leaderboard import Details, Site, compare, remove, render, run, submit
from lexboard.leaderboard.boards import load_boards
from lexboard.leaderboard.tables.formats import Table
from lexboard.systems import InputError

GOLD = load_gold("sample")
AWKWARD = ["=1+1", "@SUM(A1)", "<b>x</b>", r"\input{x} 5% $a_b^c$ & #~{", "[a]*|`", "é ñ þ 語 🙂"]


@pytest.fixture
def right_on(write):
    """Writes a prediction file that is right on the sample's first so many instances."""

    def write_file(count):
        rows = (
            f"{example.sentence}\t{example.target}\t{example.answers[0] if i < count else 'x'}\n"
            for i, example in enumerate(GOLD.examples)
        )
        return write(f"right-{count}.tsv", "".join(rows))

    return write_file


def logged(out):
    client, experiment = open_experiment(ResultsFolder(out))
    runs = client.search_runs([experiment], "metrics.ACC_1 >= 0")
    return [(run.info.run_name, round(12 * run.data.metrics["ACC_1"])) for run in runs]


def test_the_field_shows_each_run_once_with_its_standing(data):
    boards = load_boards([], PublishedResults())
    entries = [entry for board in boards for entry in board.entries]
    entries = [entry for entry in entries if not entry.record.variant.recorded]
    assert Counter(e.record.kind for e in entries) == {"official": 66, "late": 4, "later": 12}
    assert sum(entry.predictions is not None for entry in entries) == 30
    assert all(entry.record.link.startswith("https://github.com/") for entry in entries)
    agreement = [board.human_agreement for board in boards]
    assert agreement == pytest.approx([0.76, 0.73, 0.79], abs=0.01)


def test_a_run_without_predictions_gets_no_interval_or_test(data, tmp_path):
    rows = compare(["UniHD 2", "LSBert-baseline 1", "lspg"], out=tmp_path).table().rows
    assert rows[2] == ["LSBert-baseline 1", "0.5978", "", "3", "", "-0.2118", "", "", "", ""]
    assert [row[4] for row in rows[:2]] == ["1-2", "1-2"]


def test_the_site_renders_without_the_field(offline, tmp_path):
    site = Site(tmp_path / "out")
    assert "no results yet" in site.render().read_text()
    assert "LEXBOARD_DATA" in site.published.warning


def test_compare_counts_wins_and_corrects_its_tests(right_on, tmp_path):
    files = [right_on(11), right_on(12), right_on(1), right_on(11)]
    rows = {row[0]: row[3:] for row in compare(files, GOLD, out=tmp_path).table().rows}
    assert rows["right-12.tsv"] == ["1", "1-3", "+0.0834", "1.0000", "1", "11", "0"]
    assert rows["right-11.tsv (2)"][2:] == ["+0.0000", "1.0000", "0", "12", "0"]
    rank, rank_range, _, p, *counts = rows["right-1.tsv"]
    assert (rank, rank_range, counts) == ("4", "4", ["0", "2", "10"])
    # Ten losses and no win have the exact p-value 2 / 2**10, here in a family of three.
    assert float(p) == pytest.approx(3 * 2 / 2**10, abs=0.003)


def test_runs_on_different_instances_are_not_compared(plugin, out):
    for name, limit in (("whole", None), ("part", 5)):
        file = plugin(name, "return [['start']] * len(instances)")
        run(RunOptions(systems=[name], plugins=[file], dataset="sample", limit=limit, out=out))
    assert len(compare(["part"], GOLD, out=out).board.gold.examples) == 5
    with pytest.raises(InputError, match="not run on the same instances"):
        compare(["whole", "part"], GOLD, out=out)
    with pytest.raises(InputError, match="names a system that ran here"):
        submit(
            ResultsFolder(out).runs()[0].predictions_path, Details("whole"), GOLD, out, replace=True
        )


def test_a_submission_is_replaced_only_on_request_and_can_be_removed(right_on, out):
    submit(right_on(3), Details("Mine", team="Us"), GOLD, out)
    with pytest.raises(InputError, match="--replace"):
        submit(right_on(6), Details("mine"), GOLD, out)
    assert logged(out) == [("Mine en", 3)]
    submit(right_on(6), Details("Mine"), GOLD, out, replace=True)
    assert logged(out) == [("Mine en", 6)]
    assert [row[:2] for row in compare((), GOLD, out=out).table().rows] == [["Mine", "0.5000"]]
    submit(right_on(1), Details("Other"), GOLD, out)
    remove("Mine", GOLD, out)
    assert logged(out) == [("Other en", 1)]
    assert "Mine" not in (out / "site/index.html").read_text()


def test_the_gold_file_a_published_name_and_a_script_link_are_refused(data, out):
    with pytest.raises(InputError, match="gold file itself"):
        submit(data / "tsar2022/tsar2022_en_test_gold.tsv", Details("Perfect"), out=out)
    with pytest.raises(InputError, match="published system"):
        submit(data / "predictions/lspg/lspg_en.tsv", Details("lspg"), out=out)
    with pytest.raises(InputError, match="http"):
        Details("Mine", link="javascript:alert(1)")


def test_the_site_holds_no_own_instance_path_or_key_unless_asked(plugin, write, out, tmp_path):
    gold = write("private.tsv", "A confidential sentence.\tconfidential\tclassified\n")
    members = "words: Path = Path(__file__); folder: str = ''; token: str = ''"
    file = plugin("mine", "return [['undisclosed']] * len(instances)", members)
    settings = {"words": gold, "folder": str(tmp_path / "x"), "token": "s3cret"}
    run(RunOptions(systems=["mine"], plugins=[file], dataset=gold, settings=settings, out=out))

    def published():
        text = "".join(f.read_text() for f in (out / "site").rglob("*") if f.is_file())
        secrets = ("confidential", "classified", "undisclosed", str(tmp_path), "s3cret")
        return [secret for secret in secrets if secret in text]

    assert published() == []
    render(out, own_instances=True)
    assert published() == ["confidential", "classified", "undisclosed"]
    render(out)
    assert published() == []


def test_downloads_hold_the_boards_figures(right_on, out):
    submit(right_on(3), Details("=Mine"), GOLD, out)
    files = out / "site/boards/sample-en-test"
    (row,) = csv.DictReader(io.StringIO(files.with_suffix(".csv").read_text("utf-8-sig")))
    assert (row["System"], row["ACC@1"]) == ("'=Mine", "0.2500")
    (system,) = json.loads(files.with_suffix(".json").read_text())["systems"]
    assert (system["name"], system["metrics"]["ACC@1"]) == ("=Mine", 0.25)
    assert "=Mine & 0.2500" in files.with_suffix(".tex").read_text()


def test_latex_compiles_whatever_the_names(program, tmp_path):
    names = [*AWKWARD, "".join(map(chr, range(1, 0x180)))]
    table = Table(["Name", "ACC@1"], [[name, "-0.5"] for name in names], "a\n\\undefined").latex()
    document = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "-draftmode"]
    (tmp_path / "table.tex").write_text(document, encoding="utf-8")
    done = subprocess.run([*command, "table.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]


@given(st.text('=+-@|<>[]`*_\\ \n\t"a1', min_size=1) | st.sampled_from(AWKWARD))
def test_names_stay_text_in_csv_and_markdown(name):
    from markdown_it import MarkdownIt

    table = Table(["Name", "Score"], [[f"{name}x", "-0.5"]])
    _, (cell, score) = csv.reader(io.StringIO(table.csv()))
    assert not cell.lstrip().startswith(tuple("=+-@"))
    assert score == "-0.5"
    tokens = MarkdownIt().enable("table").parse(table.markdown())
    (text,) = [token for token in tokens if token.type == "inline"][2].children
    assert (text.type, text.content.split()) == ("text", f"{name}x".split())


def test_submit_and_compare_from_the_command_line(lexboard, data, out):
    file = data / "predictions/unihd/tsar2022_test_en_UniHD_2.tsv"
    done = lexboard("submit", file, "--name", "Copy", "--out", out)
    assert "Copy: ACC@1 0.8096" in done.stdout
    assert "rank 5 of 51" in done.stdout
    done = lexboard("compare", "Copy", "UniHD 2", "--format", "csv", "--out", out)
    assert done.stdout.splitlines()[2].endswith("+0.0000,1.0000,0,373,0")
