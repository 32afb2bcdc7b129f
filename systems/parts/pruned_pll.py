"""The quick estimate of pseudo-log-likelihood (PLL) that `--fast` uses.

A word changes the probability of a token less the further away that token is. So tokens are scored
outwards from the word, and only for the words that can still come first.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from statistics import fmean
from typing import TYPE_CHECKING

from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Pool
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.scorers import PseudoLogLikelihood, Scorer, by_pool, variants

if TYPE_CHECKING:
    from lexboard.systems.models.interface import MaskedModel
    from lexboard.systems.models.tokens import Tokens


@dataclass(frozen=True)
class PrunedPLL(Scorer):
    """Scores that order the best words of a pool nearly as their PLL does."""

    name = PseudoLogLikelihood.name

    model: Model
    #: A word's tokens at distance d are scored if it is within `reach / d` of the best word.
    reach: float = 4.0
    #: The most words that are scored at each distance.
    contenders: int = 8

    def compute(self, items: Sequence[Pool], runtime: Runtime) -> list[list[float]]:
        model = runtime.masked(self.model)
        sentences = by_pool(model.encode(variants(map(model.fit, items))), items)
        rows = [[0.0] * len(pool.words) for pool in items]
        for distance in count():
            copies = [
                {at: _copies(model, own[at], distance) for at in self._contending(row, distance)}
                for own, row in zip(sentences, rows, strict=True)
            ]
            if not (passes := [copy for pool in copies for word in pool.values() for copy in word]):
                break
            scores = iter(model.masked_log_probability(passes))
            for row, pool in zip(rows, copies, strict=True):
                steps = {at: sum(islice(scores, len(word))) for at, word in pool.items()}
                # A word that is left out keeps its distance from those that go on.
                usual = fmean(steps.values() or [0])
                row[:] = [score + steps.get(at, usual) for at, score in enumerate(row)]
        return rows

    def _contending(self, row: list[float], distance: int) -> Sequence[int]:
        if not distance:
            return range(len(row))
        best = heapq.nlargest(self.contenders, range(len(row)), key=row.__getitem__)
        near = [at for at in best if row[best[0]] - row[at] <= self.reach / distance]
        return near if len(near) > 1 else []


def _copies(model: "MaskedModel", tokens: "Tokens", distance: int) -> list["Tokens"]:
    """A copy of a sentence for each token that is so far from its word. 0 is the word itself."""
    first, last = tokens.read[0] - distance, tokens.read[-1] + distance
    within = model.scored_positions(tokens, distance)
    return [replace(tokens, read=(at,)) for at in within if not distance or at in (first, last)]
