"""The class that every system is, built in or not."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import Language, language
from lexboard.systems.languages.codes import language_code


@dataclass(frozen=True)
class Paper:
    """Where a method was published."""

    citation: str
    url: str = ""


@dataclass(frozen=True)
class Training:
    """The data that a system was trained or tuned on."""

    #: Each is a registered dataset's name, `NAME:SPLIT`, or free text.
    datasets: tuple[str, ...] = ()
    #: The `sentence_key` of each sentence. If there are none, the named datasets are looked up.
    sentences: frozenset[str] = frozenset()
    #: Whether the system or its model was made after the benchmarks' answers were public.
    is_after_gold: bool = False
    #: Of a stored run, only the number of instances that it had seen is known.
    seen_instances: int = 0


class Submission(ABC):
    """A lexical simplification system.

    The first line of a subclass's docstring describes it on the leaderboard. Each annotated class
    attribute that it adds is a setting, which `--set` changes. Settings of the types `Model` and
    `Path` declare the models and files that it uses, and their content enters its signature.
    """

    name: ClassVar[str]
    #: Language codes. "*" stands for any.
    languages: ClassVar[tuple[str, ...]] = ("en",)
    paper: ClassVar[Paper | None] = None
    #: Whether this is somebody else's method, written again from their paper.
    reimplementation: ClassVar[bool] = False
    #: How a re-implementation is known to differ from the original.
    deviations: ClassVar[tuple[str, ...]] = ()
    #: The datasets that the system was trained or tuned on, as `Training` names them.
    trained_on: ClassVar[tuple[str, ...]] = ()
    #: Whether it, or its model, was made after the benchmarks' answers were public.
    made_after_gold: ClassVar[bool] = False
    #: A promise that its predictions depend on its settings and code alone, so that they may be
    #: cached between commands. Each class makes it for itself: it is not inherited.
    self_contained: ClassVar[bool] = False
    #: The settings whose models load as `LargeModel`, which is in reduced precision by default.
    large_models: ClassVar[tuple[str, ...]] = ()
    #: Whether `lexboard run` includes it when no system is named.
    runs_by_default: ClassVar[bool] = True
    #: Rough seconds per instance on a laptop. Cheap systems run first.
    cost: ClassVar[float] = 0.0
    #: How many instances `predict` gets at a time. Each batch is stored when it is done.
    batch_size: ClassVar[int] = 32

    lang: str
    runtime: Runtime

    @classmethod
    def prepare(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Check and complete settings that depend on each other, before they are signed."""
        return settings

    @classmethod
    def blank(cls, settings: dict[str, Any], lang: str) -> Self:
        """An instance that has its settings, but has not run its `__init__` or loaded anything."""
        submission = cls.__new__(cls)
        vars(submission).update(settings, lang=lang)
        return submission

    @classmethod
    def supports(cls, lang: str) -> bool:
        if not {lang, "*"}.isdisjoint(cls.languages):
            return True
        # Such as "pt-BR" or "por".
        return any(len(code) != 2 and _is_code_of(code, lang) for code in cls.languages)

    @classmethod
    def why_not(cls, lang: str) -> str | None:
        """Why it cannot run in a language that it does not support, if it can say."""
        return None

    @classmethod
    def refusal(cls, lang: str) -> str:
        """That reason, or else the languages that it does support."""
        return cls.why_not(lang) or f"only {', '.join(cls.languages)}"

    @property
    def language(self) -> Language:
        """The record of the language that it runs in."""
        return language(self.lang)

    def training(self) -> Training:
        """A run on any of these sentences is marked, and left unranked."""
        return Training(tuple(self.trained_on), is_after_gold=self.made_after_gold)

    def left_out(self) -> list[str]:
        """The steps that are skipped because `self.lang` lacks a resource, each with its reason."""
        return []

    def resources(self) -> list[Resource]:
        """The downloads that these settings need. Their content enters the signature."""
        return []

    def load(self) -> None:  # noqa: B027 (optional, so not abstract)
        """Load what `predict` needs. This is timed apart, and skipped if all is cached."""

    @abstractmethod
    def predict(self, instances: Sequence[Instance]) -> Sequence[Sequence[str | Candidate]]:
        """One row of substitutes per instance, best first. A row depends on its instance alone."""

    @classmethod
    def description(cls) -> str:
        """The first line of the class's own docstring."""
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]


def _is_code_of(code: str, lang: str) -> bool:
    try:
        return language_code(code) == lang
    except InputError:
        return False
