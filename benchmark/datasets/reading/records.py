"""A table from JSON, a DataFrame, a Hugging Face dataset or a list in memory."""

import json
import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from lexboard.benchmark.datasets.reading.rows import Cell, Line, Table
from lexboard.systems import InputError


def json_table(text: str) -> Table:
    """One record a line, or one array of them."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        if isinstance(whole, list) and not any(isinstance(record, str) for record in whole):
            return memory_table(whole)
    return _table(list(_json_lines(text)))


def _json_lines(text: str) -> Iterator[tuple[int, object]]:
    for line, content in enumerate(text.split("\n"), start=1):
        try:
            if content.strip():
                yield line, json.loads(content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"On line {line}, expected one JSON object ({error}).") from error


def memory_table(source: Any) -> Table:
    """Its rows count from one."""
    if hasattr(source, "itertuples"):
        filled = source.astype(object).where(source.notna(), None)
        # pandas numbers the columns of a table that has no header.
        is_named = any(isinstance(name, str) for name in source.columns)
        source = filled.to_dict("records") if is_named else filled.to_numpy().tolist()
    elif hasattr(source, "with_format"):
        source = source.with_format(None)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(
            f"Expected a file, a DataFrame, a Dataset or a list, not {type(source).__name__}."
        )
    return _table(list(enumerate(source, start=1)))


def _table(records: list[tuple[int, Any]]) -> Table:
    is_named = bool(records) and isinstance(records[0][1], Mapping)
    for line, record in records:
        if not isinstance(record, Mapping if is_named else list | tuple):
            raise InputError(f"On line {line}, expected a sentence, a target and words.")
    keys = list({key: None for _, record in records for key in record}) if is_named else []
    lines: list[Line] = [
        (line, list(map(_cell, map(record.get, keys) if is_named else record)))
        for line, record in records
    ]
    filled = [line for line in lines if any(line[1])]
    return Table(filled, list(map(str, keys)) if is_named else None)


def _cell(value: object) -> Cell:
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return list(map(_text, value))
    return _text(value)


def _text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    # A lone surrogate, which JSON allows, could not be stored.
    return unicodedata.normalize("NFC", str(value).encode(errors="replace").decode())
