"""A set of instances with people's answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Self

from lexboard.benchmark.datasets.examples import Example
from lexboard.benchmark.metrics import Words, instance_scores, mean_scores, scored_words, votes
from lexboard.systems import InputError, Instance
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.errors import unknown
from lexboard.systems.instances import sentence_key
from lexboard.systems.languages import language

if TYPE_CHECKING:
    from numpy import float64
    from numpy.typing import NDArray

#: Whether the site shows a set's sentences and answers: always, only when asked to, or never.
Visibility = Literal["public", "private", "secret"]
MATCHES = ("exact", "lemma")
#: One target in this many is in `dev`.
_DEV_EVERY = 4


@dataclass(frozen=True)
class Gold:
    """One language and split of a dataset, or a sample of it."""

    dataset: str
    lang: str
    split: str
    examples: tuple[Example, ...] = field(repr=False)
    #: The size of the whole split, if this is a sample.
    sampled_from: int | None = None
    #: A user's own file or table, not a registered dataset.
    is_own: bool = False
    #: Whether an answer's repeats say how many people gave it.
    has_votes: bool = True
    #: What was odd about the source, a line for each kind.
    note: str = field(default="", compare=False)
    #: The dataset's name as people write it.
    title: str = ""
    visibility: Visibility = "public"
    #: How a candidate is compared with an answer: one of `MATCHES`.
    match: str = "exact"

    @property
    def is_private(self) -> bool:
        """Whether the site leaves out its sentences and answers by default."""
        return self.is_own or self.visibility != "public"

    @property
    def may_publish(self) -> bool:
        """Whether the site may show them when it is asked to."""
        return self.visibility != "secret"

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
        rows = sorted(
            (e.sentence, e.target, sorted(e.answers), *e.distinction) for e in self.examples
        )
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

    def instances(self) -> list[Instance]:
        """What a system is given."""
        return [example.instance for example in self.examples]

    def matched_by(self, match: str) -> Self:
        """These instances, scored by exact spelling or by lemma."""
        if match not in MATCHES:
            raise unknown("way to match", match, MATCHES)
        return self if match == self.match else replace(self, match=match)

    @property
    def match_label(self) -> str:
        """What a table of these scores must say of them. It is empty for exact scores."""
        if self.match == "exact":
            return ""
        own = language(self.lang)
        return "matched by lemma" if own.lemmas else f"case ignored; no lemmas for {own.name}"

    def key(self, word: str) -> str:
        """Equal for words that match."""
        if self.match == "exact":
            return word
        own = language(self.lang)
        return " ".join(own.lemma(own.lower(part)) or own.lower(part) for part in word.split())

    def _keys(self, words: Words) -> Words:
        return words if self.match == "exact" else list(map(self.key, words))

    @cached_property
    def votes(self) -> list[Counter[str]]:
        """For each example, how many people gave each answer, by its `key`."""
        return [votes(self._keys(e.answers), self.key(e.target)) for e in self.examples]

    def instance_scores(self, predictions: Sequence[Words]) -> "NDArray[float64]":
        """A row per example, with a column for each metric."""
        if self.match != "exact":
            ranked = map(scored_words, predictions, self.targets)
            predictions = list(map(self._keys, ranked))
        return instance_scores(predictions, self.votes, self._keys(self.targets))

    def score(self, predictions: Sequence[Words]) -> dict[str, float]:
        """The metrics of one row of candidates per example."""
        return self.keep_usable(mean_scores(self.instance_scores(predictions)))

    def sample(self, size: int | None) -> Self:
        """The examples with the lowest ids. Ids are hashes, so this is a fixed random sample."""
        if size is None or size >= len(self.examples):
            return self
        if size < 1:
            raise InputError(f"A sample needs at least one instance, not {size}.")
        chosen = set(sorted(example.id for example in self.examples)[:size])
        examples = tuple(example for example in self.examples if example.id in chosen)
        return replace(self, examples=examples, sampled_from=len(self.examples))

    def part(self, split: str) -> Self:
        """The fixed `train` or `dev` part of a whole set. The two share no target or sentence.

        A target's hash decides its side, so it is on the same side in every dataset.
        """

        def is_dev(example: Example) -> bool:
            return int(digest(example.target.casefold()), 16) % _DEV_EVERY == 0

        examples = dev = tuple(filter(is_dev, self.examples))
        if split == "train":
            taken = {sentence_key(example.sentence) for example in dev}
            examples = tuple(
                e for e in self.examples if not is_dev(e) and sentence_key(e.sentence) not in taken
            )
        return replace(self, split=split, examples=examples)
