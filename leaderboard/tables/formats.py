"""A table, and the forms in which it is printed. In each, what a cell holds stays text."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from lexboard.benchmark.metrics import floored
from lexboard.leaderboard.tables.cells import NUMBER, Cell, Column, Piece, heading_rows, printable
from lexboard.leaderboard.tables.latex import floats
from lexboard.leaderboard.tables.notebook import ShownAsTable
from lexboard.leaderboard.tables.text import aligned
from lexboard.systems.errors import unknown

FORMATS = ("text", "markdown", "latex", "csv", "json")


def interval(bounds: tuple[float, float] | None) -> str:
    return f"{floored(bounds[0])} to {floored(bounds[1])}" if bounds else ""


def p_value(p: float) -> str:
    return f"{p:.4f}"


def duration(seconds: float | None) -> str:
    """A time in the unit that suits it."""
    if seconds is None:
        return ""
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


@dataclass(frozen=True, repr=False)
class Table(ShownAsTable):
    """Rows of text, in which a `Cell` may be marked or be the best of its column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    #: Sentences that follow the title, such as what the marks mean.
    notes: Sequence[str] = ()
    #: For each column, the headings of the groups that it is in. All have equally many.
    groups: Sequence[tuple[str, ...]] = ()
    #: The figures as numbers, which CSV and JSON hold in place of the rows' text.
    records: Sequence[Mapping[str, object]] = ()

    def table(self) -> "Table":
        return self

    def formatted(self, form: str) -> str:
        """The table in one of `FORMATS`."""
        if form not in FORMATS:
            raise unknown("format", form, FORMATS)
        return str(getattr(self, form)())

    def text(self) -> str:
        """Aligned columns, numbers to the right."""
        notes = [textwrap.fill(note, 100) for note in self._notes("Brackets")]
        return "\n".join(filter(None, [printable(self.title), *aligned(self._columns()), *notes]))

    def markdown(self) -> str:
        columns = self._columns()
        header = [_markdown(", ".join(filter(None, column.headings))) for column in columns]
        rule = ["--:" if column.is_numeric else "---" for column in columns]
        rows = (
            [("**{}**" if c.is_best else "{}").format(_markdown(c)) + c.marks for c in row]
            for row in self._cells()
        )
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        notes = _markdown(" ".join(self._notes()))
        return f"{_markdown(self.title)}\n\n{lines}\n\n{notes}".strip()

    def html(self) -> str:
        head = (
            "".join(
                f'<th colspan="{len(span)}" style="text-align: center">{escape(text)}</th>'
                for text, span in row
            )
            for row in heading_rows(self._columns())
        )
        body = ("".join(map(_html, row)) for row in self._cells())
        return (
            f"<p>{escape(self.title)}</p><table><thead><tr>{'</tr><tr>'.join(head)}</tr></thead>"
            f"<tbody><tr>{'</tr><tr>'.join(body)}</tr></tbody></table>"
            f"<p><small>{escape(' '.join(self._notes()))}</small></p>"
        )

    def latex(self) -> str:
        """Floats with captions, which fit an ACL page and need no package."""
        return self._joined("latex")

    def csv(self) -> str:
        return self._joined("csv")

    def json(self) -> str:
        """A list of objects."""
        return self._joined("json")

    def pieces(self, form: str) -> list[Piece]:
        """The text of `latex`, `csv` or `json`, row by row."""
        if form == "latex":
            title = self.title.removesuffix(".") + "." * bool(self.title)
            return floats(self._columns(), " ".join([title, *self._notes()]).strip())
        everything = max(len(self.records), len(self.rows), 1)
        if form == "json":
            objects = [json.dumps(record, ensure_ascii=False) for record in self._records()]
            return [Piece("[\n", objects, ",\n", "\n]\n", everything)]
        header = next(iter(self.records), self.header)
        rows: Sequence[Iterable[object]] = [each.values() for each in self.records] or self.rows
        return [Piece(csv_line(header), list(map(csv_line, rows)), "", "", everything)]

    def _joined(self, form: str) -> str:
        return "".join(map(str, self.pieces(form))).rstrip("\n")

    def _cells(self) -> list[list[Cell]]:
        return [list(map(Cell.of, row)) for row in self.rows]

    def _columns(self) -> list[Column]:
        groups, rows = self.groups or [()] * len(self.header), self._cells()
        return [
            Column(tuple(map(printable, (*groups[at], heading))), [row[at] for row in rows])
            for at, heading in enumerate(self.header)
        ]

    def _notes(self, emphasis: str = "Bold") -> list[str]:
        has_best = any(cell.is_best for row in self._cells() for cell in row)
        best = [f"{emphasis}: the best in its column."] * has_best
        return [*best, *map(printable, self.notes)]

    def _records(self) -> Sequence[Mapping[str, object]]:
        if self.records:
            return self.records
        numeric = [column.is_numeric for column in self._columns()]
        return [
            {
                name: float(text) if is_numeric and NUMBER.fullmatch(text) else text or None
                for name, text, is_numeric in zip(self.header, row, numeric, strict=True)
            }
            for row in self.rows
        ]


def csv_line(values: Iterable[object], delimiter: str = ",") -> str:
    line = io.StringIO()
    cells = (_spreadsheet(value) if isinstance(value, str) else value for value in values)
    csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(cells)
    return line.getvalue()


def _spreadsheet(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, and shows it as text after `'`."""
    text = printable(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return "'" * is_formula + text


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", printable(text))


def _html(cell: Cell) -> str:
    text = f"<b>{escape(cell)}</b>" if cell.is_best else escape(cell)
    return f"<td>{text}<sup>{cell.marks}</sup></td>" if cell.marks else f"<td>{text}</td>"
