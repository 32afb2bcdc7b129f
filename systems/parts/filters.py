"""Filters: the steps that select among the candidates, and keep their order."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance
from lexboard.systems.languages import language
from lexboard.systems.parts.steps import Row, Step


class Filter(Step):
    @abstractmethod
    def keeps(self, instance: Instance, word: str) -> bool:
        """Whether a word stays."""

    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        return [
            [candidate for candidate in row if self.keeps(instance, candidate.word)]
            for instance, row in zip(instances, rows, strict=True)
        ]


@dataclass(frozen=True)
class Keep(Filter):
    """Keeps the words for which a function of the instance and the word is true."""

    name = "keep"

    test: Callable[[Instance, str], object]

    def keeps(self, instance: Instance, word: str) -> bool:
        return bool(self.test(instance, word))


class OtherLemma(Filter):
    """Drops the forms of the target's lemma."""

    name = "lemma filter"
    needs = ("lemmas",)

    def keeps(self, instance: Instance, word: str) -> bool:
        lemma = language(instance.lang).lemma
        return lemma(word) != lemma(instance.target)


class OtherStem(Filter):
    """Drops the words that have the target's stem."""

    name = "stem filter"
    needs = ("stemmer",)

    def keeps(self, instance: Instance, word: str) -> bool:
        stem = language(instance.lang).stem
        return stem(word) != stem(instance.target)


@dataclass(frozen=True)
class Common(Filter):
    """Keeps the words whose Zipf frequency is above a limit. 3 is once in a million words."""

    name = "frequency filter"
    needs = ("frequencies",)

    min_zipf: float = 3.0

    def keeps(self, instance: Instance, word: str) -> bool:
        return (language(instance.lang).zipf(word) or 0) > self.min_zipf


@dataclass(frozen=True)
class Top(Step):
    """Keeps the first words."""

    name = "top"

    count: int

    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        return [row[: self.count] for row in rows]
