"""Finding stored runs, published systems and prediction files by name."""

from collections import Counter
from pathlib import Path

from lexboard.benchmark import score_file
from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.boards import Board
from lexboard.leaderboard.comparing.panels import distinct
from lexboard.systems.adapters import is_file
from lexboard.systems.errors import InputError, unknown


class Search:
    """Looks for the same names on one set after another. A name may be absent from some."""

    def __init__(self, names: list[str], every_run: bool, columns: str | None) -> None:
        self._names, self._every_run, self._columns = names, every_run, columns
        #: Each name's entries, on every set that has any.
        self.found: dict[str, list[Entry]] = {name: [] for name in names}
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
                self.found[name] += entries
                chosen += entries
        return Board(board.gold, distinct(list(dict.fromkeys(chosen))))

    def require_all(self, golds: list[Gold]) -> None:
        for name in self._names:
            if not self.found[name]:
                kind = f"file, or run on {' or '.join(gold.name for gold in golds)},"
                raise self._unreadable.get(name) or unknown(kind, name, self._known)

    def _board_with_all(self, gold: Gold, boards: list[Board]) -> Board:
        names = [name for name in self._names if not is_file(name)]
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
        if not is_file(name):
            return []
        try:
            scored = score_file(name, whole, self._columns)
        except InputError as error:
            self._unreadable.setdefault(name, error)
            return []
        self.notes += [f"{name}: {note}" for note in scored.notes() if note != whole.note]
        by_id = dict(zip((e.id for e in whole.examples), scored.matching.predictions, strict=True))
        rows = [by_id[example.id] for example in part.examples]
        is_unique = Counter(Path(each).name for each in self._names)[Path(name).name] == 1
        record = Record(
            system=Path(name).name if is_unique else name, signature="", kind="submission"
        )
        return [Entry.scored(record, part, rows, rows)]
