from functools import cache
from itertools import islice
from statistics import fmean

import pytest

from lexboard.benchmark import RunOptions, load_gold
from lexboard.benchmark.metrics import scored_words
from lexboard.benchmark.published.recorded import FOLDER, recordings
from lexboard.benchmark.rerecord import in_processor_time
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard import compare, render, reproduce, run
from lexboard.systems import Execution, Runtime, list_systems
from lexboard.systems.engine.predictor import Predictor

LANGUAGES = ("en", "es", "pt")
RECORDED = {(lang, each.record.system): each for lang in LANGUAGES for each in recordings(lang)}
#: The least mean agreement, between 0 and 1, of a run with its record. Processors differ in the
#: last digit of a float, and reduced precision magnifies that.
LEAST_AGREEMENT = {"float32": 0.95, "bfloat16": 0.85, "int8": 0.75}
QUICK_IN_ENGLISH = ("base", "base+cossim", "base+lmprob", "ppdb", "teampn-1", "teampn-3")
INSTANCES = 4


def least_agreement(key):
    precisions = RECORDED[key].record.execution.get("precision", "float32").split("+")
    return min(LEAST_AGREEMENT[precision] for precision in precisions)


def agreement(words, recorded):
    """The share of the first k words that both lists have, averaged over k."""
    depths = range(1, max(len(words), len(recorded)) + 1)
    return fmean([len({*words[:k]} & {*recorded[:k]}) / k for k in depths] or [1])


def recorded(key, examples):
    return [RECORDED[key].words[example.id][0] for example in examples]


def mean_agreement(rows, others):
    return fmean(map(agreement, rows, others))


def others(key):
    return [other for other in RECORDED if other[0] == key[0] and other != key]


@cache
def by_length(lang):
    return sorted(load_gold(lang=lang).examples, key=lambda example: len(example.sentence))


@cache
def telling_examples(key):
    """The shortest on which a record is well apart from every other system's."""

    def is_telling(example):
        (own,), limit = recorded(key, [example]), least_agreement(key)
        return all(agreement(own, *recorded(other, [example])) < limit for other in others(key))

    return list(islice(filter(is_telling, by_length(key[0])), INSTANCES))


@pytest.fixture(scope="module")
def rerun(data):
    runtime_for = cache(Runtime)

    def words(key, examples):
        lang, name = key
        # A record in bfloat16 is checked in float32, which is quick on any processor.
        is_fast = RECORDED[key].record.variant.fast
        runtime = runtime_for(Execution(device="cpu", fast=is_fast, models="multilingual"))
        predictor = Predictor(list_systems()[name], lang, {}, runtime)
        pools = predictor.predict([example.instance for example in examples]).rows
        return [
            scored_words((candidate.word for candidate in pool if candidate.offered), each.target)
            for each, pool in zip(examples, pools, strict=True)
        ]

    return words


def test_every_system_but_llm_is_recorded_without_its_sentences(data):
    systems = [system for system in list_systems().values() if system.name != "llm"]
    expected = {(lang, s.name) for s in systems for lang in LANGUAGES if s.supports(lang)}
    assert expected <= set(RECORDED)
    shipped = "".join(file.read_text() for file in FOLDER.iterdir())
    for lang in LANGUAGES:
        gold = load_gold(lang=lang)
        assert gold.examples[0].sentence not in shipped
        for recording in (each for key, each in RECORDED.items() if key[0] == lang):
            record = recording.record
            assert set(recording.words) == {example.id for example in gold.examples}
            assert gold.digest in record.signature and record.hardware and record.processor_seconds


def test_a_record_shares_its_processor_time_among_its_stages():
    record = Record(
        system="a",
        signature="a",
        kind="own",
        stage_seconds={"one": 30, "two": 10},
        processor_seconds=8,
    )
    assert in_processor_time(record).stage_seconds == pytest.approx({"one": 6, "two": 2})


def case(lang, name):
    is_quick = name == "tuner" or (lang == "en" and name in QUICK_IN_ENGLISH)
    return pytest.param(
        (lang, name), id=f"{lang}-{name}", marks=[pytest.mark.large] * (not is_quick)
    )


@pytest.mark.parametrize("key", [case(*key) for key in RECORDED])
def test_a_system_repeats_its_own_record_and_no_other(key, rerun):
    examples = telling_examples(key)
    assert len(examples) == INSTANCES
    rows = rerun(key, examples)
    own = mean_agreement(rows, recorded(key, examples))
    assert own >= least_agreement(key)
    assert all(mean_agreement(rows, recorded(other, examples)) < own for other in others(key))


def test_a_run_with_another_threshold_would_count_as_stale(rerun):
    key = ("en", "teampn-1")
    rows = rerun(("en", "teampn-3"), examples := telling_examples(key))
    assert mean_agreement(rows, recorded(key, examples)) < least_agreement(key)


def test_a_new_page_has_the_recorded_rows_until_they_are_run_here(data, out):
    def names():
        return {row[0] for row in compare(out=out).table().rows}

    assert "ppdb (recorded)" in render(out).read_text()
    assert "not run" not in reproduce(out).figures.text()
    recorded_score = compare(["ppdb"], out=out).table().records[0]["score"]
    (success,) = run(RunOptions(systems=["ppdb"], out=out)).successes
    assert not success.was_cached and success.metrics["ACC@1"] == recorded_score
    assert names() & {"ppdb", "ppdb (recorded)"} == {"ppdb"}


def test_a_sample_that_was_run_here_is_compared_before_the_record(data, out):
    run(RunOptions(systems=["ppdb"], limit=5, out=out))
    assert len(compare(["ppdb"], out=out).panels[0].gold.examples) == 5
    assert len(compare(["ppdb", "tuner"], out=out).panels[0].gold.examples) == 373
