"""Telling which language some sentences are in, where that is plain."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from lexboard.systems.languages.codes import language_code

_SAMPLE = 100
#: A sentence is plainly not in a language that has less than this probability.
_IMPLAUSIBLE = 1e-3
_NO_LANGUAGE = "zxx"
#: Words that only English has. They spare English text the half second that the model takes.
_ENGLISH = re.compile(r"(?i)\b(the|and|with|that|this|from|which|were|they|she|his|have)\b")


def other_languages(sentences: Sequence[str], lang: str) -> dict[str, float]:
    """The languages of the sentences that are plainly not in `lang`, with their shares."""
    sample = sentences[:: len(sentences) // _SAMPLE + 1]
    doubtful = [text[:500] for text in sample if not (lang == "en" and _ENGLISH.search(text))]
    if len(doubtful) <= len(sample) / 5:
        return {}
    found: Counter[str] = Counter()
    for text in doubtful:
        ranking = _identifier().rank(text)
        best, own = ranking[0][0], [p for code, p in ranking if language_code(code) == lang]
        if own and best != _NO_LANGUAGE and max(own) < _IMPLAUSIBLE:
            found[language_code(best)] += 1
    return {code: count / len(sample) for code, count in found.most_common()}


def likeliest_language(sentences: Sequence[str]) -> str:
    """The language of these sentences as one text, which is surer than that of each."""
    sample = sentences[:: len(sentences) // _SAMPLE + 1]
    return language_code(_identifier().classify(" ".join(text[:500] for text in sample))[0])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
