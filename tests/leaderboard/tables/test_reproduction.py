import pytest

from lexboard.benchmark import RunOptions
from lexboard.leaderboard import reproduce, run


def test_reproduce_gives_official_ranks_and_teampns_parts_of_speech(data, tmp_path):
    report = reproduce(tmp_path, ["ACC@1"])
    ranks = {(row[0], row[2]): row[3:] for row in report.ranks.rows}
    assert [ranks[lang, "PolyU-CBS 3"][:2] for lang in ("en", "es", "pt")] == [
        ["15", "15 of 33"],
        ["5", "5 of 17"],
        ["3", "3 of 16"],
    ]
    # Our teampn-2 scores 0.52, which seven official runs beat.
    assert ranks["en", "teamPN 2"] == ["12", "11 of 33", "8"]
    _, published, ours = zip(*report.parts_of_speech.rows, strict=True)
    assert published == ("162", "145", "66")
    assert sum(map(int, ours)) == 373


@pytest.mark.large
def test_reproduce_sets_full_default_runs_beside_the_papers(data, out):
    run(RunOptions(systems=["tuner"], langs=["pt"], limit=5, out=out))
    run(RunOptions(systems=["tuner"], langs=["en"], settings={"sense_prior": 9}, out=out))
    (success,) = run(RunOptions(systems=["tuner"], langs=["es"], out=out)).successes
    report = reproduce(out)
    rows = {(row[1], row[2], row[3]): row[4:] for row in report.figures.rows}
    assert len(rows) == (3 * 7 + 3) * 10
    assert {key[:2] for key in rows if "recorded" not in key[1]} == {("es", "tuner")}
    assert rows["en", "teampn-2 (recorded)", "MAP@3"][0] == "0.2743"
    published, ours, difference, interval, within = rows["es", "tuner", "ACC@1"]
    low, high = map(float, interval.split(" to "))
    assert (published, float(ours)) == ("0.12", pytest.approx(success.metrics["ACC@1"], abs=1e-4))
    assert float(difference) == pytest.approx(float(ours) - 0.12)
    assert within == ("yes" if low <= 0.12 <= high else "no")
    assert any("VisualSem" in note for note in report.notes)
