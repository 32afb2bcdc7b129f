"""A language's frequencies and lemmas: from wordfreq and simplemma, or from a user's file."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from lexboard.systems.engine.fingerprints import content_digest
from lexboard.systems.errors import InputError

#: A library's code for a language, or a file with two columns.
Source = str | Path


def wordfreq_codes() -> list[str]:
    """The only codes that wordfreq may be given, since it answers others with English's list."""
    import wordfreq

    return list(wordfreq.available_languages())


def simplemma_codes() -> list[str]:
    from simplemma.strategies.dictionaries import dictionary_factory

    return sorted(dictionary_factory.SUPPORTED_LANGUAGES)


def frequency_table(source: Source) -> Mapping[str, float]:
    """Each word's share of running text, the commonest first. The words are case-folded."""
    if isinstance(source, Path):
        return _counted(source, content_digest(source))
    import wordfreq

    return wordfreq.get_frequency_dict(source, "best")


def frequency_of(word: str, source: Source) -> float:
    """A word's share of running text, or 0 if the list lacks it."""
    if isinstance(source, Path):
        return frequency_table(source).get(word.casefold(), 0.0)
    from wordfreq import language_info, preprocess

    word = preprocess.preprocess_text(word, source)  # type: ignore[arg-type]
    if language_info.get_language_info(source)["lookup_transliteration"]:
        from wordfreq.chinese import simplify_chinese

        word = simplify_chinese(word)
    return frequency_table(source).get(word, 0.0)


def lemma_table(source: Source) -> Mapping[str, str]:
    """Each form's lemma, both in the case that they have inside a sentence."""
    if isinstance(source, Path):
        return _paired(source, content_digest(source))
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(source)


def listed_forms(source: Source) -> frozenset[str]:
    """Every form that has a lemma, in lower case."""
    return _lowered(source, content_digest(source) if isinstance(source, Path) else "")


@cache
def _lowered(source: Source, _content: str) -> frozenset[str]:
    return frozenset(map(str.lower, lemma_table(source)))


@cache
def _counted(path: Path, _content: str) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for number, word, cell in _rows(path, "a word, a tab and its count"):
        try:
            count = float(cell)
        except ValueError:
            count = math.nan
        if not 0 < count < math.inf:
            raise InputError(f"{path}, line {number}: the count '{cell}' is not a number above 0.")
        counts[word.casefold()] += count  # type: ignore[assignment]
    total = counts.total()
    return {word: count / total for word, count in counts.most_common()}


@cache
def _paired(path: Path, _content: str) -> dict[str, str]:
    forms = {form: lemma for _, form, lemma in _rows(path, "a word form, a tab and its lemma")}
    return {lemma: lemma for lemma in forms.values()} | forms


def _rows(path: Path, expected: str) -> Iterator[tuple[int, str, str]]:
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text in UTF-8. Save it in that encoding.") from error
    if not text.strip():
        raise InputError(f"{path} is empty. Each line needs {expected}.")
    for number, line in enumerate(text.split("\n"), start=1):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) == 2:
            yield number, cells[0], cells[1]
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected {expected}.")
