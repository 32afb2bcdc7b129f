"""The marks of a run, from what its system and that system's members were trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexboard.benchmark.datasets import DATASETS, Gold, load_gold
from lexboard.benchmark.datasets.spec import Restricted
from lexboard.benchmark.results.record import Record
from lexboard.systems.contract import Training
from lexboard.systems.instances import sentence_key


def marked(record: Record, trainings: Sequence[Training], gold: Gold) -> Record:
    """Nobody knows when a user's own answers became public, if they ever did."""
    return replace(
        record,
        trained_on=list(dict.fromkeys(name for each in trainings for name in each.datasets)),
        seen_instances=seen_instances(trainings, gold),
        made_after_gold=any(each.is_after_gold for each in trainings) and not gold.is_own,
    )


def seen_instances(trainings: Sequence[Training], gold: Gold) -> int:
    """How many of a set's instances have a sentence that any of these systems was trained on."""
    seen: set[str] = set()
    for training in trainings:
        sentences = (text for name in training.datasets for text in _sentences(name, gold))
        seen.update(training.sentences or map(sentence_key, sentences))
    count = sum(sentence_key(example.sentence) in seen for example in gold.examples) if seen else 0
    return max(count, *(training.seen_instances for training in trainings))


def _sentences(name: str, gold: Gold) -> Iterator[str]:
    """Those in the gold's language of `DATASET` or `DATASET:SPLIT`, if that is registered."""
    dataset, _, split = name.partition(":")
    dataset = dataset if dataset in DATASETS else dataset.lower()
    if not (spec := DATASETS.get(dataset)):
        return
    for (lang, part), file in spec.files.items():
        if lang == gold.lang and split.lower() in ("", part.lower()):
            if isinstance(file, Restricted):
                yield from (row.sentence for row in spec.read(file.public.fetch()))
            else:
                yield from (example.sentence for example in load_gold(dataset, lang, part).examples)
