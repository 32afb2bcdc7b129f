"""From a table's cells to rows, once its columns are known."""

import ast
import re
from collections.abc import Iterator, Sequence

from lexboard.benchmark.datasets.reading.columns import Columns
from lexboard.benchmark.datasets.reading.rows import Cell, Line, Row, on_one_line
from lexboard.benchmark.datasets.reading.unnamed import RANKED_WORD
from lexboard.systems import InputError
from lexboard.systems.languages.codes import language_code
from lexboard.systems.locating import Span

LIST_SEPARATOR = re.compile("[,;|\t\n\u3001\uff0c\uff1b]")
_STRING = r""""(?:[^"\\\n]|\\[\\"']|\\u[0-9a-fA-F]{4})*+"|'(?:[^'\\\n]|\\[\\"'])*+'"""
#: A list as Python, NumPy or JSON prints it.
_PRINTED_LIST = re.compile(rf"\[(?:(?:{_STRING})[,\s]*+)*+\]")


def rows_of(lines: Sequence[Line], columns: Columns) -> Iterator[Row]:
    for line, cells in lines:
        try:
            yield _row(line, cells, columns)
        except InputError as error:
            raise InputError(f"On line {line}: {error}") from error


def _row(line: int, cells: list[Cell], columns: Columns) -> Row:
    def text(at: int | None) -> str:
        if at is None or at >= len(cells):
            return ""
        cell = cells[at]
        return on_one_line(cell if isinstance(cell, str) else ", ".join(cell)).strip()

    sentence, target, lang = text(columns.sentence), text(columns.target), text(columns.lang)
    words = _words(cells, columns)
    ranks = list(map(RANKED_WORD.fullmatch, words)) if words and ":" in words[0] else []
    if is_ranked := bool(ranks) and all(ranks):
        ordered = sorted(filter(None, ranks), key=lambda match: int(match[1]))
        words = [word for match in ordered if (word := match[2].strip())]
    hint = None
    if start := text(columns.start):
        end = text(columns.end)
        hint = Span(_number(start), _number(end) if end else _number(start) + len(target))
    elif position := text(columns.position):
        hint = _token_span(sentence, _number(position), len(target.split()))
    extras = {name: text(at) for name, at in columns.extras.items()}
    return Row(line, sentence, target, words, lang and language_code(lang), hint, is_ranked, extras)


def _words(cells: list[Cell], columns: Columns) -> list[str]:
    chosen = [cells[at] for at in columns.words if at < len(cells)]
    if columns.rest is not None:
        chosen += cells[columns.rest :]
    if columns.list is not None and columns.list < len(cells):
        chosen.append(_split(cells[columns.list]))
    words: list[str] = []
    for cell in chosen:
        if isinstance(cell, list):
            words += cell
        elif "[" in cell and _PRINTED_LIST.fullmatch(cell.strip()):
            words += map(ast.literal_eval, re.findall(_STRING, cell))
        else:
            words.append(cell)
    # A tab or a line break that is left in a cell shows that it holds a list.
    return [*filter(None, map(str.strip, words))]


def _split(cell: Cell) -> Cell:
    if isinstance(cell, list) or _PRINTED_LIST.fullmatch(cell.strip()):
        return cell
    return LIST_SEPARATOR.split(cell) if LIST_SEPARATOR.search(cell) else cell.split()


def _number(cell: str) -> int:
    # A table with gaps has its whole numbers as 12.0.
    if not (match := re.fullmatch(r"(-?\d{1,9})(\.0*)?", cell)):
        raise InputError(f"The target's position must be a whole number, not '{cell[:30]}'.")
    return int(match[1])


def _token_span(sentence: str, position: int, length: int) -> Span:
    """The place of some tokens, which count from zero and have spaces between them."""
    tokens = list(re.finditer(r"\S+", sentence))[max(position, 0) :][:length]
    if not tokens:
        return Span(len(sentence), len(sentence))
    return Span(tokens[0].start(), tokens[-1].end())
