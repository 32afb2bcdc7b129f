"""A set of instances as a Hugging Face `Dataset`, which is what a run reads."""

from typing import TYPE_CHECKING

from lexboard.benchmark.datasets.gold import Gold
from lexboard.systems import Instance
from lexboard.systems.locating import Span

if TYPE_CHECKING:
    from datasets import Dataset


def to_dataset(gold: Gold) -> "Dataset":
    """`start` and `end` are None for a target that is not in its sentence."""
    from datasets import Dataset, DatasetInfo, Features, List, Value

    examples, text, offset = gold.examples, Value("string"), Value("int32")
    columns = {
        "id": (text, [e.id for e in examples]),
        "sentence": (text, [e.sentence for e in examples]),
        "target": (text, gold.targets),
        "start": (offset, [e.span and e.span.start for e in examples]),
        "end": (offset, [e.span and e.span.end for e in examples]),
        "lang": (text, [e.lang for e in examples]),
        "substitutes": (List(text), gold.references),
    }
    for name in dict.fromkeys(name for example in examples for name in example.extras):
        columns.setdefault(name, (text, [e.extras.get(name) for e in examples]))
    features = Features({name: feature for name, (feature, _) in columns.items()})
    return Dataset.from_dict(
        {name: values for name, (_, values) in columns.items()},
        info=DatasetInfo(dataset_name=gold.dataset, config_name=gold.lang, features=features),
        split=gold.split or None,
    )


def instances_of(dataset: "Dataset") -> list[Instance]:
    """What a system is given: every column but the answers."""
    columns = dataset.select_columns(["sentence", "target", "start", "end", "lang"]).to_dict()
    return [
        Instance.at(sentence, target, None if start is None else Span(start, end), lang)
        for sentence, target, start, end, lang in zip(*columns.values(), strict=True)
    ]
