"""Refusing a table whose answers or candidates plainly are not words."""

import re
from collections.abc import Sequence

from lexboard.benchmark.datasets.reading.cells import LIST_SEPARATOR
from lexboard.benchmark.datasets.reading.rows import Row
from lexboard.systems import InputError

_SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 12
_NUMBER = r"[-+]?\d[\d.,]*(?:e-?\d+)?%?"
_NOT_WORDS = {
    "numbers": re.compile(_NUMBER),
    "words with numbers": re.compile(rf".*\D[\s:=(,]+{_NUMBER}[)\]}};]*|\d+[.):]\s*\D.*"),
    "part-of-speech tags": re.compile(
        r"(?i)[nvrjsd]|noun|verb|adj(ective)?|adv(erb)?|propn|nnp?s?|vb[dgnpz]?|jj[rs]?|rb[rs]?"
    ),
    "parts of a list or record": re.compile(r"[\[{(].*"),
}


def check_words(rows: Sequence[Row]) -> None:
    """A stray number or phrase is a word like any other. A column of them is not."""
    sample = [row for row in rows[:: len(rows) // _SAMPLE_ROWS + 1] if row.words]
    for at in (*range(_SAMPLE_COLUMNS), -1):
        for what, pattern in _NOT_WORDS.items():
            odd = [
                row for row in sample if row.words[at:] and pattern.fullmatch(row.words[at][:300])
            ]
            if len(odd) > len(sample) / 2:
                raise InputError(
                    f"A column that is read as words holds {what}, such as "
                    f"'{odd[0].words[at][:40]}' on line {odd[0].line}."
                )
    if lists := _lists_in_one_cell(sample):
        raise InputError(
            f"A row's words are all in one cell, such as {lists[0].words[0][:40]!r} on line "
            f"{lists[0].line}. Give each a cell of its own, or name that column `list`."
        )


def constant_word_note(rows: Sequence[Sequence[str]]) -> str:
    """A word that opens or ends every one of otherwise different rows may be a label."""
    filled = [words for words in rows if words]
    for at in (0, -1):
        is_constant = all(words[at] == filled[0][at] for words in filled)
        if is_constant and len(set(map(tuple, filled))) > 2:
            return (
                f"Every row has the word '{filled[0][at]}'. If that is a label, name the columns."
            )
    return ""


def _lists_in_one_cell(sample: Sequence[Row]) -> list[Row]:
    single = [row for row in sample if len(row.words) == 1]
    separated = [row for row in single if LIST_SEPARATOR.search(row.words[0])]
    spaced = [row for row in single if " " in row.words[0] and " " not in row.target]
    if len(single) < 0.9 * len(sample):
        return []
    if len(separated) > len(sample) / 4:
        return separated
    # One answer may well be a phrase.
    return spaced if len(spaced) > max(len(sample) / 2, 1) else []
