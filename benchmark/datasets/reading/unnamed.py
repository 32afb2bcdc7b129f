"""Recognising a table that has no header: a sentence beside its target, and then the words."""

import re
from collections.abc import Sequence

from lexboard.benchmark.datasets.reading.columns import Columns
from lexboard.benchmark.datasets.reading.rows import Cell, Line
from lexboard.systems import InputError
from lexboard.systems.languages.codes import names_a_major_language

SAMPLE_ROWS = 50
RANKED_WORD = re.compile(r"(\d{1,6}):(.*)")
#: The sentence and the target are looked for among this many leading columns.
_KEY_COLUMNS = 8
_MAX_TITLE_ROWS = 3
_COMPLEXITY = re.compile(r"[01]([.,]\d+)?")

Sample = Sequence[Sequence[str]]


def texts(lines: Sequence[Line]) -> list[list[str]]:
    """The first rows that have several cells, as text."""
    rows = (cells for _, cells in lines[: 4 * SAMPLE_ROWS] if any(cells[1:]))
    return [list(map(_text, cells)) for cells in rows][:SAMPLE_ROWS]


def _text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else ""


def best_pair(sample: Sample) -> tuple[int, int, int]:
    """In how many rows a cell stands in the cell beside it, and the places of those two."""
    pairs = [pair for at in range(_KEY_COLUMNS) for pair in ((at, at + 1), (at + 1, at))]
    counts = {
        (sentence, target): sum(
            _holds(row[sentence], row[target]) for row in sample if row[max(sentence, target) :]
        )
        for sentence, target in pairs
    }
    # The task's own layout stands unless another is clearly better.
    best = max(counts, key=lambda pair: counts[pair] * (2 if pair == (0, 1) else 1))
    return counts[best], *best


def _holds(sentence: str, target: str) -> bool:
    sentence, target = sentence.casefold(), target.casefold()
    return (
        target in sentence
        and target != sentence
        and any(map(str.isalpha, target))
        and _is_sentence(sentence, words=1)
        and bool(re.search(rf"(?<![a-z0-9]){re.escape(target)}", sentence))
    )


def _is_sentence(text: str, words: int) -> bool:
    """Whether a text has more than so many words, or is in a script that may have no spaces."""
    return len(text.split()) > words or (not text.isascii() and words < 2)


def recognised_columns(lines: Sequence[Line]) -> Columns:
    """TSAR-2022's layout, BenchLS's or MultiLS's, after any leading columns."""
    sample = texts(lines)
    count, sentence, target = best_pair(sample)
    if count <= len(sample) / 4:
        # Targets that are all lemmas may stand in no sentence.
        sentence, target = 0, 1
        if not all(_may_be_an_instance(row[0], row[1]) for row in sample[-_MAX_TITLE_ROWS:]):
            raise _unrecognised("no column of sentences has their targets beside it")
    rest = max(sentence, target) + 1
    rows = [row for row in sample if row[rest - 1 :] and _is_instance(row[sentence], row[target])]
    lang = next(
        (
            at
            for at in reversed(range(min(sentence, target)))
            if rows and all(_is_language(row[at]) for row in rows)
        ),
        None,
    )
    after = [row[rest:] for row in rows if any(row[rest:])]
    skipped = [{row[at] for row in rows} for at in range(min(sentence, target)) if at != lang]
    if not after and any(len(own) > len(rows) / 2 and "".join(own).isalpha() for own in skipped):
        raise _unrecognised("the words seem to come before their sentence")
    if after and all(cells[0].isdigit() and _are_ranked(cells[1:]) for cells in after):
        return Columns(sentence, target, rest=rest + 1, lang=lang, position=rest)
    is_scored = all(_COMPLEXITY.fullmatch(cells[0]) for cells in after)
    if after and is_scored and (lang is not None or any(len(cells[0]) > 1 for cells in after)):
        rest += 1
    return Columns(sentence, target, rest=rest, lang=lang)


def _unrecognised(cause: str) -> InputError:
    return InputError(f"The layout is not recognised: no header names the columns, and {cause}.")


def _may_be_an_instance(sentence: str, target: str) -> bool:
    is_longer = len(sentence) > len(target) and _is_sentence(sentence, words=1)
    return any(map(str.isalpha, target)) and (is_longer or target in sentence)


def _is_language(cell: str) -> bool:
    # In capitals, NN is a noun and not Nynorsk.
    return not cell.isupper() and names_a_major_language(cell)


def _are_ranked(cells: Sequence[str]) -> bool:
    return any(cells) and all(RANKED_WORD.fullmatch(cell) for cell in cells if cell)


def _is_instance(sentence: str, target: str) -> bool:
    is_sentence = len(sentence.split()) > 4 or sentence.endswith((".", "!", "?", "。"))
    return bool(target) and (is_sentence or target.casefold() in sentence.casefold())


def without_titles(lines: list[Line], columns: Columns) -> list[Line]:
    """Drops the few rows of a title, or of a header in any words, above plainly different ones."""

    def is_instance(line: Line) -> bool:
        cells = dict(enumerate(map(_text, line[1])))
        return _is_instance(cells.get(columns.sentence, ""), cells.get(columns.target, ""))

    first = next((at for at, line in enumerate(lines) if is_instance(line)), 0)
    return lines[first:] if len(texts(lines[:first])) <= _MAX_TITLE_ROWS else lines
