"""`lexboard compare`: finding stored runs, published systems and prediction files by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.benchmark import ResultsFolder, load_gold, score_file
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import MAIN_METRIC
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import DEFAULT_FOLDER, StoredRun
from lexboard.benchmark.results.history import Use
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.boards import Board, ranked
from lexboard.leaderboard.comparing.comparison import Comparison, metrics_named
from lexboard.leaderboard.loading import load_boards
from lexboard.systems.errors import InputError, unknown


def compare(
    names: Sequence[str | Path] = (),
    gold: Gold | Sequence[Gold] | None = None,
    metric: str | Sequence[str] = MAIN_METRIC,
    out: Path | str = DEFAULT_FOLDER,
    others: Sequence[Path | str] = (),
    *,
    every_run: bool = False,
) -> Comparison:
    """Compare runs, published systems or prediction files with the first that is named.

    With no names, whole leaderboards are compared with the best. If the named systems were run only
    on a sample of a gold set, the largest such sample is used. The runs of `others`, which are more
    results folders, count too. With `every_run`, a name brings its system's other settings along.
    """
    golds, wanted = _golds(gold), _names(names)
    metrics = metrics_named(metric, golds)
    runs = ResultsFolder(out).current_runs_with(others)
    search = _Search(wanted, every_run)
    boards = [search.on(each, _boards_of(each, runs)) for each in golds if each.usable(metrics)]
    search.require_all(golds)
    notes = search.notes + [
        f"There are no such runs on {b.gold.name}." for b in boards if not b.entries
    ]
    if not (boards := [board for board in boards if board.entries]):
        raise InputError(f"There are no runs on {' or '.join(g.name for g in golds)} in {out}.")
    if not wanted:
        boards = [replace(b, entries=ranked(b.entries, b.gold.usable(metrics)[0])) for b in boards]
    baseline = search.found[wanted[0]] if wanted else boards[0].entries[0]
    comparison = Comparison.of(boards, metrics, baseline)
    return replace(comparison, notes=notes)


def _golds(gold: Gold | Sequence[Gold] | None) -> list[Gold]:
    given = list(gold) if isinstance(gold, list | tuple) else [gold or load_gold()]
    golds = [each for each in given if isinstance(each, Gold)]
    if not golds or len(golds) < len(given):
        raise InputError("gold takes what `load_gold` returns, or a list of that.")
    return list({each.digest: each for each in golds}.values())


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


class _Search:
    """Looks for the same names on one set after another. A name may be absent from some."""

    def __init__(self, names: list[str], every_run: bool) -> None:
        self._names, self._every_run = names, every_run
        #: Each name's entry on the first set that has it.
        self.found: dict[str, Entry] = {}
        self.notes: list[str] = []
        self._known: list[str] = []
        self._unreadable: dict[str, InputError] = {}

    def on(self, gold: Gold, boards: list[Board]) -> Board:
        """The named entries in the order of their names, on instances that they share."""
        if not self._names:
            return boards[0] if boards else Board(gold, [])
        self._known += [entry.name for board in boards for entry in board.entries]
        board = self._board_with_all(gold, boards)
        chosen: list[Entry] = []
        for name in self._names:
            if entries := self._runs(name, board) or self._file(name, gold, board.gold):
                self.found.setdefault(name, entries[0])
                chosen += entries
        return Board(board.gold, list(dict.fromkeys(chosen)))

    def require_all(self, golds: list[Gold]) -> None:
        for name in self._names:
            if name not in self.found:
                kind = f"file, or run on {' or '.join(gold.name for gold in golds)},"
                raise self._unreadable.get(name) or unknown(kind, name, self._known)

    def _board_with_all(self, gold: Gold, boards: list[Board]) -> Board:
        names = [name for name in self._names if not Path(name).is_file()]
        if not (stored := [n for n in names if any(self._runs(n, board) for board in boards)]):
            return Board(gold, [])
        if not (able := [b for b in boards if all(self._runs(name, b) for name in stored)]):
            raise InputError(
                f"{', '.join(stored)} were not run on the same instances, so they cannot be "
                "compared. Run them with the same --limit."
            )
        # Runs that were made here on a sample come before recorded ones on the whole set.
        return min(
            able, key=lambda b: any(self._runs(n, b)[0].record.variant.recorded for n in stored)
        )

    def _runs(self, name: str, board: Board) -> list[Entry]:
        own = [e for e in board.entries if e.record.system == name and self._every_run]
        if own := [entry for entry in own if not entry.record.variant.recorded]:
            return sorted(own, key=lambda e: (len(e.record.variant.changes), e.record.created))
        return list(filter(None, [board.find(name)]))

    def _file(self, name: str, whole: Gold, part: Gold) -> list[Entry]:
        if not Path(name).is_file():
            return []
        try:
            scored = score_file(name, whole)
        except InputError as error:
            self._unreadable.setdefault(name, error)
            return []
        self.notes += [f"{name}: {note}" for note in scored.notes()]
        by_id = dict(zip((e.id for e in whole.examples), scored.matching.predictions, strict=True))
        rows = [by_id[example.id] for example in part.examples]
        is_unique = Counter(Path(each).name for each in self._names)[Path(name).name] == 1
        record = Record(
            system=Path(name).name if is_unique else name, signature="", kind="submission"
        )
        return [Entry.scored(record, part, rows, rows)]
