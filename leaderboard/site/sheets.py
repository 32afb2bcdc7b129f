"""What one tab of the page shows, whether it is a board or the Overall of several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from lexboard.benchmark.metrics import METRICS, OFFICIAL
from lexboard.leaderboard.boards import Board, shared_ranks
from lexboard.leaderboard.overall import Overall
from lexboard.leaderboard.standings import Standing, standings

_FAMILIES = {"Top1": "ACC@k@Top1"} | {
    name: f"{name}@k" for name in ("MAP", "Potential", "Precision", "Recall")
}
#: With more languages than this, their columns and the official metrics do not fit one screen.
_LANGUAGES_BESIDE_METRICS = 3


@dataclass(frozen=True)
class Columns:
    """A choice of scores to show after the one that ranks."""

    label: str
    names: list[str]


@dataclass(frozen=True, kw_only=True)
class Sheet:
    id: str
    group: str
    #: A language's name, or "Overall".
    tab: str
    metric: str
    #: The metrics that the answers support.
    metrics: list[str]
    standings: list[Standing]
    #: None for an Overall.
    board: Board | None = None
    #: An Overall's languages, in words.
    languages: list[str] = field(default_factory=list)

    @classmethod
    def of_board(cls, board: Board) -> Self:
        return cls(
            id=board.id,
            group=board.group,
            tab=board.language,
            metric=board.metric,
            metrics=board.gold.usable(METRICS),
            standings=standings(board.gold, board.entries, board.main_metrics),
            board=board,
        )

    @classmethod
    def of_overall(cls, overall: Overall) -> Self:
        first = overall.boards[0]
        ranks = shared_ranks(overall.entries, first.metric)
        return cls(
            id=overall.id,
            group=first.group,
            tab="Overall",
            metric=first.metric,
            metrics=overall.metrics,
            standings=list(map(Standing, overall.entries, ranks)),
            languages=[board.language for board in overall.boards],
        )

    @property
    def title(self) -> str:
        return f"{self.group}, {self.tab if self.board else 'overall'}"

    @property
    def choices(self) -> dict[str, Columns]:
        """The columns on offer, by their key in the page's address. The default has none."""
        official = [name for name in OFFICIAL if name in self.metrics]
        label = "The official ten" if len(official) == len(OFFICIAL) else "The official metrics"
        if len(self.languages) <= _LANGUAGES_BESIDE_METRICS:
            choices = {"": self._columns(label, [*self.languages, *official])}
        else:
            choices = {
                "": self._columns("Each language", self.languages),
                "official": self._columns(label, official),
            }
        for key, family in _FAMILIES.items():
            if members := [name for name in self.metrics if key in name.split("@")]:
                choices[key] = self._columns(f"{family}, k = 1 to 10", members)
        return choices

    def _columns(self, label: str, names: Sequence[str]) -> Columns:
        return Columns(label, [name for name in names if name != self.metric])

    @property
    def official_ranks(self) -> Mapping[str, int]:
        """The shared task's own ranks by name. Overall, its runs are ranked among themselves."""
        if self.board:
            return self.board.official_ranks
        entries = [s.entry for s in self.standings if s.entry.record.kind == "official"]
        ranks = zip(entries, shared_ranks(entries, self.metric), strict=True)
        return {entry.name: rank for entry, rank in ranks if rank}
