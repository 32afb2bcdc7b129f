"""Rows from TSV or CSV, whatever the delimiter, quoting and leading columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, permutations

from lexboard.benchmark.datasets.reading.rows import FIELD_NAMES, Row, language_in, on_one_line
from lexboard.systems.engine.files import MAX_FILE_BYTES

_DELIMITERS = "\t,;|"
_SAMPLE_CHARACTERS = 2**18
_SAMPLE_ROWS = 50
#: The sentence and the target are looked for among this many leading columns.
_KEY_COLUMNS = 4
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_QUOTED_TSV = re.compile(rf'(?:(?:{_QUOTED_CELL}|[^"\t\n]*+)(?:[\t\n]|\Z))*+')
_COMPLEXITY = re.compile(r"[01]([.,]\d+)?")
_MAX_PREAMBLE_ROWS = 3

Cells = tuple[int, list[str]]


def table_rows(text: str) -> list[Row]:
    rows = list(_rows(text))
    # A title or header of any wording is dropped if the rows under it are plainly different.
    looks = list(map(_looks_like_an_instance, rows[:_SAMPLE_ROWS]))
    preamble = looks.count(False)
    if preamble < len(looks) and preamble <= _MAX_PREAMBLE_ROWS and all(looks[preamble:]):
        rows = rows[preamble:]
    # MultiLS has a complexity score before the answers.
    is_numbered = all(row.words and _COMPLEXITY.fullmatch(row.words[0]) for row in rows)
    if is_numbered and any(row.lang or len(row.words[0]) > 1 for row in rows):
        return [row._replace(words=row.words[1:]) for row in rows]
    return rows


def _looks_like_an_instance(row: Row) -> bool:
    is_sentence = len(row.sentence.split()) > 4 or row.sentence.endswith((".", "!", "?"))
    return is_sentence or row.target.casefold() in row.sentence.casefold()


def _rows(text: str) -> Iterator[Row]:
    delimiter, at_sentence, at_target = _layout(text[:_SAMPLE_CHARACTERS])
    first_word = max(at_sentence, at_target) + 1
    in_preamble = True
    for line, cells in _split(text, delimiter):
        cells += [""] * (first_word - len(cells))
        words = [*filter(None, map(str.strip, cells[first_word:]))]
        row = Row(
            line,
            cells[at_sentence].strip(),
            cells[at_target].strip(),
            words,
            language_in(cells[:at_sentence]) if at_sentence else "",
        )
        in_preamble = in_preamble and not row.target
        if (row.sentence or row.target or words) and not (in_preamble or _is_header(row)):
            yield row


def _is_header(row: Row) -> bool:
    names = (row.sentence, row.target)
    return len(row.sentence) < 20 and all(
        pattern.fullmatch(name.strip('#" ').lower())
        for pattern, name in zip(FIELD_NAMES, names, strict=False)
    )


def _layout(sample: str) -> tuple[str, int, int]:
    """The delimiter and the two columns under which most targets stand in their sentences."""
    agreeing = {("\t", 0, 1): 0.0}
    for delimiter in _DELIMITERS:
        lines = (cells for _, cells in _split(sample, delimiter) if any(cells[1:]))
        rows = [[c.strip().casefold() for c in cells] for cells in islice(lines, _SAMPLE_ROWS)]
        for sentence, target in permutations(range(_KEY_COLUMNS), 2):
            agreeing[delimiter, sentence, target] = sum(
                _holds(row[sentence], row[target]) for row in rows if row[max(sentence, target) :]
            )
        # The task's own layout stands unless another is clearly better.
        agreeing[delimiter, 0, 1] *= 2
        if agreeing[delimiter, 0, 1] >= 2 * _SAMPLE_ROWS:
            break
    best = max(agreeing, key=agreeing.__getitem__)
    return best if agreeing[best] else (max(_DELIMITERS, key=sample.count), 0, 1)


def _holds(sentence: str, target: str) -> bool:
    whole_word = rf"(?<![a-z0-9]){re.escape(target)}(?![a-z0-9])"
    return (
        target != sentence
        and bool(target)
        and target in sentence
        and bool(re.search(whole_word, sentence))
    )


def _split(text: str, delimiter: str) -> Iterable[Cells]:
    """Each row's line number and cells. In the task's TSV, quotation marks are plain text."""
    if delimiter == "\t" and not _is_spreadsheet_tsv(text):
        return enumerate((line.split("\t") for line in text.split("\n")), start=1)
    return _split_quoted(text, delimiter)


def _is_spreadsheet_tsv(text: str) -> bool:
    """Whether some sentence is quoted, and every quotation mark is a spreadsheet's."""
    quoted_sentence = r'(?m)^(?:[^\s"]{0,40}\t){0,2}"[^"\t]*(?:[ \n]|"")'
    return '"' in text and bool(_QUOTED_TSV.fullmatch(text) and re.search(quoted_sentence, text))


def _split_quoted(text: str, delimiter: str) -> Iterator[Cells]:
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [on_one_line(cell) for cell in cells]
        line = reader.line_num + 1
