"""The result of `compare` and of `experiment`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, metric_named
from lexboard.leaderboard.analysis.slices import features, slices
from lexboard.leaderboard.boards import Board, ranked
from lexboard.leaderboard.comparing import records
from lexboard.leaderboard.comparing.panels import Panel, row_names
from lexboard.leaderboard.comparing.tables import miss_table, score_table
from lexboard.leaderboard.tables.formats import Table
from lexboard.leaderboard.tables.notebook import ShownAsTable
from lexboard.systems.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

MAX_SLICES = 50


@dataclass(frozen=True, repr=False)
class Comparison(ShownAsTable):
    """Systems side by side on one or more sets of instances, each tested against a baseline."""

    panels: Sequence[Panel]
    metrics: Sequence[str]
    #: The systems' names, in the table's order.
    rows: Sequence[str]
    baseline: str
    title: str
    #: What was odd about the prediction files, if any were named.
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        boards: Sequence[Board],
        metrics: Sequence[str],
        baseline: str,
        order: Sequence[str] = (),
    ) -> Self:
        """The baseline and the order are entries' names. The rows of a single score are ranked."""
        boards = _told_apart([board for board in boards if board.gold.usable(metrics)])
        names = row_names([board.entries for board in boards])
        first = next((row for entry, row in names.items() if entry.name == baseline), baseline)
        panels = [
            Panel(
                board.gold,
                _dataset(board, boards),
                {names[entry]: entry for entry in board.entries},
                first,
                (board.group, board.language),
            )
            for board in boards
        ]
        entries = [entry for board in boards for entry in board.entries]
        place = {name: at for at, name in enumerate(dict.fromkeys(order))}
        entries.sort(key=lambda entry: place.get(entry.name, len(place)))
        if len(boards) == len(metrics) == 1:
            entries = ranked(entries, metrics[0])
        rows = list(dict.fromkeys(names[entry] for entry in entries))
        return cls(panels, metrics, rows, first, _title(boards))

    @cached_property
    def scores(self) -> "DataFrame":
        """A row per system, set and metric, with its 95% interval and its corrected p-value."""
        frame = _frame(self.table().records).astype(dict.fromkeys(["low", "high", "p"], float))
        return frame.loc[:, :"p"]

    @cached_property
    def instances(self) -> "DataFrame":
        """A row per system and instance, with its candidates, gold answers, scores and outcome."""
        return _frame(list(records.instance_records(self)))

    @cached_property
    def misses(self) -> "DataFrame":
        """A row per system and set: how many instances are right, or missed in each way."""
        return _frame(self.miss_table().records)

    def table(self) -> Table:
        return score_table(self)

    def miss_table(self) -> Table:
        return miss_table(self)

    def latex(self) -> str:
        return self.table().latex()

    def plot(
        self, file: Path | str | None = None, *, kind: str = "scores", setting: str | None = None
    ) -> "Figure":
        """A figure of `scores`, `potential`, `time` or `sweep`, saved if a file is named.

        `setting` says which one a sweep is drawn along, where several were swept.
        """
        from lexboard.leaderboard.figures import plot

        return plot(self, file, kind, setting)

    def by(self, feature: str) -> Self:
        """The same on each slice of `pos`, `frequency`, `length`, `agreement` or an own column."""
        if any(panel.slice for panel in self.panels):
            raise InputError("These scores are sliced already. Group `.instances` by two columns.")
        known = {name: each for p in self.panels for name, each in features(p.gold).items()}
        if feature not in known:
            raise unknown("column to slice by", str(feature), known)
        title, panels, notes = known[feature].title, [], list(self.notes)
        for panel in self.panels:
            if len(parts := slices(panel.gold, feature)) > MAX_SLICES:
                raise InputError(
                    f"{feature} has {len(parts)} values, and the limit is {MAX_SLICES}."
                )
            panels += [part for part in map(panel.sliced, parts) if part.entries]
            notes += [f"{panel.gold.name} is left out: its {title} is not known."] * (not parts)
        if not panels:
            raise InputError(
                f"Cannot slice by {title}, which needs predictions and {known[feature].needs}. "
                f"A dataset of your own can give it in a column named '{feature}'."
            )
        rows = [row for row in self.rows if any(row in panel.entries for panel in panels)]
        return replace(
            self, panels=panels, rows=rows, notes=notes, title=f"{self.title}, by {title}"
        )

    def save_instances(self, file: Path | str) -> None:
        """Write `instances` as CSV, TSV, JSON or JSON Lines, by the file's extension."""
        records.save(list(records.instance_records(self)), Path(file).expanduser())

    @property
    def columns(self) -> list[tuple[Panel, str]]:
        """Each set with each metric that its answers support."""
        return [(p, metric) for p in self.panels for metric in p.gold.usable(self.metrics)]

    def headings(self, panel: Panel) -> tuple[str, ...]:
        """What tells a panel from the others, from its dataset down to its slice."""
        varying = [at for at in (0, 1) if len({p.headings[at] for p in self.panels}) > 1]
        part = [f"{panel.slice} (n={len(panel.gold.examples)})"] * bool(panel.slice)
        return (*(panel.headings[at] for at in varying), *part)

    def metric_label(self, metric: str) -> str:
        """Scores that are not exact say so wherever their metric is named."""
        match = self.panels[0].gold.match
        return metric if match == "exact" else f"{metric} ({match})"


def metrics_named(names: str | Sequence[str], golds: Sequence[Gold]) -> list[str]:
    """The official names of these metrics, each of which some of the sets must support."""
    usable = list(dict.fromkeys(name for gold in golds for name in gold.usable(METRICS)))
    if golds and not usable:
        raise InputError(f"{golds[0].dataset} has no answers to score against.")
    wanted = (names if isinstance(names, list | tuple) else [names]) or [MAIN_METRIC]
    return list(dict.fromkeys(metric_named(str(name), usable or METRICS) for name in wanted))


def _told_apart(boards: list[Board]) -> list[Board]:
    """Two of a user's files may have one name."""
    titles = [board.title for board in boards]
    return [replace(b, number=b.number + titles[:at].count(b.title)) for at, b in enumerate(boards)]


def _dataset(board: Board, boards: list[Board]) -> str:
    """The dataset's name, or its title where two sets, such as two splits, would look alike."""
    own = board.gold.dataset, board.gold.lang
    is_shared = sum((other.gold.dataset, other.gold.lang) == own for other in boards) > 1
    return board.group if is_shared else board.gold.dataset


def _title(boards: list[Board]) -> str:
    sizes: dict[str, list[str]] = {}
    for board in boards:
        size = f"{len(board.gold.examples)}{'' if sizes else ' instances'}"
        details = ", ".join(filter(None, [size, board.gold.match_label]))
        sizes.setdefault(board.group, []).append(f"{board.language} ({details})")
    return "; ".join(f"{group}, {', '.join(parts)}" for group, parts in sizes.items())


def _frame(rows: Sequence[object]) -> "DataFrame":
    import pandas

    return pandas.DataFrame(rows)
