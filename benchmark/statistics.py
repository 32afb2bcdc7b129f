"""Intervals and tests. Instances that share a sentence are resampled together.

Scores come as a matrix with a row per instance and a column per system. Every function is
seeded, and its result for a system or a pair does not depend on the other columns.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

ALPHA = 0.05
RESAMPLES = 9_999
_SEED = 2022
#: Bounds the memory of one step of resampling.
_CELLS = 2_000_000


def _sums_by_sentence(scores: Matrix, sentences: Sequence[str]) -> Matrix:
    place = {sentence: index for index, sentence in enumerate(sorted(set(sentences)))}
    sums = np.zeros((len(place), scores.shape[1]))
    np.add.at(sums, [place[sentence] for sentence in sentences], scores)
    return sums


def _steps(resamples: int, sentences: int) -> Iterator[int]:
    size = max(_CELLS // sentences, 1)
    return (min(size, resamples - done) for done in range(0, resamples, size))


def intervals(scores: Matrix, sentences: Sequence[str], resamples: int = RESAMPLES) -> Matrix:
    """Each column's 95% percentile bootstrap interval, as a row of low and high."""
    sums = _sums_by_sentence(np.column_stack([scores, np.ones(len(scores))]), sentences)
    count, random = len(sums), np.random.default_rng(_SEED)
    means = []
    for size in _steps(resamples, count):
        draws = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
        totals = sums.T @ times_drawn.T.astype(float)
        means.append(totals[:-1] / totals[-1])
    return np.quantile(np.hstack(means), [ALPHA / 2, 1 - ALPHA / 2], axis=1).T


def p_values(scores: Matrix, sentences: Sequence[str], resamples: int = RESAMPLES) -> Matrix:
    """The two-sided paired permutation test between every two columns, uncorrected.

    Each resample swaps the two systems' outputs for a random half of the sentences. The observed
    split counts as a resample (Phipson and Smyth 2010), and so does a tie: equal outputs give 1.
    """
    sums = _sums_by_sentence(scores, sentences)
    observed, random = sums.sum(axis=0), np.random.default_rng(_SEED)
    as_extreme = np.zeros((sums.shape[1],) * 2)
    for size in _steps(resamples, len(sums)):
        totals = sums.T @ (2.0 * random.integers(2, size=(size, len(sums))) - 1).T
        for one in range(len(totals)):
            gaps = np.abs(observed[one:] - observed[one]) - 1e-9
            reached = np.abs(totals[one:] - totals[one]) >= gaps[:, None]
            as_extreme[one, one:] += np.count_nonzero(reached, axis=1)
    p: Matrix = (np.maximum(as_extreme, as_extreme.T) + 1) / (resamples + 1)
    return p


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
