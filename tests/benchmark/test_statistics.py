import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lexboard.benchmark.statistics import corrected_p_values, holm, intervals, p_values


def clustered(random, sentences, systems=1):
    """Hits with a mean of 0.4, on sentences that repeat up to five times and differ in ease."""
    names = np.repeat(np.arange(sentences), random.integers(1, 6, sentences))
    ease = random.beta(0.4, 0.6, (sentences, systems))[names]
    return (random.random(ease.shape) < ease).astype(float), names


def test_intervals_equal_scipys_bootstrap_over_sentences():
    scores, names = clustered(np.random.default_rng(0), 120)
    expected = stats.bootstrap(
        (np.bincount(names, scores[:, 0]), np.bincount(names)),
        lambda hits, sizes, axis: hits.sum(axis) / sizes.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=50_000,
        rng=1,
    ).confidence_interval
    assert intervals(scores, list(map(str, names)), 50_000)[0] == pytest.approx(
        list(expected), abs=0.003
    )


@pytest.mark.parametrize("seed", range(4))
def test_p_values_equal_scipys_exact_test_over_sentences(seed):
    scores, names = clustered(np.random.default_rng(seed), 12, systems=2)
    expected = stats.permutation_test(
        [np.bincount(names, column) for column in scores.T],
        lambda one, other, axis: (one - other).sum(axis),
        permutation_type="samples",
        n_resamples=np.inf,
    ).pvalue
    assert p_values(scores, list(map(str, names)))[0, 1] == pytest.approx(expected, abs=0.015)


def test_intervals_cover_the_truth_only_if_sentences_are_kept_together():
    random = np.random.default_rng(0)
    covered = []
    for _ in range(500):
        scores, names = clustered(random, 120)
        both = [intervals(scores, list(map(str, n)), 499)[0] for n in (names, range(len(names)))]
        covered.append([low <= 0.4 <= high for low, high in both])
    by_sentence, by_instance = np.mean(covered, axis=0)
    assert 0.925 <= by_sentence <= 0.975
    assert by_instance < 0.88


def test_equal_systems_are_seldom_told_apart():
    random = np.random.default_rng(0)
    trials = (clustered(random, 60, systems=2) for _ in range(500))
    p = [p_values(scores, list(map(str, names)), 499)[0, 1] for scores, names in trials]
    assert 0.015 <= np.mean(np.less(p, 0.05)) <= 0.07


def test_holm_on_a_worked_example():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_identical_predictions_give_one(column):
    sentences = [str(index // 2) for index in range(len(column))]
    assert (corrected_p_values(np.column_stack([column] * 3), sentences) == 1).all()


def test_results_depend_on_neither_the_order_of_rows_nor_other_systems():
    scores, names = clustered(np.random.default_rng(0), 50, systems=3)
    names = list(map(str, names))
    assert intervals(scores, names)[1] == pytest.approx(intervals(scores[::-1, 1:], names[::-1])[0])
    assert p_values(scores, names)[1, 2] == p_values(scores[::-1, 1:], names[::-1])[0, 1]


def test_the_p_value_of_darwins_plants_is_fishers():
    """Fisher (1935), The Design of Experiments, section 21: 1,726 of the 2**15 choices of sign."""
    gaps = np.array([49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48.0])
    for unit in (1, 8):  # As whole eighths of an inch, and as fractions.
        p = p_values(np.column_stack([gaps / unit, 0 * gaps]), list("abcdefghijklmno"), 199_999)
        assert p[0, 1] == pytest.approx(1726 / 2**15, abs=0.0015)


def test_any_of_six_equal_systems_is_seldom_told_from_the_baseline_only_after_correction():
    random, corrected, plain = np.random.default_rng(0), [], []
    for _ in range(400):
        scores, names = clustered(random, 60, systems=7)
        p = p_values(scores, list(map(str, names)), 499)[0, 1:]
        plain.append(p.min() < 0.05)
        corrected.append(holm(p).min() < 0.05)
    assert np.mean(corrected) <= 0.06 < 0.12 <= np.mean(plain)


def test_a_column_among_hundreds_gets_the_figures_that_it_gets_alone():
    scores, names = clustered(np.random.default_rng(0), 8, systems=210)
    names = list(map(str, names))
    assert intervals(scores, names)[-1] == pytest.approx(intervals(scores[:, -1:], names)[0])
    among_all = p_values(scores, names, 499)[np.ix_([3, 200], [3, 200])]
    assert (among_all == p_values(scores[:, [3, 200]] / 3, names, 499)).all()
