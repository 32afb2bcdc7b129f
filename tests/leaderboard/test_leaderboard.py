import re
from collections import Counter
from dataclasses import replace

import pytest

from lexboard.benchmark import ResultsFolder, RunOptions, load_gold
from lexboard.benchmark.published.official import PublishedResults
from lexboard.benchmark.tracking.store import Store
from lexboard.cli import scoring
from lexboard.leaderboard import Details, Site, compare, pipeline, remove, render, run, submit
from lexboard.leaderboard.loading import load_boards
from lexboard.systems import InputError

GOLD = load_gold("sample")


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
    client, experiment = Store.of(ResultsFolder(out)).open()
    runs = client.search_runs([experiment], "metrics.ACC_1 >= 0")
    return [(run.data.tags["system"], round(12 * run.data.metrics["ACC_1"])) for run in runs]


def test_the_field_shows_each_run_once_with_its_standing(data):
    boards = load_boards([], PublishedResults())
    entries = [entry for board in boards for entry in board.entries]
    entries = [entry for entry in entries if not entry.record.variant.recorded]
    assert Counter(e.record.kind for e in entries) == {"official": 66, "late": 4, "later": 12}
    assert sum(entry.predictions is not None for entry in entries) == 30
    assert all(entry.record.link.startswith("https://github.com/") for entry in entries)
    agreement = [board.human_agreement for board in boards]
    assert agreement == pytest.approx([0.76, 0.73, 0.79], abs=0.01)


def test_the_site_renders_without_the_field(offline, tmp_path):
    site = Site(tmp_path / "out")
    assert "no results yet" in site.render().read_text()
    assert "LEXBOARD_DATA" in site.warnings[0]


def test_runs_on_different_instances_are_not_compared(plugin, out):
    for name, limit in (("whole", None), ("part", 5)):
        file = plugin(name, "return [['start']] * len(instances)")
        run(RunOptions(systems=[name], plugins=[file], dataset="sample", limit=limit, out=out))
    assert len(compare(["part"], GOLD, out=out).panels[0].gold.examples) == 5
    with pytest.raises(InputError, match="not run on the same instances"):
        compare(["whole", "part"], GOLD, out=out)
    with pytest.raises(InputError, match="names a system that ran here"):
        submit(
            ResultsFolder(out).runs()[0].predictions_path, Details("whole"), GOLD, out, replace=True
        )


def test_a_submission_is_replaced_only_on_request_and_can_be_removed(right_on, out):
    submit(right_on(3), Details("Mine", "Us", "Old", "https://example.org"), GOLD, out)
    with pytest.raises(InputError, match="--replace"):
        submit(right_on(6), Details("mine"), GOLD, out)
    assert logged(out) == [("Mine", 3)]
    receipt = submit(right_on(6), Details("Mine", description=""), GOLD, out, replace=True)
    record = receipt.standing.entry.record
    assert (record.credit, record.description, record.link) == ("Us", "", "https://example.org")
    assert "Mine on sample-en-test: rank 1 of 1" in repr(receipt)
    assert logged(out) == [("Mine", 6)]
    submit([[GOLD.examples[0].answers[0]]] + [["x"]] * 11, "Other", GOLD, out)
    remove("Mine", GOLD, out)
    assert logged(out) == [("Other", 1)]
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


def test_a_submission_and_a_run_of_one_name_are_told_apart(right_on, plugin, out):
    submit(right_on(3), "twin", GOLD, out)
    file = plugin("twin", "return [['zzz']] * len(instances)")
    run(RunOptions(systems=["twin"], plugins=[file], dataset="sample", out=out))
    receipt = submit(right_on(6), "twin", GOLD, out, replace=True)
    assert receipt.standing.entry.metrics["ACC@1"] == 0.5
    assert [s.entry.name for s in receipt.standings] == ["twin (submitted)", "twin (run here)"]
    remove("twin (run here)", GOLD, out)
    assert [stored.record.kind for stored in ResultsFolder(out).runs()] == ["submission"]


def test_a_removed_run_does_not_bring_an_older_one_back(plugin, out):
    for word in ("first", "second"):
        file = plugin("mine", f"return [[{word!r}]] * len(instances)")
        run(RunOptions(systems=["mine"], plugins=[file], dataset="sample", out=out))
    assert len(ResultsFolder(out).runs()) == 2
    remove("mine", GOLD, out)
    assert (ResultsFolder(out).runs(), logged(out)) == ([], [])


def test_a_sweep_renders_once_however_long_it_takes(plugin, out, monkeypatch):
    renderings = []
    monkeypatch.setattr(pipeline, "RENDER_EVERY", 0)
    monkeypatch.setattr(Site, "render", lambda site: renderings.append(len(site.results.runs())))
    file = plugin("swept", "return [['start']] * len(instances)", "size: int = 0")
    options = {"dataset": "sample", "split": "test", "settings": {"size": "1,2,3"}}
    run(RunOptions(systems=["swept"], plugins=[file], out=out, **options))
    assert renderings == [3]


def test_a_submission_outlives_a_correction_of_its_gold(right_on, out):
    first, *others = GOLD.examples
    corrected = replace(GOLD, examples=(replace(first, answers=("other",)), *others))
    submit(right_on(3), "Early", GOLD, out)
    with pytest.raises(InputError, match="--replace"):
        submit(right_on(6), "Early", corrected, out)
    receipt = submit(right_on(6), "Late", corrected, out)
    assert [12 * s.entry.metrics["ACC@1"] for s in receipt.standings] == [5, 2]
    assert "changed today" in receipt.notes[-1]
    remove("Late", corrected, out)
    assert "0.1666" in (out / "site/index.html").read_text()


def test_submit_gives_a_rank_only_among_all_published_systems(data, out, capsys, request):
    file = data / "predictions/unihd/tsar2022_test_en_UniHD_2.tsv"
    scoring.submit(file, "Copy", out=out)
    assert re.search(r"Copy: ACC@1 0.8096 .* rank \d of 5\d", capsys.readouterr().out)
    gold = load_gold()
    request.getfixturevalue("offline")
    receipt = submit(file, "Copy", gold, out, replace=True)
    assert "published systems are left out" in receipt.warnings[0]
    assert receipt.place == "no rank, since some systems are left out"
