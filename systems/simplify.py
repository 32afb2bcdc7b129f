"""Substitutes for one word."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.engine.sweeps import assign
from lexboard.systems.errors import unknown
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.registry import find_systems

DEFAULT_SYSTEM = "fusion"


class Simplifier:
    """Call it with a sentence and a word. Its models stay loaded between calls."""

    def __init__(
        self,
        system: str = DEFAULT_SYSTEM,
        lang: str = "en",
        *,
        settings: Mapping[str, object] | None = None,
        execution: Execution | None = None,
        plugins: Iterable[Path | str] = (),
    ) -> None:
        (found,) = find_systems([system], plugins)
        if not found.supports(lang):
            raise unknown(f"language of {system}", lang, found.languages)
        changes = assign(found, settings or {})
        self._predictor = Predictor(found, lang, changes, Runtime(execution))

    def __call__(self, sentence: str, word: str) -> list[Candidate]:
        """The system's candidates, best first, each once and none the word itself."""
        instance = Instance.locate(sentence, word, self._predictor.lang)
        (row,) = self._predictor.predict([instance]).rows
        distinct: dict[str, Candidate] = {}
        for candidate in row:
            distinct.setdefault(candidate.word, candidate)
        return [c for c in distinct.values() if c.word not in ("", instance.target)]
