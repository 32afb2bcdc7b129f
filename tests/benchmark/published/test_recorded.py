from functools import cache
from statistics import fmean

import pytest

from lexboard.benchmark import RunOptions, load_gold
from lexboard.benchmark.datasets.catalogue import LANGUAGES
from lexboard.benchmark.metrics import scored_words
from lexboard.benchmark.published.recorded import FOLDER, recordings
from lexboard.leaderboard import compare, render, reproduce, run
from lexboard.systems import Execution, Runtime, list_systems
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.instances import instance_id

RECORDED = {(lang, each.record.system): each for lang in LANGUAGES for each in recordings(lang)}
#: The least mean agreement, between 0 and 1, of a run with its record. int8 rounds differently
#: from one processor to the next, and where it is not native the run is in float32.
LEAST_AGREEMENT = {"float32": 0.95, "bfloat16": 0.85, "int8": 0.75}


def agreement(words, recorded):
    """The share of the first k words that both lists have, averaged over k."""
    depths = range(1, max(len(words), len(recorded)) + 1)
    return fmean([len({*words[:k]} & {*recorded[:k]}) / k for k in depths] or [1])


@pytest.fixture(scope="module")
def agreement_with(data):
    runtime_for = cache(Runtime)

    def rerun(lang, name, recording):
        # A record in bfloat16 is checked in float32, which is quick on any processor.
        is_fast = recording.record.execution["fast"] == "yes"
        execution = Execution(device="cpu", fast=is_fast, models="multilingual")
        shortest = sorted(load_gold(lang=lang).instances(), key=lambda i: len(i.sentence))[:4]
        pools = (
            Predictor(list_systems()[name], lang, {}, runtime_for(execution)).predict(shortest).rows
        )
        return fmean(
            agreement(
                scored_words((c.word for c in pool if c.offered), instance.target),
                recording.words[instance_id(instance.sentence, instance.target)][0],
            )
            for instance, pool in zip(shortest, pools, strict=True)
        )

    return rerun


def test_every_system_without_an_endpoint_is_recorded_without_its_sentences(data):
    systems = [system for system in list_systems().values() if system.runs_by_default]
    assert set(RECORDED) == {(lang, s.name) for s in systems for lang in s.languages}
    shipped = "".join(file.read_text() for file in FOLDER.iterdir())
    for (lang, _), recording in RECORDED.items():
        gold, record = load_gold(lang=lang), recording.record
        assert set(recording.words) == {example.id for example in gold.examples}
        assert gold.digest in record.signature and record.hardware and record.seconds
        assert gold.examples[0].sentence not in shipped


@pytest.mark.parametrize(("lang", "name"), RECORDED)
def test_the_record_is_not_stale(lang, name, agreement_with):
    recording = RECORDED[lang, name]
    found = agreement_with(lang, name, recording)
    assert found >= LEAST_AGREEMENT[recording.record.execution["precision"]]


def test_a_changed_ranking_would_count_as_stale(agreement_with):
    assert agreement_with("en", "base", RECORDED["en", "base+cossim"]) < min(
        LEAST_AGREEMENT.values()
    )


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
