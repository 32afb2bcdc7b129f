"""What systems take and give: instances and candidates."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Self

from lexboard.systems.errors import InputError
from lexboard.systems.locating import Span, find_target, occurrences

MAX_SENTENCE_CHARACTERS = 10_000
MAX_TARGET_CHARACTERS = 200

_LONGEST_WORD = 25
_OPENERS = tuple(".!?:¿¡\"„“»«'\u201a\u2018")
_WORD = re.compile(r"\w+(?:[-'\u2019.,]\w+)*|\S")


def instance_id(sentence: str, target: str, *distinction: object) -> str:
    """The name of an instance in stored results."""
    text = "\t".join([sentence, target, *map(str, distinction)])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def check_size(sentence: str, target: str) -> None:
    if len(sentence) > MAX_SENTENCE_CHARACTERS or len(target) > MAX_TARGET_CHARACTERS:
        raise InputError(
            f"A sentence may have {MAX_SENTENCE_CHARACTERS:,} characters and a target "
            f"{MAX_TARGET_CHARACTERS}; these have {len(sentence):,} and {len(target):,}."
        )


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
    def locate(cls, sentence: str, target: str, lang: str, occurrence: int | None = None) -> Self:
        """Find the target's best occurrence, or the one with this number, counted from one."""
        sentence, target = (unicodedata.normalize("NFC", text) for text in (sentence, target))
        check_size(sentence, target := target.strip())
        if not target:
            raise InputError("The target is empty.")
        if not (span := find_target(sentence, target, lang)):
            raise InputError(f"The target '{target}' is not a whole word of its sentence.")
        if occurrence is not None:
            spans = sorted(set(occurrences(sentence, target, lang)))
            if not 1 <= occurrence <= len(spans):
                raise InputError(f"Choose an occurrence of '{target}' from 1 to {len(spans)}.")
            span = spans[occurrence - 1]
        return cls.at(sentence, target, span, lang)

    @classmethod
    def at(cls, sentence: str, target: str, span: Span | None, lang: str) -> Self:
        """The word in a known place. A target that has none follows the sentence, in brackets."""
        if not span:
            start = len(sentence) + 2
            sentence, span = f"{sentence} ({target})", Span(start, start + len(target))
        return cls(sentence, sentence[span.start : span.end], *span, lang)

    @property
    def opens_sentence(self) -> bool:
        """Whether the target comes first, or after a full stop, a colon or an opening quote."""
        before = self.sentence[: self.start].rstrip()
        return not before or before.endswith(_OPENERS)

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
