import json
from dataclasses import replace

import pytest

from lexboard.benchmark import load_gold
from lexboard.benchmark.results.entry import Entry
from lexboard.leaderboard import Details, render
from lexboard.leaderboard.boards import Board, ranked
from lexboard.leaderboard.site.rendering import Presentation, write_site
from lexboard.systems import InputError

GOLD = load_gold("sample")


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes().decode() for file in files}


@pytest.mark.parametrize("name", ["index.html", "boards/sample-en-test.csv"])
def test_a_users_file_is_never_overwritten(name, store, tmp_path):
    store(tmp_path, GOLD, "one")
    (tmp_path / "site/boards").mkdir(parents=True)
    (tmp_path / "site" / name).write_text("mine")
    with pytest.raises(InputError, match=f"did not write .*{name}"):
        render(tmp_path)
    assert contents(tmp_path / "site") == {name: "mine"}


def test_only_lexboards_own_stale_files_are_deleted(tmp_path):
    write_site([Board(GOLD, [])], tmp_path)
    copy = (tmp_path / "boards/sample-en-test.js").read_text()
    mine = {"minutes.pdf": "1", "app.js": "2", "app.csv": "3", "sample-en-test.pdf": "4"}
    mine["copy.js"] = copy
    for name, text in mine.items():
        (tmp_path / "boards" / name).write_text(text)
    write_site([], tmp_path)
    assert contents(tmp_path / "boards") == mine


def test_the_released_site_is_updated_and_its_private_details_withdrawn(released):
    site = released / "results/site"
    script = site / "boards/private-en-1de43d.js"
    script.write_text(script.read_text().replace('"instances": null', '"instances": "withdrawn"'))
    assert "withdrawn" in script.read_text()
    render(released / "results")
    files = contents(site)
    assert not any("withdrawn" in text for text in files.values())
    assert sum(name.startswith("boards/private-en") for name in files) == 4
    assert "An entry" in files["index.html"]
    assert "boards/sample-all-test-8.csv" in files


def board(lang, metric="ACC@1", **rights):
    """A user's dataset. Each entry has gold in first and in second place so often."""
    gold = replace(load_gold("sample", lang), dataset="task", is_own=True)
    entries = []
    for name, (first, second) in rights.items():
        rows = [
            ["zzz"] * (at >= first) + [example.answers[0]] * (at < first + second)
            for at, example in enumerate(gold.examples)
        ]
        entries.append(Entry.scored(Details(name).record(gold, rows), gold, rows, rows))
    return Board(gold, ranked(entries, metric), metric)


def test_hidden_gold_leaves_nothing_but_scores_and_the_same_bytes_each_time(tmp_path):
    for folder, instances in (("a", "none"), ("b", "none"), ("open", "all")):
        boards = [board(lang, ours=(5, 2), theirs=(3, 0)) for lang in ("en", "es")]
        write_site(boards, tmp_path / folder, Presentation(title="A <task>", instances=instances))
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    hidden, shown = ("".join(contents(tmp_path / name).values()) for name in ("a", "open"))
    agreement = str(boards[0].human_agreement)
    for secret in ("alleviate", "zzz", "Zipf", "Ranked too low", agreement, boards[0].gold.digest):
        assert (secret in shown, secret in hidden) == (True, False)
    assert "<h1>A &lt;task&gt;</h1>" in hidden


def test_a_users_dataset_has_an_overall_ranked_by_the_chosen_metric(tmp_path):
    boards = [
        board("en", "Potential@2", sharp=(6, 0), broad=(0, 12), partial=(12, 0)),
        board("es", "Potential@2", sharp=(3, 0), broad=(0, 6)),
    ]
    write_site(boards, tmp_path)
    (overall,) = tmp_path.glob("boards/task-all-*.json")
    keys = ("Rank", "System", "Potential@2", "English", "Spanish")
    assert [[row[key] for key in keys] for row in json.loads(overall.read_text())] == [
        [1, "broad", 0.75, 1, 0.5],
        [2, "sharp", 0.375, 0.5, 0.25],
    ]


def test_a_dataset_that_is_no_longer_registered_is_rendered(store, tmp_path):
    store(tmp_path, replace(GOLD, dataset="plugged/in", title="Plugged"), "one")
    assert "Plugged test, English" in render(tmp_path).read_text()


@pytest.mark.parametrize(("visibility", "when_asked"), [("private", True), ("secret", False)])
def test_a_private_set_shows_its_instances_only_if_it_may(visibility, when_asked, store, tmp_path):
    store(tmp_path, replace(GOLD, visibility=visibility), "one", [0])
    for is_asked in (True, False):
        site = render(tmp_path, own_instances=is_asked).parent
        assert ("alleviate" in "".join(contents(site).values())) == (is_asked and when_asked)
