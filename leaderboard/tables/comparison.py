"""`lexboard compare`: entries side by side, each tested against the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark import ResultsFolder, load_gold, score_file
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, floored, metric_named
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.boards import Board, load_boards, published_score, ranked
from lexboard.leaderboard.standings import Standing, standings
from lexboard.leaderboard.tables.formats import Table, interval, p_value
from lexboard.systems import InputError
from lexboard.systems.errors import unknown


@dataclass(frozen=True)
class Comparison:
    board: Board
    metric: str
    standings: list[Standing]
    #: The entry that the others are tested against.
    baseline: Standing
    #: What was odd about the prediction files, if any were named.
    notes: list[str]

    def table(self) -> Table:
        header = ["System", self.metric, "95% interval", "Rank", "Rank range", "Difference"]
        return Table(
            [*header, "p (Holm)", "Wins", "Ties", "Losses"],
            [self._row(standing) for standing in self.standings],
            f"{self.board.title}, {len(self.board.gold.examples)} instances. "
            f"Differences and paired tests are against {self.baseline.entry.name}.",
        )

    def _row(self, standing: Standing) -> list[str]:
        entry, first = standing.entry, self.baseline.entry
        score = entry.metrics[self.metric]
        row = [entry.name, floored(score), interval(standing.intervals.get(self.metric))]
        row += [standing.rank_text, standing.rank_range_text]
        if entry is first:
            return row + [""] * 5
        row.append(f"{published_score(score) - published_score(first.metrics[self.metric]):+.4f}")
        if not (entry.predictions and first.predictions and entry.name in self.baseline.p_values):
            return row + [""] * 4
        gaps = (
            entry.predictions.column(self.metric) - first.predictions.column(self.metric)
        ).round(9)
        counts = [str(outcome.sum()) for outcome in (gaps > 0, gaps == 0, gaps < 0)]
        return [*row, p_value(self.baseline.p_values[entry.name]), *counts]


def compare(
    names: Sequence[str | Path] = (),
    gold: Gold | None = None,
    metric: str = MAIN_METRIC,
    out: Path | str = DEFAULT_FOLDER,
    others: Sequence[Path | str] = (),
) -> Comparison:
    """Compare runs, published systems or prediction files; with no names, a whole leaderboard.

    If the named systems were run only on a sample of `gold`, the largest such sample is used.
    The runs of `others`, which are more results folders, count too.
    """
    gold = gold or load_gold()
    metric = metric_named(metric, gold.usable(METRICS))
    published = PublishedResults() if (gold.dataset, gold.split) == (DATASET, "test") else None
    boards = [
        board
        for board in load_boards(
            ResultsFolder(out).current_runs_with(others), published, [gold.lang]
        )
        if board.gold.digest == gold.sample(len(board.gold.examples)).digest
    ]
    boards.sort(key=lambda board: -len(board.gold.examples))
    wanted = list(map(str, names))
    board = _board_with(wanted, [*boards, Board(gold, [])])
    notes: list[str] = []
    chosen = [board.find(name) or _file_entry(name, gold, board.gold, notes) for name in wanted]
    entries = ranked(chosen or board.entries, metric)
    if not entries:
        raise InputError(f"There are no runs on {gold.name} in {out}.")
    table = standings(board.gold, entries, [metric])
    baseline = next(s for s in table if not chosen or s.entry is chosen[0])
    return Comparison(board, metric, table, baseline, notes)


def _board_with(names: list[str], boards: list[Board]) -> Board:
    stored = [name for name in names if not Path(name).is_file()]
    choices = boards if stored or not names else boards[-1:]
    if able := [board for board in choices if all(map(board.find, stored))]:
        # Runs that were made here on a sample come before recorded ones on the whole set.
        return min(
            able, key=lambda b: any(e and e.record.variant.recorded for e in map(b.find, stored))
        )
    for name in stored:
        if not any(board.find(name) for board in boards):
            known = (entry.name for board in boards for entry in board.entries)
            raise unknown(f"file, or run on {boards[-1].gold.name},", name, known)
    raise InputError(
        f"{', '.join(stored)} were not run on the same instances, so they cannot be compared. "
        "Run them with the same --limit."
    )


def _file_entry(name: str, whole: Gold, part: Gold, notes: list[str]) -> Entry:
    scored = score_file(name, whole)
    notes += [f"{name}: {note}" for note in scored.notes()]
    by_id = {e.id: row for e, row in zip(whole.examples, scored.matching.predictions, strict=True)}
    rows = [by_id[example.id] for example in part.examples]
    record = Record(system=Path(name).name, signature="", kind="submission")
    return Entry.scored(record, part, rows, rows)
