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
from lexboard.systems.files import MAX_FILE_BYTES, read_text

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
_NUMBERED_WORD = re.compile(rf"({_FIELD_NAMES[2].pattern})[ _-]?\d+")
_COMPLEXITY = re.compile(r"[01]([.,]\d+)?")
#: The languages of MultiLS.
_CODES = {
    "english": "en",
    "spanish": "es",
    "portuguese": "pt",
    "catalan": "ca",
    "filipino": "fil",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "japanese": "ja",
    "sinhala": "si",
}
_LANGUAGES = _CODES | {code: code for code in _CODES.values()}

Cells = tuple[int, list[str]]


class Row(NamedTuple):
    """One instance of a file, with the line that it starts on."""

    line: int
    sentence: str
    target: str
    words: list[str]
    #: The language that a column before the sentence names, if one does.
    lang: str = ""


def read_rows(path: Path) -> list[Row]:
    """The rows of a TSV, CSV or JSON Lines file, without its title, header and blank lines."""
    text = read_text(path)
    is_json = re.match(r'\s*(\{\s*"|\[\s*["{\[])', text)
    try:
        rows = list(_json_rows(text, path)) if is_json else _without_preamble([*_table_rows(text)])
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}.") from error
    if not any(row.target for row in rows):
        raise InputError(
            f"{path} has no rows. Each needs a sentence, a target and then the words, "
            "separated by tabs, commas or semicolons."
        )
    # MultiLS has a complexity score before the answers.
    is_numbered = all(row.words and _COMPLEXITY.fullmatch(row.words[0]) for row in rows)
    if is_numbered and any(row.lang or len(row.words[0]) > 1 for row in rows):
        return [row._replace(words=row.words[1:]) for row in rows]
    return rows


def _without_preamble(rows: list[Row]) -> list[Row]:
    """Drop a title or header of any wording, if the rows under it are plainly different."""

    def is_instance(row: Row) -> bool:
        return row.target.casefold() in row.sentence.casefold() or len(row.sentence.split()) > 4

    first = next((index for index, row in enumerate(rows) if is_instance(row)), 0)
    return (
        rows[first:]
        if all(map(is_instance, rows[first : first + _SAMPLE_ROWS])) and first <= 3
        else rows
    )


def language_in(cells: Iterable[str]) -> str:
    """The code of the first cell that is a language's English name or code."""
    names = (cell.strip().lower() for cell in cells)
    return next((_LANGUAGES[name] for name in names if name in _LANGUAGES), "")


def _table_rows(text: str) -> Iterator[Row]:
    delimiter, at_sentence, at_target = _layout(text[:_SAMPLE_CHARACTERS])
    first_word = max(at_sentence, at_target) + 1
    in_preamble = True
    for line, cells in _split(text, delimiter):
        cells += [""] * (first_word - len(cells))
        words = [word for word in map(str.strip, cells[first_word:]) if word]
        row = Row(
            line,
            cells[at_sentence].strip(),
            cells[at_target].strip(),
            words,
            language_in(cells[:at_sentence]),
        )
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
        yield line, [_on_one_line(cell) for cell in cells]
        line = reader.line_num + 1


def _on_one_line(cell: str) -> str:
    return cell.replace("\t", " ").replace("\n", " ").replace("\r", " ")


def _json_rows(text: str, path: Path) -> Iterator[Row]:
    for line, content in enumerate(text.split("\n"), start=1):
        if content.strip():
            try:
                yield record_row(line, json.loads(content))
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{path}, line {line}: expected one JSON object a line, with a sentence, a "
                    f"target and a list of candidates ({error})."
                ) from error


def record_row(line: int, value: Any) -> Row:
    """A row from a list of cells, or from a record with named fields."""
    lang = ""
    if isinstance(value, dict):
        lang = language_in(str(value.get(key)) for key in ("lang", "language"))
        numbered = [word for key, word in value.items() if _NUMBERED_WORD.fullmatch(key.lower())]
        sentence, target, words = (_field(value, pattern) for pattern in _FIELD_NAMES)
        if sentence is None or target is None:
            raise ValueError(f"no key names the sentence and the target among {', '.join(value)}")
        if words is None and not numbered and any(isinstance(v, list) for v in value.values()):
            raise ValueError(f"no key names the candidates among {', '.join(value)}")
        value = [sentence, target, numbered if words is None else words]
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
    return Row(line, sentence, target, [word for word in words if word], lang)


def _field(record: dict[str, Any], names: re.Pattern[str]) -> Any:
    keys = [key for key in record if names.fullmatch(key.strip().lower())]
    if len(keys) > 1:
        raise ValueError(f"cannot tell which key is which among {', '.join(record)}")
    return record[keys[0]] if keys else None
