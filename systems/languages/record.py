"""All that Lexboard knows of one language."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lexboard.systems.engine.resources import Resource
from lexboard.systems.languages.scripts import without_accents
from lexboard.systems.languages.wordlists import (
    Source,
    frequency_of,
    frequency_table,
    lemma_table,
    listed_forms,
)

if TYPE_CHECKING:
    from lexboard.systems.instances import Instance

#: A masked model proposes only words that make up at least this share of running text.
COMMON = 5e-7
#: Below this, frequency lists also hold misspellings and fragments.
_SURELY_A_WORD_ZIPF = 3.0


@dataclass(frozen=True)
class Language:
    """A language's writing, resources and models. What it lacks is None or empty."""

    code: str
    name: str
    #: Whether words are written with spaces between them.
    spaced: bool = True
    #: Whether nouns have a capital wherever they stand, as in German.
    capitalises_nouns: bool = False
    #: Whether "I" is the capital of a dotless i, as in Turkish.
    dotless_i: bool = False
    #: wordfreq's code for the language, or a file of words and their counts.
    frequencies: Source | None = None
    #: simplemma's code for the language, or a file of word forms and their lemmas.
    lemmas: Source | None = None
    #: The name of its Snowball stemmer.
    stemmer: str | None = None
    #: How a lemma is put into a target's form. "endings" needs nothing but `lemmas`.
    inflection: Literal["english", "romance", "endings"] | None = None
    #: Word pairs in PPDB's format, or in two columns.
    paraphrases: Resource | Path | None = None
    #: A database in the format of Princeton's WordNet.
    wordnet: Resource | Path | None = None
    #: Thesauri in LibreOffice's MyThes format, the best first.
    thesauri: tuple[Resource | Path, ...] = ()
    #: Its own models by role: "masked", "causal" or "encoder".
    models: Mapping[str, str] = field(default_factory=dict, hash=False)

    def load(self, fields: Collection[str]) -> None:
        """Read now those word lists that are among some fields, so that it counts as loading."""
        if self.frequencies and "frequencies" in fields:
            frequency_table(self.frequencies)
        if self.lemmas and "lemmas" in fields:
            lemma_table(self.lemmas)

    def lower(self, word: str) -> str:
        if self.dotless_i:
            word = word.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}").replace("İ", "i")
        return word.lower()

    def capitalised(self, word: str) -> str:
        """A word as it is written at the start of a sentence."""
        return ("İ" if self.dotless_i and word[:1] == "i" else word[:1].title()) + word[1:]

    def cased(self, word: str, instance: "Instance | None" = None) -> str:
        """A word or phrase as it is written inside a sentence: in lower case, but for German nouns.

        A word that may or may not be a noun is taken for what the instance's target is.
        """
        if not self.capitalises_nouns:
            return self.lower(word)
        if " " in word:
            return " ".join(map(self.cased, word.split(" ")))
        is_noun = self._is_noun(word)
        if is_noun is None:
            is_noun = self._target_is_noun(instance) if instance else word[:1].isupper()
        if not is_noun:
            return self.lower(word)
        return self.capitalised(self.lower(word) if word.isupper() and len(word) > 4 else word)

    def _is_noun(self, word: str) -> bool | None:
        """None if the dictionary has the word in both cases, or in neither."""
        lower = self.lower(word)
        lemmas = (self._dictionary.get(form) for form in (lower, self.capitalised(lower)))
        kinds = {lemma[:1].isupper() for lemma in lemmas if lemma}
        return kinds.pop() if len(kinds) == 1 else None

    def _target_is_noun(self, instance: "Instance") -> bool:
        word = instance.target.split()[-1]
        is_first = word == instance.target and instance.opens_sentence
        return word[:1].isupper() and not (is_first and self._is_noun(word) is False)

    def is_same_word(self, one: str, other: str) -> bool:
        """Whether two spellings differ only in case, or in that one has lost its accents."""
        one, other = (self.lower(word).casefold() for word in (one, other))
        return one == other or one == without_accents(other) or other == without_accents(one)

    def lemma(self, word: str) -> str | None:
        """A word's lemma in lower case, or the word if it is unknown. None without lemmas."""
        if not self.lemmas:
            return None
        return next(iter(self._listed_lemmas(word)), self.lower(word))

    def readings(self, word: str) -> set[str]:
        """The word and all that it may be a form of, in lower case."""
        return {self.lower(word), *self._listed_lemmas(word)}

    def _listed_lemmas(self, word: str) -> list[str]:
        lower = self.lower(word)
        forms = (word, lower, self.capitalised(lower)) if self.capitalises_nouns else (lower,)
        return [self.lower(lemma) for lemma in map(self._dictionary.get, forms) if lemma]

    def has_in_dictionary(self, word: str) -> bool:
        """Whether the dictionary of lemmas lists a word, in any case."""
        return bool(self.lemmas and word.lower() in listed_forms(self.lemmas))

    @property
    def _dictionary(self) -> Mapping[str, str]:
        return lemma_table(self.lemmas) if self.lemmas else {}

    def stem(self, word: str) -> str | None:
        """A word's Snowball stem. None without a stemmer."""
        return _stem(self.lower(word), self.stemmer) if self.stemmer else None

    def zipf(self, word: str) -> float | None:
        """The base-10 logarithm of a word's uses per billion words.

        It is 0 for an unknown word or a phrase, and None without frequencies.
        """
        if not self.frequencies:
            return None
        return math.log10(frequency_of(word, self.frequencies) or 1e-9) + 9

    def word_frequencies(self) -> Mapping[str, float]:
        """Each case-folded word's share of running text, the commonest first."""
        return frequency_table(self.frequencies) if self.frequencies else {}

    def common_words(self) -> dict[str, float]:
        """The commonest words with their shares, in lower case and as they are spelled."""
        common = takewhile(lambda entry: entry[1] >= COMMON, self.word_frequencies().items())
        return {spelling: share for word, share in common for spelling in self._spellings(word)}

    def _spellings(self, folded: str) -> list[str]:
        """Case folding turns German's sharp s into "ss", and Greek's final sigma into the other."""
        word = re.sub(r"\N{GREEK SMALL LETTER SIGMA}$", "ς", folded)
        if "ss" not in word or not self.capitalises_nouns:
            return [word]
        sharp = [word[: ss.start()] + "ß" + word[ss.end() :] for ss in re.finditer("ss", word)]
        return list(filter(self.has_in_dictionary, [*sharp, word])) or [word]

    def is_word(self, text: str) -> bool | None:
        """Whether text is a whole word, unlike "acontec". None if nothing can tell."""
        zipf = self.zipf(text)
        if zipf is None:
            return self.has_in_dictionary(text) if self.lemmas else None
        return zipf >= _SURELY_A_WORD_ZIPF or (zipf > 0 and self.has_in_dictionary(text))


@lru_cache(maxsize=100_000)
def _stem(word: str, algorithm: str) -> str:
    return str(_stemmer(algorithm).stemWord(word))


@cache
def _stemmer(algorithm: str) -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer(algorithm)
