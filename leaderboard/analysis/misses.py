"""Why a system's first candidate was not a gold answer."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.metrics import Words
from lexboard.benchmark.results.entry import Predictions
from lexboard.systems.languages import language

#: An instance has the first of these that applies.
OUTCOMES = {
    "right": "Right",
    "form": "Right lemma in the wrong form",
    "ranking": "Ranked too low",
    "generation": "No gold word in the pool",
}


def outcomes(predictions: Predictions, gold: Gold) -> list[str]:
    """Each instance's key of `OUTCOMES`. The pool is every word that the system considered."""
    outcome = partial(_outcome, cache(language(gold.lang).readings))
    return list(map(outcome, predictions.words, predictions.pools, gold.votes))


def _outcome(
    lemmas: Callable[[str], set[str]], words: Words, pool: Words, answers: Counter[str]
) -> str:
    if words and words[0] in answers:
        return "right"
    if words and any(lemmas(words[0]) & lemmas(answer) for answer in answers):
        return "form"
    return "generation" if answers.keys().isdisjoint(pool) else "ranking"
