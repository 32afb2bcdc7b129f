"""Reading gold and prediction files as people save them: a sentence, a target, then words."""

import csv
import re
from pathlib import Path

from lexboard.benchmark.datasets.reading.delimited import table_rows
from lexboard.benchmark.datasets.reading.records import json_rows
from lexboard.benchmark.datasets.reading.rows import Row
from lexboard.systems import InputError
from lexboard.systems.engine.files import read_text

__all__ = ["Row", "read_rows"]


def read_rows(path: Path) -> list[Row]:
    """The rows of a TSV, CSV or JSON Lines file, without its title, header and blank lines."""
    text = read_text(path)
    is_json = re.match(r'\s*(\{\s*"|\[\s*["{\[])', text)
    try:
        rows = list(json_rows(text, path)) if is_json else table_rows(text)
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}.") from error
    if not any(row.target for row in rows):
        raise InputError(
            f"{path} has no rows. Each needs a sentence, a target and then the words, "
            "separated by tabs, commas or semicolons."
        )
    if (
        sum(len(row.words) == 1 and bool(re.search("[,;|]", row.words[0])) for row in rows)
        > len(rows) / 2
    ):
        raise InputError(
            f"In {path}, a row's words are all in one cell. Give each a cell of its own."
        )
    return rows
