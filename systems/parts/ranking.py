"""Rank fusion. Every tie keeps the order in which the words came."""

from collections.abc import Mapping, Sequence

from lexboard.systems.instances import Candidate


def ranks(scores: Sequence[float]) -> list[int]:
    """Each score's place, from 1 for the highest."""
    places = [0] * len(scores)
    for place, index in enumerate(sorted(range(len(scores)), key=lambda i: -scores[i]), start=1):
        places[index] = place
    return places


def by_mean_rank(
    words: Sequence[str],
    source: str,
    scores: Mapping[str, Sequence[float]],
    rankings: Sequence[Sequence[float]] | None = None,
) -> list[Candidate]:
    """Words in the order of their mean rank under several scores, or in given rankings."""
    rankings = rankings or [ranks(values) for values in scores.values()]
    candidates = [
        Candidate(
            word,
            (source,),
            {name: values[i] for name, values in scores.items()}
            | {"mean_rank": sum(ranking[i] for ranking in rankings) / len(rankings)},
        )
        for i, word in enumerate(words)
    ]
    return sorted(candidates, key=lambda candidate: candidate.scores["mean_rank"])
