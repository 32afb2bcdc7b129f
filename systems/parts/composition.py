"""A system that is written as its steps: generate, select, rank."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar

from lexboard.systems.contract import Submission
from lexboard.systems.engine.resources import Resource
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages.scripts import without_spaces
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.steps import Part, Pipeline, Proposing, Step
from lexboard.systems.settings import defaults


class Composition(Submission):
    """Runs its steps in order. One that the language has no resource for is left out."""

    languages: ClassVar[tuple[str, ...]] = ("*",)
    #: Whether, beyond `languages`, it runs wherever a plug-in has added the lexicon that it needs.
    is_open_to_lexicons: ClassVar[bool] = False

    @abstractmethod
    def steps(self) -> Iterable[Step | Proposing]:
        """The parts, made from the settings. This must load nothing."""

    @classmethod
    def why_not(cls, lang: str) -> str | None:
        """Why none of its generators works in a language, if that is so."""
        blank = cls.blank(defaults(cls), lang)
        return Pipeline(*blank.steps()).lacks(blank.language)

    @classmethod
    def supports(cls, lang: str) -> bool:
        is_open = cls.is_open_to_lexicons or super().supports(lang)
        return is_open and not cls.why_not(lang)

    def left_out(self) -> list[str]:
        reasons = ((part.title, part.lacks(self.language)) for part in self._parts())
        return list(dict.fromkeys(f"{name}: {why}" for name, why in reasons if name and why))

    def resources(self) -> list[Resource]:
        usable = (part for part in self._parts() if not part.lacks(self.language))
        return list(
            dict.fromkeys(each for part in usable for each in part.resources(self.language))
        )

    def load(self) -> None:
        for part in self._parts():
            self.language.load(part.needs)
            for value in vars(part).values():
                # Only a setting is chosen for the language, pinned, and shown with the scores.
                if isinstance(value, Model) and value not in vars(self).values():
                    raise InputError(
                        f"Make the model of {type(part).__name__} a setting: write "
                        "`model: Model = ...` in the class, and pass `self.model`."
                    )

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        if not self.language.spaced:
            instances = list(map(_as_people_write_it, instances))
        return Pipeline(*self.steps()).propose(self.runtime, instances)

    def _parts(self) -> list[Part]:
        return list(Pipeline(*self.steps()).walk())


def _as_people_write_it(instance: Instance) -> Instance:
    sentence, target = instance.sentence, instance.target
    left, right = map(without_spaces, (sentence[: instance.start], sentence[instance.end :]))
    return replace(
        instance, sentence=left + target + right, start=len(left), end=len(left + target)
    )
