"""A table as its source has it, and a row once its columns are understood."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lexboard.systems.locating import Span

#: Only JSON and tables in memory have cells that hold lists.
Cell = str | list[str]
#: The number of the line that a row starts on, and its cells.
Line = tuple[int, list[Cell]]


@dataclass(frozen=True)
class Table:
    lines: list[Line]
    #: The columns' names, if the source keeps them apart from its rows.
    header: list[str] | None = None


class Row(NamedTuple):
    """A sentence, its target, and the answers or candidates for it."""

    line: int
    sentence: str
    target: str
    words: list[str]
    #: The code of the language that the row names, if it does.
    lang: str = ""
    #: Where the row says that its target is, if it does.
    hint: Span | None = None
    #: Whether the words came as `rank:word`, and so without vote counts.
    is_ranked: bool = False
    #: The cells of the other columns that a header names.
    extras: Mapping[str, str] = {}


def on_one_line(cell: str) -> str:
    return cell.replace("\t", " ").replace("\n", " ").replace("\r", " ")
