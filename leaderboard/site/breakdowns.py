"""Where a system succeeds and fails."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import quantiles

from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.entry import Predictions


@dataclass(frozen=True)
class Band:
    """About a third of the instances: their range of some measure, and their indices."""

    label: str
    members: list[int]


def frequency_bands(gold: Gold) -> list[Band]:
    """By the target's Zipf frequency, rarest first. Empty for a language that wordfreq lacks."""
    import wordfreq

    if gold.lang not in wordfreq.available_languages():
        return []
    try:
        return _thirds(
            [wordfreq.zipf_frequency(t, gold.lang) for t in gold.targets], "Zipf {} to {}"
        )
    except ImportError:  # Chinese, Japanese and Korean need a tokenizer that is not installed.
        return []


def length_bands(gold: Gold) -> list[Band]:
    return _thirds([len(example.sentence.split()) for example in gold.examples], "{} to {} words")


def _thirds(values: Sequence[float], label: str) -> list[Band]:
    cuts = quantiles(values, n=3) if len(values) > 1 else []
    groups: dict[int, list[int]] = {}
    for index, value in enumerate(values):
        groups.setdefault(sum(value > cut for cut in cuts), []).append(index)
    return [
        Band(label.format(min(values[i] for i in group), max(values[i] for i in group)), group)
        for _, group in sorted(groups.items())
    ]


def outcomes(predictions: Predictions, gold: Gold) -> dict[str, int]:
    """How many instances are `right`, and how many are missed in `ranking` or in `generation`.

    A miss is the ranking's if a gold answer was anywhere in the system's pool.
    """
    counts = Counter(right=0, ranking=0, generation=0)
    for words, pool, answers in zip(predictions.words, predictions.pools, gold.votes, strict=True):
        if words and words[0] in answers:
            counts["right"] += 1
        else:
            counts["generation" if answers.keys().isdisjoint(pool) else "ranking"] += 1
    return dict(counts)
