"""A table's lines for a terminal."""

from collections.abc import Sequence

from rich.cells import cell_len

from lexboard.leaderboard.tables.cells import Column, heading_rows

_GAP = "  "


def aligned(columns: Sequence[Column]) -> list[str]:
    """The headings, a rule and the rows. A column's best stands in brackets."""
    texts = [[column.headings[-1], *_cells(column)] for column in columns]
    widths = [max(map(cell_len, column)) for column in texts]

    def width_of(span: range) -> int:
        return sum(widths[at] for at in span) + len(_GAP) * (len(span) - 1)

    *groups, _ = heading_rows(columns)
    for heading, span in (each for row in reversed(groups) for each in row):
        widths[span[0]] += max(cell_len(heading) - width_of(span), 0)
    lines = [[_padded(text, width_of(span)) for text, span in row] for row in groups]
    rights = [column.is_numeric for column in columns]
    lines += [list(map(_padded, row, widths, rights)) for row in zip(*texts, strict=True)]
    lines.insert(len(groups) + 1, ["-" * width for width in widths])
    return [_GAP.join(line).rstrip() for line in lines]


def _cells(column: Column) -> list[str]:
    """Brackets and marks leave the digits of a column under each other."""
    has_best = any(cell.is_best for cell in column.cells)
    marks = max((len(cell.marks) for cell in column.cells), default=0) * column.is_numeric
    return [
        (f"[{cell}]{cell.marks}" if cell.is_best else cell + cell.marks).ljust(
            len(cell) + marks + has_best + cell.is_best
        )
        for cell in column.cells
    ]


def _padded(text: str, width: int, to_right: bool = False) -> str:
    space = " " * (width - cell_len(text))
    return space + text if to_right else text + space
