"""Finding where a target stands in its sentence."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lexboard.systems.languages import language

_JOINERS = "_\u200c\u200d"


class Span(NamedTuple):
    """The characters `sentence[start:end]`."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def find_target(sentence: str, target: str, lang: str, hint: Span | None = None) -> Span | None:
    """The occurrence nearest to a hint, or else the best one, if there is any.

    A hint is where a file says that the target is. It may be a little off, if it counts from one
    or in bytes. It is taken as it is where nothing else is found, as for an irregular form.
    """
    if not target:
        return None
    if hint is None:
        return next(occurrences(sentence, target, lang), None)
    if hint.start >= 0 and sentence[hint.start : hint.end] == target:
        return hint
    found = []
    for span in occurrences(sentence, target, lang):
        if span.overlaps(hint):
            return span
        found.append(span)
    if found:
        return min(found, key=lambda span: abs(span.start - hint.start))
    is_inside = 0 <= hint.start < hint.end <= len(sentence)
    return hint if is_inside and _is_whole(sentence, hint) else None


def occurrences(sentence: str, target: str, lang: str) -> Iterator[Span]:
    """Where the target may be, best first. A place may come more than once.

    A whole word in the same letter case is best, and then one outside a hyphenated compound.
    After those come a match in a script without spaces, and an inflected form.
    """
    # This spares most rows a regular expression, which takes long to compile.
    first = Span(at := sentence.find(target), at + len(target))
    if at >= 0 and " " not in target and _is_whole(sentence, first, also_joining="-"):
        yield first
    word = r"\s+".join(map(re.escape, target.split()))
    for flags in (re.NOFLAG, re.IGNORECASE):
        spans = [Span(*match.span()) for match in re.finditer(word, sentence, flags)]
        for joining in ("-", ""):
            yield from (span for span in spans if _is_whole(sentence, span, joining))
    yield from (span for span in spans if all(_is_a_break(sentence, at) for at in span))
    yield from _inflected(sentence, target, lang)


def _is_whole(sentence: str, span: Span, also_joining: str = "") -> bool:
    beside = (sentence[: span.start][-1:] + sentence[span.end : span.end + 1]).strip()
    return not beside or not any(_is_in_words(c) or c in also_joining for c in beside)


def _is_in_words(character: str) -> bool:
    """Unlike `\\w`, this counts the vowel signs and joiners of scripts such as Sinhala."""
    return character.isalnum() or character in _JOINERS or unicodedata.category(character)[0] == "M"


def _is_a_break(sentence: str, at: int) -> bool:
    """Whether a word may start or end here, as it may anywhere in a script without spaces."""
    pair = sentence[max(at - 1, 0) : at + 1]
    return len(pair) < 2 or not all(map(_is_in_words, pair)) or any(map(_is_unspaced, pair))


@cache
def _is_unspaced(character: str) -> bool:
    import regex

    # Unicode's line-breaking classes of ideographs, small kana and South East Asian scripts.
    return bool(regex.match(r"[\p{lb=ID}\p{lb=CJ}\p{lb=SA}]", character))


def _inflected(sentence: str, target: str, lang: str) -> Iterator[Span]:
    """Runs of words that have the target's words as lemmas, or differ only in accents.

    In a language without a dictionary of lemmas, a word only has to start with the target's.
    """
    import regex

    own = language(lang)

    def is_form(word: str, of: str) -> bool:
        if own.lemmas:
            return own.lower(of) in own.readings(word) or own.is_same_word(word, of)
        return own.lower(word).startswith(own.lower(of))

    words, wanted = list(regex.finditer(r"\w+", sentence)), regex.findall(r"\w+", target)
    for at in range(len(words) - len(wanted) + 1) if wanted else ():
        run = words[at : at + len(wanted)]
        if all(is_form(word[0], of) for word, of in zip(run, wanted, strict=True)):
            yield Span(run[0].start(), run[-1].end())
