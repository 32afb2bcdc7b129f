"""A table as LaTeX floats that fit an ACL page, and need no package.

Text is measured here, in Computer Modern, which is wider than the ACL style's Times. A table takes
the first of `_LAYOUTS` that it fits. If there is none, its columns are shared between two floats.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from lexboard.leaderboard.tables.cells import NUMBER, Cell, Column, Piece, heading_rows

#: In points. The ACL style has A4 paper, margins of 2.5 cm, and 0.6 cm between its two columns.
_WIDTHS = {"table": 219.0, "table*": 455.0}
_HEIGHT = 702.0
#: In an 11 pt document, each size's em, the height of its lines, and a cell's padding.
_SIZES = {"footnotesize": (9.25, 11.0, 4.0), "scriptsize": (8.5, 9.5, 2.5)}
_CAPTION_EM, _CAPTION_LINE = 12.0, 13.6
_RULES_AND_SKIPS = 50.0

_EMS = {
    character: ems
    for characters, ems in (
        ("il.,:;'![]|`", 0.28),
        (" -fj", 0.34),
        ("()Irst", 0.4),
        ("cez", 0.45),
        ("0123456789ago\N{EN DASH}", 0.5),
        ("bdhknpquvxy", 0.56),
        ("ABCEFLPRSTVXYZw", 0.75),
        ("MW\N{EM DASH}Æ", 1.03),
    )
    for character in characters
}
_USUAL_EMS, _BOLD, _MARK_EMS = 0.84, 1.16, 0.5

_MARKS = {
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "†": r"\dagger",
    "‡": r"\ddagger",
    "§": r"\mathsection",
    "‖": r"\Vert",
    "¶": r"\mathparagraph",
}
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    **{character: f"${command}$" for character, command in _MARKS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "\N{EN DASH}": r"\textendash{}",
}
#: pdfLaTeX sets ASCII, and Latin-1's letters except eth and thorn, without any package.
_BEYOND_LATEX = re.compile(
    rf"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ\u2013\u2014\u2018\u2019\u201c\u201d{''.join(_MARKS)}]"
)
#: A line may break after a space, and before the last @ of a metric's name.
_BREAKS = re.compile(r"(?<= )|(?=@[^@]*$)")


@dataclass(frozen=True)
class _Layout:
    environment: str
    size: str
    #: The width in ems at which a cell's text is wrapped.
    wrap_at: float
    #: A heading up to this width stays on one line.
    whole_up_to: float

    def widths(self, columns: Sequence[Column]) -> list[float]:
        """Each column's width in ems."""
        widths = [min(_widest(column), self.wrap_at) for column in columns]
        for heading, span in (each for row in heading_rows(columns) for each in row):
            words = [heading] if _ems(heading) <= self.whole_up_to else _BREAKS.split(heading)
            needed = min(max(_ems(word.strip()) for word in words), self.wrap_at)
            if (lack := needed - self.spanned(widths, span)) > 0:
                widths[span[-1]] += lack
        return widths

    def spanned(self, widths: Sequence[float], span: range) -> float:
        em, _, padding = _SIZES[self.size]
        return sum(widths[at] for at in span) + 2 * padding / em * (len(span) - 1)

    def fits(self, columns: Sequence[Column]) -> bool:
        em, _, padding = _SIZES[self.size]
        width = em * self.spanned(self.widths(columns), range(len(columns))) + padding
        return width <= _WIDTHS[self.environment]


_LAYOUTS = (
    _Layout("table", "footnotesize", math.inf, math.inf),
    _Layout("table", "footnotesize", 14, 4),
    _Layout("table*", "footnotesize", math.inf, math.inf),
    _Layout("table*", "footnotesize", 24, 7),
    _Layout("table*", "footnotesize", 14, 4),
    _Layout("table*", "scriptsize", 14, 4),
    _Layout("table*", "scriptsize", 14, 0),
    _Layout("table*", "scriptsize", 11, 0),
)


def floats(columns: Sequence[Column], caption: str) -> list[Piece]:
    """One float, or several that each repeat the first column."""
    if layout := next((layout for layout in _LAYOUTS if layout.fits(columns)), None):
        return [_float(columns, caption, layout)]
    names, *others = columns
    headings = next(row for row in heading_rows(others) if len(row) > 1)
    cut = min((span[0] for _, span in headings[1:]), key=lambda at: abs(at - len(others) / 2))
    return floats([names, *others[:cut]], caption) + floats([names, *others[cut:]], caption)


