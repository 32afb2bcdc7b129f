"""Why a system's first candidate was not a gold answer."""

from collections.abc import Callable
from functools import cache, lru_cache

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.entry import Predictions

#: An instance has the first of these that applies.
OUTCOMES = {
    "right": "Right",
    "form": "Right lemma in the wrong form",
    "ranking": "Ranked too low",
    "generation": "No gold word in the pool",
}


def outcomes(predictions: Predictions, gold: Gold) -> list[str]:
    """Each instance's key of `OUTCOMES`. The pool is every word that the system considered."""
    lemma = _lemmatiser(gold.lang)
    hits, found = predictions.column("ACC@1"), []
    rows = zip(hits, predictions.words, predictions.pools, gold.votes, strict=True)
    for is_right, words, pool, answers in rows:
        if is_right:
            found.append("right")
        elif words and gold.match == "exact" and lemma(words[0]) in map(lemma, answers):
            found.append("form")
        else:
            found.append(
                "generation" if answers.keys().isdisjoint(map(gold.key, pool)) else "ranking"
            )
    return found


@lru_cache(maxsize=4)
def _lemmatiser(lang: str) -> Callable[[str], str]:
    """The lemmas that `--match lemma` goes by, kept from one system to the next."""
    return cache(Gold("", lang, "", (), match="lemma").key)
