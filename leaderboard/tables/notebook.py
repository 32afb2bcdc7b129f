"""How results show themselves at a prompt and in Jupyter."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexboard.leaderboard.tables.formats import Table

_ROWS = 15


class ShownAsTable(ABC):
    """Shows itself as its table's first rows. A dataclass that inherits needs `repr=False`."""

    @abstractmethod
    def table(self) -> "Table":
        """The whole table."""

    def __repr__(self) -> str:
        return self._short_table().text()

    def _repr_html_(self) -> str:
        return self._short_table().html()

    def _short_table(self) -> "Table":
        table = self.table()
        if (count := len(table.rows)) <= _ROWS:
            return table
        more = f"These are {_ROWS} of {count} rows: .table().text() has all."
        return replace(table, rows=table.rows[:_ROWS], notes=[*table.notes, more])
