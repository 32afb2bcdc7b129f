"""What a table is made of, whatever its format."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e-?\d+)?")
#: Stands where a system has no score.
ABSENT = "\N{EN DASH}"
_FIGURE = re.compile(rf"{NUMBER.pattern}(-\d+| s| min| h| to [\d.]+)?|not run|unranked|{ABSENT}|")


class Cell(str):
    """A cell's text, with signs that the caption explains, and whether it is its column's best."""

    marks: str
    is_best: bool

    def __new__(cls, text: str, marks: str = "", is_best: bool = False) -> Self:
        cell = super().__new__(cls, printable(text))
        cell.marks, cell.is_best = marks, is_best
        return cell

    @classmethod
    def of(cls, text: str) -> "Cell":
        return text if isinstance(text, Cell) else cls(text)


@dataclass(frozen=True, eq=False)
class Column:
    #: From the widest group's heading down to the column's own.
    headings: tuple[str, ...]
    cells: Sequence[Cell]

    @cached_property
    def is_numeric(self) -> bool:
        return all(map(_FIGURE.fullmatch, self.cells))


@dataclass(frozen=True)
class Piece:
    """A file's text in parts, so that the site can save any choice of rows by joining them."""

    head: str
    rows: list[str]
    separator: str
    foot: str
    #: After so many rows, the foot and the head are repeated.
    per_page: int

    def __str__(self) -> str:
        starts = range(0, max(len(self.rows), 1), self.per_page)
        pages = (self.separator.join(self.rows[at : at + self.per_page]) for at in starts)
        return "".join(self.head + page + self.foot for page in pages)


def heading_rows(columns: Sequence[Column]) -> Iterator[list[tuple[str, range]]]:
    """Each row of headings from the top, with the columns that each heading spans."""
    depth = len(columns[0].headings)
    for level in range(1, depth):
        row, start = [], 0
        for headings, group in groupby(column.headings[:level] for column in columns):
            row.append((headings[-1], range(start, start := start + len(list(group)))))
        yield row
    yield [(column.headings[-1], range(at, at + 1)) for at, column in enumerate(columns)]


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
