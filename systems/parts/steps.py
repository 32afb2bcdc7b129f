"""What every part of a composed system is: a step from rows of candidates to rows of candidates."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import Language, language

Row = list[Candidate]
#: What may stand for a generator, such as `CandidatesOf`.
Proposing = Callable[[Runtime, Sequence[Instance]], Sequence[Sequence[str | Candidate]]]

_IN_WORDS = {
    "frequencies": "frequency list",
    "lemmas": "dictionary of lemmas",
    "paraphrases": "list of paraphrases",
    "wordnet": "WordNet",
    "thesauri": "thesaurus",
}


class Part:
    """A step or a scorer, and what it needs of a language."""

    name: str
    #: The fields of the language's record without which it is left out.
    needs: ClassVar[tuple[str, ...]] = ()

    @property
    def title(self) -> str:
        """What a row calls it when it is left out."""
        return self.name

    def lacks(self, language: Language) -> str | None:
        """Why this part cannot be used in a language, if it cannot."""
        missing = [_IN_WORDS.get(need, need) for need in self.needs if not getattr(language, need)]
        return f"{language.name} has no {missing[0]}" if missing else None

    def resources(self, language: Language) -> list[Resource]:
        """The downloads that it reads."""
        sources = (getattr(language, need) for need in self.needs)
        return [source for source in sources if isinstance(source, Resource)]

    def members(self) -> Sequence["Part"]:
        """The parts that it is made of."""
        return ()

    def walk(self) -> Iterator["Part"]:
        yield self
        for member in self.members():
            yield from member.walk()


class Step(Part, ABC):
    @abstractmethod
    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        """Each instance's candidates after this step. The instances are of one language."""


class Generator(Step):
    """Adds its words after those that are there."""

    @abstractmethod
    def propose(
        self, runtime: Runtime, instances: Sequence[Instance]
    ) -> Sequence[Sequence[str | Candidate]]:
        """One row per instance, best first."""

    def apply(self, runtime: Runtime, instances: Sequence[Instance], rows: list[Row]) -> list[Row]:
        proposals = self.propose(runtime, instances)
        if len(proposals) != len(instances) or any(isinstance(row, str) for row in proposals):
            raise InputError(f"The generator {self.name} must give one list of words per instance.")
        return [
            merged(instance, [*row, *map(self._candidate, proposed)])
            for instance, row, proposed in zip(instances, rows, proposals, strict=True)
        ]

    def _candidate(self, proposal: str | Candidate) -> Candidate:
        candidate = Candidate(proposal) if isinstance(proposal, str) else proposal
        return replace(candidate, sources=candidate.sources or (self.name,))


def merged(instance: Instance, candidates: Iterable[Candidate]) -> Row:
    """Each word once, in its language's case and with all its sources, but never the target."""
    record = language(instance.lang)
    words: dict[str, Candidate] = {}
    for new in candidates:
        word = record.cased(new.word, instance)
        if word.strip() and not record.is_same_word(word, instance.target):
            old = words.get(word, new)
            sources = tuple(dict.fromkeys(old.sources + new.sources))
            scores = old.scores | new.scores | old.scores
            words[word] = Candidate(word, sources, scores, old.offered or new.offered)
    return list(words.values())


@dataclass(frozen=True)
class _Function(Generator):
    function: Proposing
    name: str = ""

    def propose(
        self, runtime: Runtime, instances: Sequence[Instance]
    ) -> Sequence[Sequence[str | Candidate]]:
        return self.function(runtime, instances)


def as_step(part: object) -> Step:
    if isinstance(part, Step):
        return part
    if isinstance(part, type):
        raise InputError(f"A step must be made before it is used: write {part.__name__}().")
    if isinstance(part, Part):
        raise InputError(f"{type(part).__name__} is a scorer, so it belongs inside Rerank(...).")
    if not callable(part):
        raise InputError(f"{part!r} is not a step. Another system's words are CandidatesOf(...).")
    return _Function(part, getattr(part, "__name__", type(part).__name__))


class Pipeline(Generator):
    """Steps in a row, as one generator. With a name, that is the source of all its words."""

    def __init__(self, *steps: Step | Proposing, name: str = "") -> None:
        self.steps, self.name = list(map(as_step, steps)), name

    def members(self) -> Sequence[Part]:
        return self.steps

    def lacks(self, language: Language) -> str | None:
        """It is of use as long as one of its generators is."""
        reasons = [step.lacks(language) for step in self.steps if isinstance(step, Generator)]
        return next(iter(reasons), "no step is a generator") if all(reasons) else None

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[Row]:
        rows: list[Row] = [[] for _ in instances]
        for step in self.steps:
            if instances and not step.lacks(language(instances[0].lang)):
                rows = step.apply(runtime, instances, rows)
        if not self.name:
            return rows
        return [[replace(candidate, sources=(self.name,)) for candidate in row] for row in rows]
