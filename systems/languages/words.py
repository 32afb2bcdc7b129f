"""The word lists of English, Spanish and Portuguese, with their loading timed as such."""

import math
from collections.abc import Mapping

from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.languages import language
from lexboard.systems.lexicons.forms import WordForms


def frequencies(runtime: Runtime, lang: str) -> Mapping[str, float]:
    """Each lower-case word's share of running text."""
    return runtime.load("frequencies", lang, language(lang).word_frequencies)


def zipf(runtime: Runtime, word: str, lang: str) -> float:
    """The base-10 logarithm of a word's uses per billion words; 0 if unknown, or a phrase."""
    return math.log10(frequencies(runtime, lang).get(word.lower(), 1e-9)) + 9


def word_forms(runtime: Runtime, lang: str) -> WordForms:
    """The language's dictionary of forms."""
    return runtime.load("forms", lang, lambda: WordForms(lang))


def stem(word: str, lang: str) -> str:
    """A word's Snowball stem."""
    return language(lang).stem(word) or word
