"""Rows from JSON Lines, or from any records with named fields."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexboard.benchmark.datasets.reading.rows import FIELD_NAMES, Row, language_in, on_one_line
from lexboard.systems import InputError

_NUMBERED_WORD = re.compile(rf"({FIELD_NAMES[2].pattern})[ _-]?\d+")


def json_rows(text: str, path: Path) -> Iterator[Row]:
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
        sentence, target, words = (_field(value, pattern) for pattern in FIELD_NAMES)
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
    sentence, target, *words = (unicodedata.normalize("NFC", on_one_line(c)).strip() for c in cells)
    return Row(line, sentence, target, [word for word in words if word], lang)


def _field(record: dict[str, Any], names: re.Pattern[str]) -> Any:
    keys = [key for key in record if names.fullmatch(key.strip().lower())]
    if len(keys) > 1:
        raise ValueError(f"cannot tell which key is which among {', '.join(record)}")
    return record[keys[0]] if keys else None
