import csv
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import compute_metrics, load_gold, score_file
from lexboard.benchmark.metrics import METRICS, floored
from lexboard.benchmark.published.official import published_files

words = st.lists(st.sampled_from([*"abcdefghijklmn", "", " a "]), max_size=16)


def printed(metrics, names):
    return [floored(metrics[name]) for name in names]


@pytest.fixture(scope="module")
def published(downloaded):
    """Each published file's metrics. They download if no data folder has them."""
    return {
        file.resource.path: score_file(downloaded(file.resource), load_gold(lang=file.lang)).metrics
        for file in published_files()
        if file.kind != "results"
    }


def test_all_published_files_score_as_with_the_tasks_scorer(published):
    _, header, *lines = Path(__file__).with_name("task_scorer_figures.txt").read_text().splitlines()
    expected = {
        f"predictions/{path}": [f"0.{figure:0>4}" for figure in figures]
        for *figures, path in map(str.split, lines)
    }
    assert len(expected) == 30
    names = header.split()[1:]
    assert {path: printed(metrics, names) for path, metrics in published.items()} == expected


def test_official_runs_score_as_in_the_extended_results(published, downloaded):
    by_name, checked = {Path(path).stem: metrics for path, metrics in published.items()}, 0
    for table in (file for file in published_files() if file.kind == "results"):
        for row in csv.DictReader(downloaded(table.resource).read_text("utf-8").splitlines()):
            if metrics := by_name.get(f"tsar2022_test_{table.lang}_{row['Team']}_{row['Run']}"):
                assert printed(metrics, METRICS) == [f"{float(row[name]):.4f}" for name in METRICS]
                checked += 1
    assert checked == 14


def test_a_worked_example():
    candidates = ["hard", "odd", "", " easy ", "odd", "Plain", "simple"]
    answers = ["hard", "hard", "hard", "simple", "simple", "easy", "plain"]
    metrics = compute_metrics([candidates], [answers], ["hard"])
    # The ranks are odd, easy, Plain, simple: hits at 2 and 4, and the top answer at 4.
    assert (metrics["ACC@1"], metrics["Potential@2"]) == (0, 1)
    assert (metrics["ACC@3@Top1"], metrics["ACC@4@Top1"]) == (0, 1)
    assert metrics["MAP@5"] == pytest.approx((1 / 2 + 2 / 4) / 5)
    assert metrics["Precision@10"] == pytest.approx(2 / 4)
    assert metrics["Recall@10"] == pytest.approx(2 / 3)


@given(words, words, st.integers(1, 10))
def test_metrics_follow_their_definitions(candidates, answers, k):
    gold = [word.strip() for word in answers if word.strip() not in ("", "n")]
    ranked = []
    for word in map(str.strip, candidates):
        if word not in ("", "n", *ranked):
            ranked.append(word)
    hits = [rank for rank, word in enumerate(ranked[:k], 1) if word in gold]
    top = [word for word in gold if gold.count(word) == max(map(gold.count, gold))]
    expected = {
        f"Potential@{k}": float(bool(hits)),
        f"ACC@{k}@Top1": float(any(word in top for word in ranked[:k])),
        f"MAP@{k}": sum(n / rank for n, rank in enumerate(hits, 1)) / k,
        f"Precision@{k}": len(hits) / (len(ranked[:k]) or 1),
        f"Recall@{k}": len(hits) / (len(set(gold)) or 1),
    }
    metrics = compute_metrics([candidates], [answers], ["n"])
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


@given(st.integers(1, 2000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_flooring_equals_exact_arithmetic(share):
    assert Fraction(floored(share[0] / share[1])) * 10_000 == share[0] * 10_000 // share[1]


def test_the_targets_may_be_left_out():
    assert compute_metrics([["big"], ["x"]], [["big"], ["y"]])["ACC@1"] == 0.5


def test_the_evaluate_metric_takes_batches_and_empty_rows():
    import evaluate

    from lexboard.benchmark.evaluate_metric import LexicalSimplification

    metric = LexicalSimplification(keep_in_memory=True)
    assert isinstance(metric, evaluate.Metric)
    metric.add_batch(predictions=[[], ["big", "large"]], references=[["a"], ["large"]])
    metric.add(prediction=["null"], reference=["null"])
    assert metric.compute(targets=["x", "big", "y"])["ACC@1"] == pytest.approx(2 / 3)
    assert metric.compute(predictions=[["a"]], references=[["a"]])["ACC@1"] == 1
