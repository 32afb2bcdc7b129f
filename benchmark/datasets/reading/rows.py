"""A file's row, and the names that its fields go by."""

import re
from collections.abc import Iterable
from typing import NamedTuple

#: Of the sentence, the target and the words.
FIELD_NAMES = (
    re.compile(r"(sentence|context|contexto|text|texto|frase|oración|sentença)s?"),
    re.compile(r"((target|complex)([ _-]?word)?|word|token|pala[bv]ra.*)s?"),
    re.compile(r"(candidate|substitute|substitution|prediction|answer)s?|gold"),
)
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


class Row(NamedTuple):
    """One instance of a file, with the line that it starts on."""

    line: int
    sentence: str
    target: str
    words: list[str]
    #: The language that a column before the sentence names, if one does.
    lang: str = ""


def language_in(cells: Iterable[str]) -> str:
    """The code of the first cell that is a language's English name or code."""
    names = (cell.strip().lower() for cell in cells)
    return next((_LANGUAGES[name] for name in names if name in _LANGUAGES), "")


def on_one_line(cell: str) -> str:
    return cell.replace("\t", " ").replace("\n", " ").replace("\r", " ")
