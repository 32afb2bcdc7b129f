"""A set of instances with people's answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

from lexboard.benchmark.datasets.reading import Row
from lexboard.benchmark.metrics import Words, instance_scores, mean_scores, votes
from lexboard.systems import InputError, Instance
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.instances import instance_id

if TYPE_CHECKING:
    from datasets import Dataset


@dataclass(frozen=True)
class Example:
    """A sentence, its hard word, and each answer once for every person who gave it."""

    sentence: str
    target: str
    answers: tuple[str, ...]
    line: int = field(default=0, compare=False)

    @cached_property
    def id(self) -> str:
        return instance_id(self.sentence, self.target)


@dataclass(frozen=True)
class Gold:
    """One language and split of a dataset, or a sample of it."""

    dataset: str
    lang: str
    split: str
    examples: tuple[Example, ...]
    #: The size of the whole split, if this is a sample.
    sampled_from: int | None = None
    #: A user's own file, which may be private.
    is_own: bool = False
    #: Whether an answer's repeats say how many people gave it.
    has_votes: bool = True
    #: What was left out of the source, and why.
    note: str = field(default="", compare=False)

    @property
    def has_answers(self) -> bool:
        return any(example.answers for example in self.examples)

    def usable(self, metrics: Iterable[str]) -> list[str]:
        """Those of the metrics that these answers support."""
        if not self.has_answers:
            return []
        return [name for name in metrics if self.has_votes or not name.endswith("@Top1")]

    def keep_usable(self, metrics: dict[str, float]) -> dict[str, float]:
        return {name: metrics[name] for name in self.usable(metrics)}

    @cached_property
    def digest(self) -> str:
        """Equal for equal content, in any order."""
        rows = sorted((e.sentence, e.target, sorted(e.answers)) for e in self.examples)
        return digest(self.dataset, self.lang, self.split, rows)[:12]

    @property
    def name(self) -> str:
        """Such as `tsar2022-en-test`, or `tsar2022-en-test-30` for a sample."""
        size = str(len(self.examples)) if self.sampled_from else ""
        return "-".join(filter(None, (self.dataset, self.lang, self.split, size)))

    @property
    def references(self) -> list[Words]:
        return [example.answers for example in self.examples]

    @property
    def targets(self) -> list[str]:
        return [example.target for example in self.examples]

    @cached_property
    def votes(self) -> list[Counter[str]]:
        return [votes(example.answers, example.target) for example in self.examples]

    def score(self, predictions: Sequence[Words]) -> dict[str, float]:
        """The metrics of one row of candidates per example."""
        return self.keep_usable(mean_scores(instance_scores(predictions, self.votes, self.targets)))

    def sample(self, size: int | None) -> Self:
        """The examples with the lowest ids. Ids are hashes, so this is a fixed random sample."""
        if size is None or size >= len(self.examples):
            return self
        if size < 1:
            raise InputError(f"A sample needs at least one instance, not {size}.")
        chosen = set(sorted(example.id for example in self.examples)[:size])
        examples = tuple(example for example in self.examples if example.id in chosen)
        return replace(self, examples=examples, sampled_from=len(self.examples))

    def instances(self) -> list[Instance]:
        """What a system is given."""
        return [self._locate(example) for example in self.examples]

    def to_dataset(self) -> "Dataset":
        """These examples as a Hugging Face dataset, with each target's place in its sentence."""
        from datasets import Dataset

        rows = [
            {"id": e.id, **vars(self._locate(e)), "target": e.target, "substitutes": e.answers}
            for e in self.examples
        ]
        return Dataset.from_list(rows, split=self.split or None)

    def _locate(self, example: Example) -> Instance:
        try:
            return Instance.locate(example.sentence, example.target, self.lang)
        except InputError as error:
            raise InputError(f"{self.dataset}, line {example.line}: {error}") from error


def to_examples(rows: Sequence[Row], source: object) -> tuple[Example, ...]:
    """Rows that all have answers, or all have none. Of two for one instance, the last counts."""
    has_answers = any(row.words for row in rows)
    examples = {}
    for row in rows:
        if not (row.sentence and row.target and (row.words or not has_answers)):
            raise InputError(
                f"{source}, line {row.line}: a gold row needs a sentence, a target and at least "
                "one answer."
            )
        example = Example(row.sentence, row.target, tuple(row.words), row.line)
        examples[row.sentence, row.target] = example
    return tuple(examples.values())
