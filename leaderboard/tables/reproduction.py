"""`lexboard reproduce`: each paper's figures beside ours."""

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from lexboard.benchmark import ResultsFolder
from lexboard.benchmark.metrics import MAIN_METRIC, OFFICIAL, floored, metric_named
from lexboard.benchmark.published.official import PublishedResults, is_whole_test_set
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.leaderboard.boards import Board, published_score
from lexboard.leaderboard.loading import load_boards
from lexboard.leaderboard.standings import Standing, standings
from lexboard.leaderboard.tables.formats import Table, interval
from lexboard.systems import Runtime, UnavailableError, list_systems
from lexboard.systems.languages.english import analyse

_HEADER = ("Table", "Lang", "System", "Metric", "Published", "Ours", "Difference", "95% interval")
_RANKS_HEADER = ("Lang", "System", "Official run", "Rank in the paper", "Official rank", "Ours")
_OUR_RANK = "Ours is the rank by ACC@1 that our run would have had in the official run's place."
_NOT_RUN = "not run"
#: teamPN's Table 2: the English test set's targets by their part of speech.
_TEAMPN_COUNTS = {"Nouns": 162, "Verbs": 145, "Others": 66}


@dataclass(frozen=True)
class Reproduction:
    figures: Table
    #: The official rank of each paper's runs, and the rank that ours would have had.
    ranks: Table
    parts_of_speech: Table
    #: The known deviations, and how far our candidates agree with the authors' own files.
    notes: list[str]


def reproduce(out: Path | str = DEFAULT_FOLDER, metrics: Sequence[str] = OFFICIAL) -> Reproduction:
    """Compare the papers' tables with stored, or else recorded, runs on the full test sets."""
    metrics = [metric_named(name, OFFICIAL) for name in metrics]
    runs = ResultsFolder(out).current_runs()
    boards = {
        board.gold.lang: board
        for board in load_boards(runs, PublishedResults())
        if is_whole_test_set(board.gold)
    }
    with (Path(__file__).parent / "data/papers.tsv").open(encoding="utf-8") as file:
        published = list(csv.DictReader(file, delimiter="\t"))
    rows, ranks, notes = [], [], _deviations([row["system"] for row in published])
    for paper in published:
        board = boards.get(paper["lang"])
        entry = board.closest_to_default(paper["system"]) if board else None
        place = [paper["table"], paper["lang"], entry.name if entry else paper["system"]]
        if paper["official run"]:
            ranks.append([*place[1:], *_ranks(paper, board, entry)])
        if not (board and entry):
            rows += [[*place, name, paper[name], _NOT_RUN, "", "", ""] for name in metrics]
            continue
        (standing,) = standings(board.gold, [entry], metrics)
        rows += [[*place, *_cells(standing, name, paper[name])] for name in metrics]
        notes += _notes_on_run(entry, board, paper["official run"])
    return Reproduction(
        Table([*_HEADER, "Within"], rows),
        Table(_RANKS_HEADER, ranks, "Official ranks", [_OUR_RANK]),
        _parts_of_speech(boards.get("en")),
        notes,
    )


def _ranks(paper: dict[str, str], board: Board | None, entry: Entry | None) -> list[str]:
    run, ranks = paper["official run"], board.official_ranks if board else {}
    if not (board and run in ranks):
        return [run, paper["stated rank"], "", _NOT_RUN]
    rivals = [e.metrics[MAIN_METRIC] for e in board.entries if e.name in ranks and e.name != run]
    ours = entry and 1 + sum(s > published_score(entry.metrics[MAIN_METRIC]) for s in rivals)
    return [run, paper["stated rank"], f"{ranks[run]} of {len(ranks)}", str(ours or _NOT_RUN)]


def _parts_of_speech(board: Board | None) -> Table:
    ours: Counter[str] = Counter()
    with suppress(UnavailableError):
        targets = analyse(Runtime(), board.gold.instances()) if board else []
        ours.update({"NOUN": "Nouns", "VERB": "Verbs"}.get(each.pos, "Others") for each in targets)
    rows = [
        [kind, str(count), str(ours[kind]) if ours else _NOT_RUN]
        for kind, count in _TEAMPN_COUNTS.items()
    ]
    return Table(["Targets", "Published", "Ours"], rows, "teamPN, Table 2: parts of speech")


def _cells(standing: Standing, metric: str, published: str) -> list[str]:
    ours, (low, high) = standing.entry.metrics[metric], standing.intervals[metric]
    difference = f"{published_score(ours) - float(published):+.4f}"
    within = "yes" if low <= float(published) <= high else "no"
    return [metric, published, floored(ours), difference, interval((low, high)), within]


def _deviations(names: list[str]) -> list[str]:
    systems = list_systems()
    sharing: dict[tuple[str, ...], list[str]] = {}
    for name in dict.fromkeys(names):
        sharing.setdefault(systems[name].deviations, []).append(name)
    return [f"{', '.join(group)}: {'; '.join(known)}." for known, group in sharing.items()]


def _notes_on_run(entry: Entry, board: Board, official_run: str) -> list[str]:
    record, notes = entry.record, []
    if record.variant.stand_in:
        models = (record.settings[name].partition("@")[0] for name in record.revisions)
        notes.append(f"stand-in models, not the paper's ({', '.join(models)})")
    if record.variant.fast:
        window = ", and PLL over a window" if "window" in record.settings else ""
        notes.append(f"--fast, in {record.execution['precision']}{window}")
    official = {e.name: e for e in board.entries if e.record.kind == "official"}
    authors = official.get(official_run)
    if authors and authors.predictions and entry.predictions:
        pairs = list(zip(entry.predictions.words, authors.predictions.words, strict=True))
        same_first = fmean(ours[:1] == theirs[:1] for ours, theirs in pairs)
        shared = sum(len({*ours} & {*theirs}) for ours, theirs in pairs)
        notes.append(
            f"the first candidate is the authors' in {same_first:.0%} of instances, and "
            f"{shared / sum(len(theirs) for _, theirs in pairs):.0%} of theirs are ours too"
        )
    return [f"{entry.name}, {board.gold.lang}: {'; '.join(notes)}."] if notes else []
