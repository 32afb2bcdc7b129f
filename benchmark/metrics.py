"""The metrics of TSAR-2022 (Saggion et al. 2022), per instance and as means."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from lexboard.systems.errors import InputError, unknown

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

MAX_CANDIDATES = 10
MAIN_METRIC = "ACC@1"

_FAMILIES = ("ACC@{}@Top1", "MAP@{}", "Potential@{}", "Precision@{}", "Recall@{}")
METRICS = ("ACC@1", *(name.format(k) for name in _FAMILIES for k in range(1, MAX_CANDIDATES + 1)))
OFFICIAL = (
    "ACC@1",
    *(f"ACC@{k}@Top1" for k in (1, 2, 3)),
    *(f"{name}@{k}" for name in ("MAP", "Potential") for k in (3, 5, 10)),
)
HEADLINE = ("ACC@1", "ACC@1@Top1", "MAP@3", "Potential@10")

Words = Sequence[str]


def metric_named(name: str, among: Sequence[str] = METRICS) -> str:
    """A metric's official name, from that name in any letter case."""
    for metric in among:
        if metric.lower() == name.lower():
            return metric
    raise unknown("metric", name, among)


def ranked_words(candidates: Iterable[str], target: str) -> list[str]:
    """The candidates that take a rank: trimmed, without empty cells, repeats or the target."""
    words = dict.fromkeys(map(str.strip, candidates))
    words.pop("", None)
    words.pop(target.strip(), None)
    return list(words)


def scored_words(candidates: Iterable[str], target: str) -> list[str]:
    """The ranked words that the metrics look at."""
    return ranked_words(candidates, target)[:MAX_CANDIDATES]


def votes(answers: Iterable[str], target: str) -> Counter[str]:
    """How many people gave each answer other than the target."""
    counts = Counter(map(str.strip, answers))
    counts.pop("", None)
    counts.pop(target.strip(), None)
    return counts


def instance_scores(
    predictions: Sequence[Words], golds: Sequence[Counter[str]], targets: Words
) -> "NDArray[float64]":
    """A row per instance, with a column for each of `METRICS`."""
    import numpy as np

    cells: list[int] = []
    for candidates, gold, target in zip(predictions, golds, targets, strict=True):
        words = scored_words(candidates, target)
        cells += (len(words) or 1, len(gold) or 1, max(gold.values(), default=1))
        cells += map(gold.get, words, repeat(0))
        cells += repeat(0, MAX_CANDIDATES - len(words))
    table = np.array(cells, dtype=float).reshape(-1, 3 + MAX_CANDIDATES)
    given, distinct_answers, most_votes, votes_by_rank = np.hsplit(table, [1, 2, 3])

    k = np.arange(1, MAX_CANDIDATES + 1)
    is_hit = votes_by_rank > 0
    hits = is_hit.cumsum(axis=1)
    potential = hits > 0
    top1 = (votes_by_rank == most_votes).cumsum(axis=1) > 0
    average_precision = (is_hit * hits / k).cumsum(axis=1) / k
    precision = hits / np.minimum(k, given)
    recall = hits / distinct_answers
    return np.hstack([potential[:, :1], top1, average_precision, potential, precision, recall])


def compute_metrics(
    predictions: Sequence[Words], references: Sequence[Words], targets: Words | None = None
) -> dict[str, float]:
    """Every metric's mean. A reference lists each answer once for every person who gave it.

    The targets, if they are given, count neither as candidates nor as answers.
    """
    targets = [""] * len(references) if targets is None else targets
    if not len(predictions) == len(references) == len(targets):
        raise InputError(
            f"There are {len(predictions)} predictions, {len(references)} references and "
            f"{len(targets)} targets. Each instance needs one of each."
        )
    if not len(targets):
        raise InputError("There are no instances to score.")
    if any(isinstance(row, str) for row in (*predictions, *references)):
        raise InputError("Each prediction and each reference must be a list of words.")
    golds = [votes(answers, target) for answers, target in zip(references, targets, strict=True)]
    return mean_scores(instance_scores(predictions, golds, targets))


def mean_scores(scores: "NDArray[float64]") -> dict[str, float]:
    return dict(zip(METRICS, scores.mean(axis=0).tolist(), strict=True))


def floored(score: float) -> str:
    """A score as the task publishes it: cut, not rounded, to four decimals."""
    # The margin keeps 0.29, which is 0.28999... as a float, from becoming 0.2899.
    return f"{math.floor(score * 10_000 + 1e-7) / 10_000:.4f}"
