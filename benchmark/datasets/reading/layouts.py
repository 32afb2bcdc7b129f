"""The layouts of the registered datasets that the common reader cannot be told with `columns`."""

import csv
import io
import unicodedata
from pathlib import Path

from lexboard.benchmark.datasets.reading.rows import Row
from lexboard.systems.locating import Span


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _row(line: int, sentence: str, target: str, answers: list[str]) -> Row:
    return Row(line, _tidy(sentence), _tidy(target), list(filter(None, map(_tidy, answers))))


def _under_header(text: str) -> list[tuple[int, list[str]]]:
    lines = enumerate(text.split("\n"), start=1)
    return [(number, line.split("\t")) for number, line in lines if "\t" in line][1:]


def lexmturk(path: Path) -> list[Row]:
    """A sentence that may be quoted, the target and fifty answers."""
    return [
        _row(line, sentence.strip('"'), target, answers)
        for line, (sentence, target, *answers) in _under_header(path.read_bytes().decode("latin-1"))
    ]


def easier(path: Path) -> list[Row]:
    """Two ids, the target, the sentence, and the answers between commas."""
    _, _, body = path.read_bytes().partition(b"\n")
    reader = csv.reader(io.StringIO(body.decode("utf-8"), newline=""), delimiter=";")
    return [
        _row(reader.line_num + 1, sentence, target, ",".join(answers).split(","))
        for _, _, target, sentence, *answers in filter(None, reader)
    ]


def simplex(path: Path) -> list[Row]:
    """The sentence, the target and its synonyms, which are mostly lemmas."""
    return [
        _row(line, sentence, target, answers)
        for line, (sentence, target, *answers) in _under_header(path.read_text("utf-8"))
    ]


def mwls1(path: Path) -> list[Row]:
    """An id, a source, the sentence in three parts around the target, a count, and the answers."""
    rows = []
    for line, (_, _, before, target, after, _, *answers) in _under_header(path.read_text("utf-8")):
        row, end = _row(line, before + target + after, target, answers), len(_tidy(before + target))
        rows.append(row._replace(hint=Span(end - len(row.target), end)))
    return rows
