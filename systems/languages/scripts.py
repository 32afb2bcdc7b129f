"""What the characters of a word say about it, in any script."""

import re
import unicodedata
from collections import Counter

#: Joiners shape the letters of Indic and Arabic scripts. The dot is Catalan's.
_INSIDE_WORDS = "\u200c\u200d·"
#: Japanese is written in these at once.
_WITH_CHINESE_CHARACTERS = ("HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "HALFWIDTH")
_SPACE_BESIDE_OTHER_SCRIPTS = re.compile(r"(?<![A-Za-z\d]) | (?![A-Za-z\d])")


def is_letters(text: str) -> bool:
    """Whether text is one run of letters, with the marks that are vowels in Indic scripts."""
    if text.isalpha():
        return True
    is_framed = text[:1].isalpha() and text[-1] not in _INSIDE_WORDS
    return is_framed and all(unicodedata.category(c)[0] in "LM" or c in _INSIDE_WORDS for c in text)


def letter_count(word: str) -> int:
    """How many letters a word has. A vowel sign or accent is no letter."""
    return sum(map(str.isalpha, word))


def scripts(text: str) -> list[str]:
    """The scripts of a text's letters, such as LATIN or SINHALA, the commonest first."""
    names = (unicodedata.name(c, "?").split()[0] for c in text if c.isalpha())
    counts = Counter("CJK" if name.startswith(_WITH_CHINESE_CHARACTERS) else name for name in names)
    return [name for name, _ in counts.most_common()]


def without_spaces(text: str) -> str:
    """Text of an unspaced language, less the spaces with which a dataset has marked its words."""
    return _SPACE_BESIDE_OTHER_SCRIPTS.sub("", text)


def without_accents(word: str) -> str:
    """Only accents of the Latin, Greek and Cyrillic scripts go: other scripts' marks are vowels."""
    letters = (c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", "".join(letters))
