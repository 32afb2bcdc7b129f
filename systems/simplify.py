"""Substitutes for words in one's own sentences."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.engine.sweeps import assign
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import language
from lexboard.systems.languages.codes import language_code
from lexboard.systems.registry import find_system, list_systems

DEFAULT_SYSTEM = "fusion"


class Simplifier:
    """Call it with a sentence and a word. Its models stay loaded between calls."""

    def __init__(
        self,
        system: str | Callable[..., object] = DEFAULT_SYSTEM,
        lang: str = "en",
        *,
        settings: Mapping[str, object] | None = None,
        execution: Execution | None = None,
        plugins: Iterable[Path | str] = (),
    ) -> None:
        list_systems(plugins)
        found = find_system(system)
        lang = language_code(lang)
        if not found.supports(lang):
            raise InputError(f"{found.name} cannot run in '{lang}': {found.refusal(lang)}.")
        changes = assign(found, settings or {})
        self._predictor = Predictor(found, lang, changes, Runtime(execution))

    def __call__(self, sentence: str, word: str, occurrence: int | None = None) -> list[Candidate]:
        """The system's candidates, best first, each once and none the word itself.

        If the word stands in the sentence several times, `occurrence` counts them from one.
        """
        (row,) = self.many([Instance.locate(sentence, word, self._predictor.lang, occurrence)])
        return row

    def many(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        """The same for each of many instances, which is quicker than one call each."""
        rows = self._predictor.predict(instances).rows
        return [_fitted(row, instance) for row, instance in zip(rows, instances, strict=True)]


def _fitted(row: list[Candidate], instance: Instance) -> list[Candidate]:
    distinct: dict[str, Candidate] = {}
    for candidate in row:
        word = _in_place(candidate.word, instance)
        distinct.setdefault(word, replace(candidate, word=word))
    return [c for c in distinct.values() if c.word not in ("", instance.target)]


def _in_place(word: str, instance: Instance) -> str:
    """A word with the capitals that the target has from its place, as at a sentence's start."""
    own, target = language(instance.lang), instance.target
    if target.isupper() and len(target) > 1 and instance.sentence.isupper():
        return word.upper()
    has_capital_anyway = own.capitalises_nouns and not instance.opens_sentence
    return own.capitalised(word) if target[:1].isupper() and not has_capital_anyway else word
