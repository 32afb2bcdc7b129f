"""Reading gold and prediction files as people save them: a sentence, a target, then words."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice, permutations
from pathlib import Path
from typing import Any, NamedTuple

from lexboard.systems import InputError

MAX_FILE_BYTES = 256 * 2**20

_DELIMITERS = "\t,;|"
_SAMPLE_CHARACTERS = 2**18
_SAMPLE_ROWS = 50
#: The sentence and the target are looked for among this many leading columns.
_KEY_COLUMNS = 4
_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_QUOTED_TSV = re.compile(rf'(?:(?:{_QUOTED_CELL}|[^"\t\n]*+)(?:[\t\n]|\Z))*+')
_FIELD_NAMES = (
    re.compile(r"(sentence|context|contexto|text|texto|frase|oración|sentença)s?"),
    re.compile(r"((target|complex)([ _-]?word)?|word|token|pala[bv]ra.*)s?"),
    re.compile(r"(candidate|substitute|substitution|prediction|answer)s?|gold"),
)

Cells = tuple[int, list[str]]


class Row(NamedTuple):
    """One instance of a file, with the line that it starts on."""

    line: int
    sentence: str
    target: str
    words: list[str]


def read_rows(path: Path) -> list[Row]:
    """The rows of a TSV, CSV or JSON Lines file, without its title, header and blank lines."""
    text = _read_text(path)
    is_json = re.match(r'\s*(\{\s*"|\[\s*["{\[])', text)
    try:
        rows = list(_json_rows(text, path) if is_json else _table_rows(text))
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}.") from error
    if not any(row.target for row in rows):
        raise InputError(
            f"{path} has no rows. Each needs a sentence, a target and then the words, "
            "separated by tabs, commas or semicolons."
        )
    return rows


def _read_text(path: Path) -> str:
    from ftfy import guess_bytes

    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    try:
        text = guess_bytes(content)[0].removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is damaged: {error}.") from error
    if "\0" in text:
        raise InputError(
            f"{path} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark. "
            "Save it as TSV or CSV in UTF-8."
        )
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def _table_rows(text: str) -> Iterator[Row]:
    delimiter, at_sentence, at_target = _layout(text[:_SAMPLE_CHARACTERS])
    first_word = max(at_sentence, at_target) + 1
    in_preamble = True
    for line, cells in _split(text, delimiter):
        cells += [""] * (first_word - len(cells))
        words = [word for word in map(str.strip, cells[first_word:]) if word]
        row = Row(line, cells[at_sentence].strip(), cells[at_target].strip(), words)
        in_preamble = in_preamble and not row.target
        if (row.sentence or row.target or words) and not (in_preamble or _is_header(row)):
            yield row


def _is_header(row: Row) -> bool:
    names = (row.sentence, row.target)
    return len(row.sentence) < 20 and all(
        pattern.fullmatch(name.strip('#" ').lower())
        for pattern, name in zip(_FIELD_NAMES, names, strict=False)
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
    best = max(agreeing, key=agreeing.__getitem__)
    return best if agreeing[best] else (max(_DELIMITERS, key=sample.count), 0, 1)


def _holds(sentence: str, target: str) -> bool:
    whole_word = rf"(?<!\w){re.escape(target)}(?!\w)"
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
        yield line, [_on_one_line(cell) for cell in cells]
        line = reader.line_num + 1


def _on_one_line(cell: str) -> str:
    return cell.replace("\t", " ").replace("\n", " ").replace("\r", " ")


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for line, content in enumerate(text.split("\n"), start=1):
        if content.strip():
            try:
                yield _json_row(line, json.loads(content))
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {line}: expected one JSON object a line, with a sentence, a "
                    f"target and a list of candidates ({error})."
                ) from error


def _json_row(line: int, value: Any) -> Row:
    if isinstance(value, dict):
        value = [_field(value, pattern) for pattern in _FIELD_NAMES]
    if not isinstance(value, list):
        raise ValueError("this is neither an object nor a list")
    sentence, target, *words = value
    if len(words) == 1 and isinstance(words[0], list):
        words = words[0]
    cells = [sentence, target, *(word for word in words if word is not None)]
    if not all(isinstance(cell, str) for cell in cells):
        raise ValueError("not all of these are strings")
    sentence, target, *words = (
        unicodedata.normalize("NFC", _on_one_line(c)).strip() for c in cells
    )
    return Row(line, sentence, target, [word for word in words if word])


def _field(record: dict[str, Any], names: re.Pattern[str]) -> Any:
    keys = [key for key in record if names.fullmatch(key.strip().lower())]
    if len(keys) != 1:
        raise ValueError(f"cannot tell which key is which among {', '.join(record)}")
    return record[keys[0]]