def _float(columns: Sequence[Column], caption: str, layout: _Layout) -> Piece:
    widths, (_, line_height, padding) = layout.widths(columns), _SIZES[layout.size]
    sides = ["r" if column.is_numeric else "l" for column in columns]
    header = list(_header(columns, sides, layout))
    cells = zip(*(column.cells for column in columns), strict=True)
    rows = [" & ".join(map(_cell, row, widths, sides)) + " \\\\\n" for row in cells]
    head = [
        rf"\begin{{{layout.environment}}}[tp]",
        rf"\centering\{layout.size}\setlength{{\tabcolsep}}{{{padding:g}pt}}",
        rf"\begin{{tabular}}{{@{{}}{''.join(sides)}}}",
        r"\hline\noalign{\smallskip}",
        *header,
        r"\hline\noalign{\smallskip}",
    ]
    foot = [r"\hline", r"\end{tabular}", *[rf"\caption{{{_breakable(caption)}}}"] * bool(caption)]
    foot.append(rf"\end{{{layout.environment}}}")

    caption_lines = math.ceil(_ems(caption) * _CAPTION_EM / _WIDTHS[layout.environment])
    room = (_HEIGHT - _RULES_AND_SKIPS - caption_lines * _CAPTION_LINE) / line_height
    room -= sum(map(_height, header))
    # The tallest rows count, so that any choice of so many fits.
    fitting = sum(total <= room for total in accumulate(sorted(map(_height, rows), reverse=True)))
    return Piece("\n".join(head) + "\n", rows, "", "\n".join(foot) + "\n\n", max(fitting, 1))


def _header(columns: Sequence[Column], sides: list[str], layout: _Layout) -> Iterator[str]:
    widths = layout.widths(columns)
    *groups, last = heading_rows(columns)
    for row in groups:
        texts = [_wrapped(text, layout.spanned(widths, span), "b", "c") for text, span in row]
        rules = [r"\hrulefill" * bool(text) for text in texts]
        for contents, end in ((texts, r" \\[-1.6ex]"), (rules, r" \\")):
            spans = zip((len(span) for _, span in row), contents, strict=True)
            yield " & ".join(rf"\multicolumn{{{n}}}{{c}}{{{text}}}" for n, text in spans) + end
    texts = [_wrapped(text, widths[span[0]], "b", sides[span[0]]) for text, span in last]
    yield " & ".join(texts) + r" \\"


def _cell(cell: Cell, width: float, side: str) -> str:
    marks = f"$^{{{''.join(map(_MARKS.__getitem__, cell.marks))}}}$" if cell.marks else ""
    if side == "l":
        return _wrapped(cell, width - _MARK_EMS * len(cell.marks), "t", side, marks)
    text = f"${cell}$" if NUMBER.fullmatch(cell) and cell[0] in "+-" else _text(cell)
    # Marks hang in the padding, which leaves the digits under each other.
    return (rf"\textbf{{{text}}}" if cell.is_best else text) + (marks and rf"\rlap{{{marks}}}")


def _wrapped(text: str, width: float, anchor: str, side: str, end: str = "") -> str:
    width += 1e-6
    lines = [""]
    for word in _BREAKS.split(text):
        for part in [word] if _ems(word.strip()) <= width else word:
            if lines[-1] and _ems((lines[-1] + part).strip()) > width:
                lines.append("")
            lines[-1] += part
    body = r"\\".join(_text(line.strip()) for line in lines) + end
    stacked = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"
    return stacked if len(lines) > 1 else body


def _breakable(text: str) -> str:
    """Running text in which a line may break inside a very long name."""

    def word(text: str) -> str:
        return _text(text) if _ems(text) < 14 else r"\hskip0pt plus1pt{}".join(map(_text, text))

    return " ".join(map(word, text.split()))


def _height(row: str) -> int:
    """The lines of a row's tallest cell."""
    return 1 + max(cell.count(r"\\") for cell in row.rpartition(r" \\")[0].split(" & "))


@lru_cache(maxsize=128)
def _widest(column: Column) -> float:
    return max(map(_cell_ems, column.cells), default=0.0)


def _cell_ems(cell: Cell) -> float:
    marks = 0 if NUMBER.fullmatch(cell) else _MARK_EMS * len(cell.marks)
    return _ems(cell) * (_BOLD if cell.is_best else 1) + marks


@lru_cache(maxsize=20_000)
def _ems(text: str) -> float:
    return sum(_EMS.get(character, _USUAL_EMS) for character in _settable(text))


def _settable(text: str) -> str:
    text = text.replace("…", "...").replace('"', "''")
    return _BEYOND_LATEX.sub(lambda match: f"[U+{ord(match[0]):04X}]", text)


@lru_cache(maxsize=20_000)
def _text(text: str) -> str:
    escaped = "".join(_ESCAPES.get(character, character) for character in _settable(text))
    return re.sub("-(?=-)", "-{}", escaped)
