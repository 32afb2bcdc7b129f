"""Predictions in memory that give no sentences: one list of candidates per instance, in order."""

import os
import unicodedata
from collections.abc import Iterable, Mapping

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.datasets.reading import Source
from lexboard.benchmark.datasets.reading.rows import on_one_line
from lexboard.systems import Candidate, InputError


def candidate_lists(source: Source, gold: Gold) -> list[list[str]] | None:
    """None for a file, or for a table whose rows name their instances."""
    if isinstance(source, str | os.PathLike) or hasattr(source, "column_names"):
        return None
    if hasattr(source, "itertuples"):
        if len(source.columns) > 1:
            return None
        source = source.iloc[:, 0]
    if isinstance(source, Mapping) or not hasattr(source, "__len__"):
        raise InputError(
            "Predictions must be a file, a DataFrame or a list of lists of candidates, not "
            f"{type(source).__name__}."
        )
    rows = list(source)
    sentences = {example.sentence for example in gold.examples}
    if any(isinstance(row, Mapping) or _first_word(row) in sentences for row in rows):
        return None
    if len(rows) != len(gold.examples):
        raise InputError(
            f"There are {len(rows)} lists of candidates for the {len(gold.examples)} instances of "
            f"{gold.name}. Give one for each, in order, or a table with sentences and targets."
        )
    return [_words(row, number) for number, row in enumerate(rows, start=1)]


def _first_word(row: object) -> str | None:
    """Of a row that is long enough to be a sentence, a target and candidates."""
    if isinstance(row, list | tuple) and len(row) > 1 and isinstance(row[0], str) and " " in row[0]:
        return row[0]
    return None


def _words(row: object, number: int) -> list[str]:
    if not isinstance(row, str) and isinstance(row, Iterable):
        offered = (c for c in row if not isinstance(c, Candidate) or c.offered)
        words = [c.word if isinstance(c, Candidate) else c for c in offered]
        if all(isinstance(word, str) for word in words):
            tidy = (unicodedata.normalize("NFC", on_one_line(word)).strip() for word in words)
            return list(filter(None, tidy))
    raise InputError(f"Row {number} of the predictions must be a list of words, not {row!r:.60}.")
