"""What is known of a word by itself: how common it is, and its stem."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.lexicons.forms import WordForms

#: Below this, frequency lists also hold misspellings and fragments.
_SURELY_A_WORD_ZIPF = 3.0
_STEMMERS = {"en": "english", "es": "spanish", "pt": "portuguese"}


def frequencies(runtime: Runtime, lang: str) -> Mapping[str, float]:
    """Each lower-case word's share of running text, from wordfreq."""

    def load() -> Mapping[str, float]:
        import wordfreq

        return wordfreq.get_frequency_dict(lang, "best")

    return runtime.load("frequencies", lang, load)


def zipf(runtime: Runtime, word: str, lang: str) -> float:
    """The base-10 logarithm of a word's uses per billion words; 0 if unknown, or a phrase."""
    return math.log10(frequencies(runtime, lang).get(word.lower(), 1e-9)) + 9


def word_forms(runtime: Runtime, lang: str) -> WordForms:
    """The language's dictionary of forms."""
    return runtime.load("forms", lang, lambda: WordForms(lang))


def is_word(runtime: Runtime, text: str, lang: str) -> bool:
    """Whether a token that starts a word is also a whole one, unlike "acontec" or "tribut"."""
    frequency = zipf(runtime, text, lang)
    return frequency >= _SURELY_A_WORD_ZIPF or (
        frequency > 0 and word_forms(runtime, lang).has(text)
    )


@lru_cache(maxsize=100_000)
def stem(word: str, lang: str) -> str:
    """A word's Snowball stem."""
    return str(_stemmer(lang).stemWord(word.lower()))


@cache
def _stemmer(lang: str) -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer(_STEMMERS[lang])
