"""Intervals and tests. Instances that share a sentence are resampled together.

Scores come as a matrix with a row per instance and a column per system. Every function is
seeded, and its result for a system or a pair does not depend on the other columns.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

ALPHA = 0.05
RESAMPLES = 9_999
_SEED = 2022
#: Bounds the memory of one step of resampling.
_CELLS = 2_000_000
#: The bootstrap's draws are kept for sets of up to so many sentences.
_KEPT_SENTENCES = 1_000


def _sums_by_sentence(scores: Matrix, sentences: Sequence[str]) -> Matrix:
    place = {sentence: index for index, sentence in enumerate(sorted(set(sentences)))}
    sums = np.zeros((len(place), scores.shape[1]))
    np.add.at(sums, [place[sentence] for sentence in sentences], scores)
    return sums


def _steps(resamples: int, sentences: int) -> Iterator[int]:
    size = max(_CELLS // sentences, 1)
    return (min(size, resamples - done) for done in range(0, resamples, size))


def _times_drawn(count: int, resamples: int) -> Iterator[NDArray[np.uint8]]:
    """For each resample, how often each of so many sentences is drawn."""
    random = np.random.default_rng(_SEED)
    for size in _steps(resamples, count):
        draws = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        yield np.bincount(draws.ravel(), minlength=draws.size).astype(np.uint8).reshape(draws.shape)


@lru_cache(maxsize=4)
def _kept_times_drawn(count: int, resamples: int) -> Iterable[NDArray[np.uint8]]:
    return list(_times_drawn(count, resamples))


def intervals(scores: Matrix, sentences: Sequence[str], resamples: int = RESAMPLES) -> Matrix:
    """Each column's 95% percentile bootstrap interval, as a row of low and high."""
    sums = _sums_by_sentence(scores, sentences)
    sizes = _sums_by_sentence(np.ones((len(scores), 1)), sentences)
    drawing = _kept_times_drawn if len(sums) <= _KEPT_SENTENCES else _times_drawn
    width, bounds = max(_CELLS // resamples, 1), []
    for start in range(0, sums.shape[1], width):
        block = np.hstack([sums[:, start : start + width], sizes]).T
        totals = np.hstack(
            [block @ times.astype(float).T for times in drawing(len(sums), resamples)]
        )
        bounds.append(np.quantile(totals[:-1] / totals[-1], [ALPHA / 2, 1 - ALPHA / 2], axis=1).T)
    return np.vstack(bounds)


def p_values(scores: Matrix, sentences: Sequence[str], resamples: int = RESAMPLES) -> Matrix:
    """The two-sided paired permutation test between every two columns, uncorrected.

    Each resample swaps the two systems' outputs for a random half of the sentences. The observed
    split counts as a resample (Phipson and Smyth 2010), and so does a tie: equal outputs give 1.
    """
    sums, places = np.unique(_sums_by_sentence(scores, sentences), axis=1, return_inverse=True)
    # Counts of hits are exact in 16 bits, where comparing them is several times quicker.
    are_counts = (sums == sums.round()).all() and np.abs(sums).sum(axis=0).max() < 2**14
    kind, tolerance = (np.int16, 0) if are_counts else (np.float64, 1e-9)
    observed, random = sums.sum(axis=0).astype(kind), np.random.default_rng(_SEED)
    as_extreme = np.zeros((sums.shape[1],) * 2)
    for size in _steps(resamples, len(sums)):
        totals = (sums.T @ (2.0 * random.integers(2, size=(size, len(sums))) - 1).T).astype(kind)
        for one in range(len(totals)):
            gaps = np.abs(observed[one:] - observed[one]) - tolerance
            reached = np.abs(totals[one:] - totals[one]) >= gaps[:, None]
            as_extreme[one, one:] += np.count_nonzero(reached, axis=1)
    p: Matrix = (np.maximum(as_extreme, as_extreme.T) + 1) / (resamples + 1)
    return p[np.ix_(places, places)]


def holm(p: Matrix) -> Matrix:
    """Holm's (1979) step-down adjustment of one family of p-values."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def corrected_p_values(scores: Matrix, sentences: Sequence[str]) -> Matrix:
    """Row `i` holds system `i`'s tests against the others, corrected as one family."""
    systems = scores.shape[1]
    # With too few resamples, no p-value could survive the correction.
    p = p_values(scores, sentences, max(RESAMPLES, round(2 * systems / ALPHA)))
    for one in range(systems):
        others = np.arange(systems) != one
        p[one, others] = holm(p[one, others])
    return p
