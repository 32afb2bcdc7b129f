"""A table from TSV or CSV, whatever the delimiter and the quoting."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lexboard.benchmark.datasets.reading.columns import is_header
from lexboard.benchmark.datasets.reading.rows import Line, Table
from lexboard.benchmark.datasets.reading.unnamed import SAMPLE_ROWS, best_pair, texts
from lexboard.systems import InputError
from lexboard.systems.engine.files import MAX_FILE_BYTES

_DELIMITERS = "\t,;|"
_SAMPLE_CHARACTERS = 2**18
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_QUOTED_TSV = re.compile(rf'(?:(?:{_QUOTED_CELL}|[^"\t\n]*+)(?:[\t\n]|\Z))*+')


def delimited_table(text: str) -> Table:
    """The rows that are not blank."""
    try:
        return Table(list(_filled(_split(text, _delimiter(text[:_SAMPLE_CHARACTERS])))))
    except csv.Error as error:
        raise InputError(f"This is not valid CSV: {error}.") from error


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if "".join(map(str, line[1])).strip())


def _delimiter(sample: str) -> str:
    """The one that gives a header, or most targets beside their sentences, or most rows."""

    def evidence(delimiter: str) -> tuple[bool, int, int]:
        rows = texts(list(islice(_filled(_split(sample, delimiter)), 4 * SAMPLE_ROWS)))
        beside = best_pair(rows)[0]
        return any(map(is_header, rows)), beside * (beside > len(rows) / 4), len(rows)

    return max((d for d in _DELIMITERS if d in sample), key=evidence, default="\t")


def _split(text: str, delimiter: str) -> Iterable[Line]:
    """In the task's TSV, quotation marks are plain text."""
    if delimiter == "\t" and not _is_quoted_tsv(text):
        return enumerate(([*line.split("\t")] for line in text.split("\n")), start=1)
    return _split_quoted(text, delimiter)


def _is_quoted_tsv(text: str) -> bool:
    """Whether a sentence or a list is quoted, and all quotation marks follow the rules of CSV."""
    needs_quotes = r'(?m)(?:^|\t)"[^"\t\n ]*+(?:[ \n\t]|"")'
    return '"' in text and bool(_QUOTED_TSV.fullmatch(text) and re.search(needs_quotes, text))


def _split_quoted(text: str, delimiter: str) -> Iterator[Line]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [*cells]
        line = reader.line_num + 1
