"""A table of text cells, and the forms in which it is printed."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lexboard.benchmark.metrics import floored
from lexboard.systems.errors import unknown

FORMATS = ("text", "markdown", "csv", "latex")

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e-?\d+)?")
_FIGURE = re.compile(rf"{_NUMBER.pattern}(-\d+| s| min| h| to [\d.]+)?|not run|unranked|")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
}
#: What pdfLaTeX sets without any package: ASCII, and Latin-1's letters except eth and thorn.
_BEYOND_LATEX = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ\u2013\u2014\u2018\u2019\u201c\u201d]")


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


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""

    def formatted(self, form: str) -> str:
        """The table in one of `FORMATS`. In each, what a cell holds stays text."""
        if form not in FORMATS:
            raise unknown("format", form, FORMATS)
        return str(getattr(self, form)())

    def _numeric_columns(self) -> list[bool]:
        return [
            all(_FIGURE.fullmatch(row[column]) for row in self.rows)
            for column in range(len(self.header))
        ]

    def text(self) -> str:
        """Aligned columns, numbers to the right."""
        rows = [[_printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        numeric = self._numeric_columns()
        lines = [
            "  ".join(
                cell.rjust(width) if is_number else cell.ljust(width)
                for cell, width, is_number in zip(row, widths, numeric, strict=True)
            ).rstrip()
            for row in rows
        ]
        return "\n".join(filter(None, [_printable(self.title), *lines]))

    def markdown(self) -> str:
        header, *rows = ([_markdown(cell) for cell in row] for row in (self.header, *self.rows))
        rule = ["--:" if is_number else "---" for is_number in self._numeric_columns()]
        lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return f"{_markdown(self.title)}\n\n{lines}".lstrip()

    def csv(self) -> str:
        text = io.StringIO()
        rows = (map(_spreadsheet, row) for row in (self.header, *self.rows))
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue().removesuffix("\n")

    def latex(self) -> str:
        """A `tabular` that needs no package."""
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (self.header, *self.rows))
        columns = "".join("r" if is_number else "l" for is_number in self._numeric_columns())
        lines = [f"% {_printable(self.title)}"] * bool(self.title)
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows]
        return "\n".join([*lines, r"\hline", r"\end{tabular}"])


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#!])", r"\\\1", _printable(text))


def _spreadsheet(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, and shows it as text after `'`."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" * is_formula + _printable(text)


def _latex(text: str) -> str:
    plain = _BEYOND_LATEX.sub(lambda match: f"[U+{ord(match[0]):04X}]", _printable(text))
    escaped = "".join(_LATEX.get(character, character) for character in plain)
    return f"${escaped}$" if _NUMBER.fullmatch(text) and text[0] in "+-" else escaped


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
