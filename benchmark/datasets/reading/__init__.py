"""Reading gold and predictions as people keep them: rows of a sentence, a target and words."""

import os
import re
from pathlib import Path
from typing import Any

from lexboard.benchmark.datasets.reading.cells import rows_of
from lexboard.benchmark.datasets.reading.columns import Columns, Content, is_header, named_columns
from lexboard.benchmark.datasets.reading.delimited import delimited_table
from lexboard.benchmark.datasets.reading.plausibility import check_words
from lexboard.benchmark.datasets.reading.records import json_table, memory_table
from lexboard.benchmark.datasets.reading.rows import Line, Row, Table, on_one_line
from lexboard.benchmark.datasets.reading.unnamed import recognised_columns, texts, without_titles
from lexboard.systems import InputError
from lexboard.systems.engine.files import STANDARD_INPUT, read_text

__all__ = ["Row", "Source", "read_rows", "source_name"]

#: A file's path, a DataFrame, a Hugging Face dataset, or a list of records or of lists of cells.
Source = Any

_OPTIONS = {"answers": "--columns", "candidates": "--prediction-columns"}
#: A header may come after this many rows of a title.
_HEADER_WITHIN = 10


def read_rows(
    source: Source, columns: str | None = None, content: Content = "answers"
) -> list[Row]:
    """A table's rows, without its title, header and blank lines.

    `columns` names the columns in order, as a header would, or gives some a role as `ROLE=NAME`.
    """
    is_file = isinstance(source, str | os.PathLike)
    text = (
        read_text(source if source is STANDARD_INPUT else Path(source).expanduser())
        if is_file
        else ""
    )
    try:
        table = _file_table(text) if is_file else memory_table(source)
    except InputError as error:
        raise InputError(f"Cannot read {source_name(source)}. {error}") from error
    if not any(any(cells[1:]) for _, cells in table.lines):
        raise InputError(
            f"{source_name(source)} has no rows. Each needs a sentence, a target and then the "
            "words, separated by tabs, commas or semicolons."
        )
    try:
        return _rows(table, columns, content)
    except InputError as error:
        option = _OPTIONS[content]
        raise InputError(
            f"Cannot read {source_name(source)}. {error} Name the columns in order, as in {option} "
            f"id,sentence,target,tag,{content}, or by their headings, as in {option} "
            f"sentence=Text,target=Word,{content}=Simple."
        ) from error


def source_name(source: Source) -> str:
    """What a message calls it."""
    return str(source) if isinstance(source, str | os.PathLike) else f"the {type(source).__name__}"


def _file_table(text: str) -> Table:
    text = re.sub(r"\A\s*```\w*|```\s*\Z", "", text) if "```" in text else text  # Markdown
    comments = re.match(r"(?:\s*+#.*)*+", text)
    rest = text[comments.end() :] if comments else text
    if re.match(r'\s*(\{\s*"|\[\s*["{\[])', rest):
        return json_table("\n" * (text.count("\n") - rest.count("\n")) + rest)
    return delimited_table(text)


def _rows(table: Table, named: str | None, content: Content) -> list[Row]:
    columns, lines = _layout(table, named, content)
    rows = list(rows_of(lines, columns))
    if not rows:
        raise InputError("It has a header, but no rows.")
    if not named:
        check_words(rows)
    if columns.extras and content == "candidates" and not (columns.words or rows[0].words):
        raise InputError(f"No column names the candidates among: {', '.join(columns.extras)}.")
    return [_on_one_line(row) for row in rows]


def _layout(table: Table, named: str | None, content: Content) -> tuple[Columns, list[Line]]:
    """The columns, and the lines that are instances."""
    names = [name.strip() for name in named.split(",")] if named else []
    renamed = [
        (a.strip(), b.strip()) for a, is_pair, b in (n.partition("=") for n in names) if is_pair
    ]
    if renamed and len(renamed) < len(names):
        raise InputError("Either every name or none must have the form ROLE=NAME.")
    header, lines = _header_and_rest(table, [name for _, name in renamed])
    if names and not renamed:
        columns = named_columns(names, content)
    elif header:
        columns = named_columns(header, content, renamed)
    elif renamed:
        raise InputError(f"No header has the columns {', '.join(name for _, name in renamed)}.")
    else:
        columns = recognised_columns(lines)
    return columns, lines if header else without_titles(lines, columns)


def _header_and_rest(table: Table, wanted: list[str]) -> tuple[list[str] | None, list[Line]]:
    if table.header:
        return table.header, table.lines
    for at, line in enumerate(table.lines[:_HEADER_WITHIN]):
        for cells in texts([line]):
            if set(wanted) <= set(cells) if wanted else is_header(cells):
                # Files that were joined together repeat their header.
                return cells, [other for other in table.lines[at:] if other[1] != line[1]]
    return None, table.lines


def _on_one_line(row: Row) -> Row:
    is_plain = "".join(row.words).isprintable()
    return row if is_plain else row._replace(words=list(map(on_one_line, row.words)))
