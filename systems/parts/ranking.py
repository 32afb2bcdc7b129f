"""Rank fusion. Every tie keeps the order in which the words came."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lexboard.systems.instances import Candidate


def ranks(scores: Sequence[float]) -> list[int]:
    """Each score's place, from 1 for the highest."""
    places = [0] * len(scores)
    for place, index in enumerate(sorted(range(len(scores)), key=lambda i: -scores[i]), start=1):
        places[index] = place
    return places


def by_reciprocal_rank(
    rows: Mapping[str, Sequence[str | Candidate]],
    constant: float = 60,
    weights: Mapping[str, float] | None = None,
) -> list[Candidate]:
    """One ranking from several, which are named by their sources (Cormack et al. 2009).

    A word earns weight / (constant + its place) from each ranking that offers it.
    """
    earnings: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for source, row in rows.items():
        candidates = (Candidate(each) if isinstance(each, str) else each for each in row)
        words = dict.fromkeys(candidate.word for candidate in candidates if candidate.offered)
        for place, word in enumerate(words, start=1):
            earnings[word][source] = (weights or {}).get(source, 1.0) / (constant + place)
    fused = (
        Candidate(word, tuple(earned), {"reciprocal_rank": math.fsum(earned.values())})
        for word, earned in earnings.items()
    )
    return sorted(fused, key=lambda candidate: -candidate.scores["reciprocal_rank"])
