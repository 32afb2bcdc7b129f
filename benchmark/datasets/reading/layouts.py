"""The layouts of the registered datasets that are not in TSAR-2022's."""

import csv
import io
import unicodedata
from pathlib import Path

from lexboard.benchmark.datasets.reading.rows import Row


def _row(line: int, sentence: str, target: str, answers: list[str]) -> Row:
    cells = (
        unicodedata.normalize("NFC", " ".join(c.split())) for c in (sentence, target, *answers)
    )
    sentence, target, *answers = cells
    return Row(line, sentence, target, [answer for answer in answers if answer])


def _tab_separated(text: str) -> list[tuple[int, list[str]]]:
    lines = enumerate(text.split("\n"), start=1)
    return [(number, line.split("\t")) for number, line in lines if "\t" in line]


def benchls(path: Path) -> list[Row]:
    """Sentence, target, position, then `rank:word`."""
    return [
        _row(line, sentence, target, [cell.partition(":")[2] for cell in cells])
        for line, (sentence, target, _, *cells) in _tab_separated(path.read_text("ascii"))
    ]


def lexmturk(path: Path) -> list[Row]:
    """Under a header, a sentence that may be quoted, the target and fifty answers."""
    text = path.read_bytes().decode("latin-1")
    return [
        _row(line, sentence.strip('"'), target, answers)
        for line, (sentence, target, *answers) in _tab_separated(text)[1:]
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
    """Under a header, the sentence, the target and its synonyms, which are mostly lemmas."""
    return [
        _row(line, sentence, target, answers)
        for line, (sentence, target, *answers) in _tab_separated(path.read_text("utf-8"))[1:]
    ]
