"""What systems take and give: instances and candidates."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Self

from lexboard.systems.errors import InputError

MAX_SENTENCE_CHARACTERS = 10_000
MAX_TARGET_CHARACTERS = 200

_LONGEST_WORD = 25
_WORD = re.compile(r"\w+(?:[-'\u2019.,]\w+)*|\S")


def instance_id(sentence: str, target: str) -> str:
    """The name of an instance in stored results."""
    return hashlib.sha256(f"{sentence}\t{target}".encode()).hexdigest()[:16]


def sentence_key(sentence: str) -> str:
    """Equal for sentences that differ only in case, accents, spacing and punctuation."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", sentence).casefold())
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Instance:
    """A sentence, and the hard word that stands at `sentence[start:end]`."""

    sentence: str
    target: str
    start: int
    end: int
    lang: str

    @classmethod
    def locate(cls, sentence: str, target: str, lang: str) -> Self:
        """Find the target's first occurrence as a whole word.

        The same letter case is preferred, and then an occurrence outside a hyphenated compound.
        """
        sentence, target = (unicodedata.normalize("NFC", text) for text in (sentence, target))
        if len(sentence) > MAX_SENTENCE_CHARACTERS or len(target) > MAX_TARGET_CHARACTERS:
            raise InputError(
                f"A sentence may have {MAX_SENTENCE_CHARACTERS:,} characters and a target "
                f"{MAX_TARGET_CHARACTERS}; these have {len(sentence):,} and {len(target):,}."
            )
        if not target.strip():
            raise InputError("The target is empty.")
        word = r"\s+".join(map(re.escape, target.split()))
        for flags in (re.NOFLAG, re.IGNORECASE):
            for pattern in (rf"(?<![\w-]){word}(?![\w-])", rf"(?<!\w){word}(?!\w)"):
                if match := re.search(pattern, sentence, flags):
                    return cls(sentence, match[0], match.start(), match.end(), lang)
        raise InputError(f"The target '{target}' is not a whole word of its sentence.")

    def with_word(self, word: str) -> Self:
        """This instance with another word in the target's place, capitalised like the target."""
        if self.target[:1].isupper():
            word = word[:1].upper() + word[1:]
        sentence = self.sentence[: self.start] + word + self.sentence[self.end :]
        return replace(self, sentence=sentence, target=word, end=self.start + len(word))

    def around(self, words: int) -> Self:
        """This instance with so many words or punctuation marks on each side of the target."""
        starts = [match.start() for match in _WORD.finditer(self.sentence, 0, self.start)]
        ends = [match.end() for match in _WORD.finditer(self.sentence, self.end)]
        start, end = [*starts, self.start][-words - 1 :][0], [self.end, *ends][: words + 1][-1]
        # Text without spaces would otherwise make the window, and the work on it, unbounded.
        reach = words * _LONGEST_WORD
        return self.cut(max(start, self.start - reach), min(end, self.end + reach))

    def cut(self, start: int, end: int) -> Self:
        """This instance with only `sentence[start:end]`, which must hold the target."""
        return replace(
            self, sentence=self.sentence[start:end], start=self.start - start, end=self.end - start
        )


@dataclass(frozen=True)
class Pool:
    """Words to be scored in the place of an instance's target."""

    instance: Instance
    words: tuple[str, ...]


@dataclass(frozen=True)
class Candidate:
    """A substitute, with the parts that proposed it and the scores that ranked it."""

    word: str
    sources: tuple[str, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    #: A candidate that is not offered is stored and explained, but never scored.
    offered: bool = True
