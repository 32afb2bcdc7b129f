import shutil
from dataclasses import replace

import pytest

from lexboard.benchmark import load_gold
from lexboard.leaderboard import Site, render
from lexboard.leaderboard.site.sheets import Sheet
from lexboard.systems import InputError

GOLD = replace(load_gold("sample"), dataset="mine", title="mine", split="", is_own=True)
CORRECTED = replace(
    GOLD, examples=(replace(GOLD.examples[0], answers=("other",)), *GOLD.examples[1:])
)


def shown(out, **options):
    """Each board's title, and how many instances each of its rows has right."""
    site = Site(out, **options)
    site.render()
    return [
        (b.title, {e.name: round(e.metrics["ACC@1"] * len(b.gold.examples)) for e in b.entries})
        for b in site.boards
    ]


def test_corrected_gold_scores_earlier_runs_again_on_one_board(store, tmp_path):
    store(tmp_path, GOLD, "old", range(4), created="2020-01-01")
    store(tmp_path, GOLD, "twice", range(2), created="2020-01-02")
    assert shown(tmp_path) == [("mine, English", {"old": 4, "twice": 2})]
    files = sorted(tmp_path.glob("site/boards/*"))
    store(tmp_path, CORRECTED, "twice", range(6), created="2021-03-04T05:06")
    assert shown(tmp_path) == [("mine, English", {"twice": 6, "old": 3})]
    assert "The gold changed on 2021-03-04" in (tmp_path / "site/index.html").read_text()
    assert sorted(tmp_path.glob("site/boards/*")) == files


def test_a_correction_needs_no_run_reaches_samples_and_can_be_taken_back(store, tmp_path):
    store(tmp_path, GOLD, "whole", range(12))
    store(tmp_path, GOLD.sample(11), "part", range(11))
    assert GOLD.examples[0] in GOLD.sample(11).examples
    Site(tmp_path).correct(CORRECTED)
    assert [rows for _, rows in shown(tmp_path)] == [{"whole": 11}, {"part": 10}]
    Site(tmp_path).correct(GOLD)
    assert [rows for _, rows in shown(tmp_path)] == [{"whole": 12}, {"part": 11}]
    with pytest.raises(InputError, match="with these instances"):
        Site(tmp_path).correct(replace(GOLD, examples=GOLD.examples[:3]))


def test_a_correction_may_add_and_drop_a_few_instances(store, tmp_path):
    first = GOLD.examples[0]
    many = [replace(first, sentence=f"{first.sentence} {n}") for n in range(101)]
    store(tmp_path, replace(GOLD, examples=tuple(many[:-1])), "old", range(100))
    store(tmp_path, replace(GOLD, examples=tuple(many[1:])), "new", range(100))
    assert shown(tmp_path) == [("mine, English", {"new": 100, "old": 99})]
    assert "were added later (1)" in (tmp_path / "site/index.html").read_text()


def test_two_datasets_with_one_name_are_told_apart_and_the_first_stays_in_front(store, tmp_path):
    store(tmp_path, GOLD.sample(2), "trying")
    store(tmp_path, replace(GOLD, examples=GOLD.examples[:6]), "one", [0])
    store(tmp_path, replace(GOLD, examples=GOLD.examples[6:]), "one", [0, 1])
    assert shown(tmp_path) == [
        ("mine, English", {"one": 1}),
        ("mine (2), English", {"one": 2}),
        ("mine, sample of 2, English", {"trying": 0}),
    ]


def test_merged_folders_stay_until_they_are_dropped(store, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    store(ours, GOLD, "ours", [0])
    store(theirs, GOLD, "theirs")
    both, alone = ([("mine, English", {"ours": 1} | more)] for more in ({"theirs": 0}, {}))
    assert shown(ours, others=[theirs]) == shown(ours) == both
    assert shown(ours, others=[]) == shown(ours) == alone
    shown(ours, others=[theirs])
    shutil.rmtree(theirs)
    site = Site(ours)
    site.render()
    assert "theirs was merged" in site.warnings[0]


def test_a_board_is_rendered_again_only_if_it_changed(store, tmp_path, monkeypatch):
    rendered, of_board = [], Sheet.of_board
    monkeypatch.setattr(Sheet, "of_board", lambda b: rendered.append(b.language) or of_board(b))
    for lang in ("en", "es"):
        store(tmp_path, load_gold("sample", lang), "one")
    page = render(tmp_path).read_text()
    assert (render(tmp_path).read_text(), rendered) == (page, ["English", "Spanish"])
    store(tmp_path, load_gold("sample", "es"), "newcomer")
    assert ("newcomer" in render(tmp_path).read_text(), rendered[2:]) == (True, ["Spanish"])
    for memo in tmp_path.glob(".site-memos/*"):
        memo.write_bytes(memo.read_bytes().replace(b"newcomer", b"a forgery"))
    assert "a forgery" not in render(tmp_path).read_text()
