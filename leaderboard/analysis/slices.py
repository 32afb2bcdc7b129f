"""Splitting a set's instances by something that is known of each."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite
from statistics import quantiles

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.memos import remembered
from lexboard.systems import Runtime, UnavailableError
from lexboard.systems.engine.resources import cache_folder
from lexboard.systems.languages import language

#: Numbers with more distinct values than this are put in thirds.
_FEW = 5
_NO_VALUE = "(none)"


@dataclass(frozen=True)
class Slice:
    """Some of a set's instances, by their indices."""

    label: str
    members: list[int]


@dataclass(frozen=True)
class Feature:
    title: str
    #: Each instance's value, or nothing if the set's language or answers do not give it.
    values: Callable[[Gold], Sequence[object]]
    #: Where a value, or a range of them, stands in a slice's label.
    label: str = "{}"
    needs: str = "a value"


@lru_cache(maxsize=4)
def _parts_of_speech(gold: Gold) -> Sequence[object]:
    from lexboard.systems.languages.english import analyse

    if language(gold.lang).inflection == "english":
        with suppress(UnavailableError):
            return [analysis.pos for analysis in analyse(Runtime(), gold.instances())]
    return []


def _frequencies(gold: Gold) -> Sequence[object]:
    """Loading a frequency list takes longer than the rest of a board, so these are kept."""
    own, targets = language(gold.lang), gold.targets

    def look_up() -> list[float | None]:
        return [zipf and round(zipf, 2) for zipf in map(own.zipf, targets)]

    if not isinstance(own.frequencies, str):
        return look_up()
    return remembered(cache_folder() / "zipf" / f"{own.frequencies}.pickle", targets, look_up)


def _lengths(gold: Gold) -> Sequence[object]:
    """In words, or in characters where words are not spaced."""
    is_spaced = language(gold.lang).spaced
    return [len(e.sentence.split() if is_spaced else e.sentence) for e in gold.examples]


def _agreements(gold: Gold) -> Sequence[object]:
    """The share of an instance's votes that its most common answer has."""
    votes = gold.votes if gold.has_votes else []
    return [round(max(each.values()) / each.total(), 2) if each else None for each in votes]


def features(gold: Gold) -> dict[str, Feature]:
    """The built-in features, and the dataset's own columns, which win where a name is the same."""

    def column(name: str) -> Feature:
        return Feature(name, lambda gold: [e.extras.get(name) for e in gold.examples])

    own = dict.fromkeys(name for example in gold.examples for name in example.extras)
    unit = "words" if language(gold.lang).spaced else "characters"
    return {
        "pos": Feature(
            "part of speech", _parts_of_speech, needs="a tagger, which only English has"
        ),
        "frequency": Feature("target frequency", _frequencies, "Zipf {}", "a frequency list"),
        "length": Feature("sentence length", _lengths, f"{{}} {unit}"),
        "agreement": Feature("agreement of the votes", _agreements, needs="counts of votes"),
        **{name: column(name) for name in own},
    }


def slices(gold: Gold, by: str) -> list[Slice]:
    """A slice for each value of a feature, or each third of its range, in rising order."""
    if not (feature := features(gold).get(by)):
        return []
    values = feature.values(gold)
    known = {at: value for at, value in enumerate(values) if value is not None and value != ""}
    try:
        groups = _by_number({at: float(str(value)) for at, value in known.items()})
    except ValueError:
        groups = _by_text({at: str(value) for at, value in known.items()})
    rest = [Slice(_NO_VALUE, [at for at in range(len(values)) if at not in known])]
    named = [Slice(feature.label.format(label), members) for label, members in groups.items()]
    return named + rest * (0 < len(known) < len(values))


def _by_text(values: dict[int, str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for at, value in values.items():
        groups[value].append(at)
    return dict(sorted(groups.items()))


def _by_number(values: dict[int, float]) -> dict[str, list[int]]:
    if not all(map(isfinite, values.values())):
        raise ValueError("Words such as 'nan' are text.")
    distinct = sorted(set(values.values()))
    cuts = quantiles(values.values(), n=3) if len(distinct) > _FEW else distinct
    groups = defaultdict(list)
    for at, value in values.items():
        groups[bisect_left(cuts, value)].append(at)
    return {_span([values[at] for at in group]): group for _, group in sorted(groups.items())}


def _span(values: list[float]) -> str:
    return " to ".join(f"{end:.10g}" for end in sorted({min(values), max(values)}))
