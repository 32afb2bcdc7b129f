"""Why a system's first candidate was not a gold answer."""

from functools import cache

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
    key, lemma = cache(gold.key), cache(gold.matched_by("lemma").key)
    hits, found = predictions.column("ACC@1"), []
    rows = zip(hits, predictions.words, predictions.pools, gold.votes, strict=True)
    for is_right, words, pool, answers in rows:
        if is_right:
            found.append("right")
        elif words and gold.match == "exact" and lemma(words[0]) in map(lemma, answers):
            found.append("form")
        else:
            found.append("generation" if answers.keys().isdisjoint(map(key, pool)) else "ranking")
    return found
