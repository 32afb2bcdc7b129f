"""`lexboard compare`: results that exist already, side by side."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.benchmark import ResultsFolder, load_gold
from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.metrics import MAIN_METRIC
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import DEFAULT_FOLDER, StoredRun
from lexboard.benchmark.results.history import Use
from lexboard.leaderboard.boards import Board, ranked
from lexboard.leaderboard.comparing.comparison import Comparison, metrics_named
from lexboard.leaderboard.comparing.search import Search
from lexboard.leaderboard.loading import load_boards
from lexboard.systems.errors import InputError


def compare(
    names: Sequence[str | Path] = (),
    gold: Gold | Sequence[Gold] | None = None,
    metric: str | Sequence[str] = MAIN_METRIC,
    out: Path | str = DEFAULT_FOLDER,
    others: Sequence[Path | str] = (),
    *,
    match: str | None = None,
    prediction_columns: str | None = None,
    every_run: bool = False,
) -> Comparison:
    """Compare runs, published systems or prediction files with the first that is named.

    With no names, whole leaderboards are compared with the best. If the named systems were run only
    on a sample of a gold set, the largest such sample is used. The runs of `others`, which are more
    results folders, count too. With `every_run`, a name brings its system's other settings along.
    `match` is `exact` or `lemma`, and by default the gold's own.
    """
    golds, wanted = _golds(gold), _names(names)
    match = _one_match(golds, match)
    golds = list({each.digest: each.matched_by("exact") for each in golds}.values())
    metrics = metrics_named(metric, golds)
    runs = ResultsFolder(out).current_runs_with(others)
    search = Search(wanted, every_run, prediction_columns)
    boards = [search.on(each, _boards_of(each, runs)) for each in golds if each.usable(metrics)]
    search.require_all(golds)
    notes = [*(each.note for each in golds if each.note), *search.notes]
    notes += [f"There are no such runs on {b.gold.name}." for b in boards if not b.entries]
    named = [entry.name for entries in search.found.values() for entry in entries]
    unscored = sorted({e.name for board in boards for e in board.entries if not e.predictions})
    if unscored and match != "exact":
        if named:
            raise InputError(
                f"{unscored[0]} published no predictions, so it has exact scores only."
            )
        notes.append(f"{len(unscored)} systems are left out, since they published no predictions.")
    if not (boards := [b for b in (_matched_by(match, board) for board in boards) if b.entries]):
        raise InputError(f"There are no runs on {' or '.join(g.name for g in golds)} in {out}.")
    if not wanted:
        boards = [replace(b, entries=ranked(b.entries, b.gold.usable(metrics)[0])) for b in boards]
    baseline = named[0] if named else boards[0].entries[0].name
    return replace(Comparison.of(boards, metrics, baseline, named), notes=notes)


def _one_match(golds: list[Gold], match: str | None) -> str:
    first, *others = {gold.matched_by(match or gold.match).match for gold in golds}
    if others:
        raise InputError("Exact scores and scores by lemma cannot share a table. Pass one `match`.")
    return first


def _matched_by(match: str, board: Board) -> Board:
    if match == board.gold.match:
        return board
    gold, known = board.gold.matched_by(match), [(e.record, e.predictions) for e in board.entries]
    entries = [Entry.scored(record, gold, p.words, p.pools) for record, p in known if p]
    return replace(board, gold=gold, entries=entries)


def _golds(gold: Gold | Sequence[Gold] | None) -> list[Gold]:
    given = list(gold) if isinstance(gold, list | tuple) else [gold or load_gold()]
    golds = [each for each in given if isinstance(each, Gold)]
    if not golds or len(golds) < len(given):
        raise InputError("gold takes what `load_gold` returns, or a list of that.")
    return golds


def _names(names: Sequence[str | Path]) -> list[str]:
    given = names if isinstance(names, list | tuple) else [names]
    if not all(isinstance(name, str | Path) for name in given):
        raise InputError("compare takes names and files. `lexboard.experiment` takes any system.")
    return list(dict.fromkeys(map(str, given)))


def _boards_of(gold: Gold, runs: Sequence[StoredRun]) -> list[Board]:
    """The boards of a set and of its samples, the largest first."""
    published = PublishedResults() if (gold.dataset, gold.split) == (DATASET, "test") else None
    runs = [run for run in runs if run.gold.lang == gold.lang]
    boards = [
        board
        for board in load_boards(runs, published, [gold.lang], [Use(gold)])
        if board.gold.digest == gold.sample(len(board.gold.examples)).digest
    ]
    return sorted(boards, key=lambda board: -len(board.gold.examples))
