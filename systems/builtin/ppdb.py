"""The floor that every system should clear: a dictionary look-up."""

from collections.abc import Iterator
from pathlib import Path

from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.filters import OtherLemma
from lexboard.systems.parts.sources import Paraphrases
from lexboard.systems.parts.steps import Step
from lexboard.systems.registry import register


@register("ppdb")
class ParaphraseLookup(Composition):
    """The word's PPDB entries in file order, with no context and no model."""

    languages = ("en",)
    is_open_to_lexicons = True
    batch_size = 512

    ppdb_file: Path | None = None

    def steps(self) -> Iterator[Step]:
        yield Paraphrases(self.ppdb_file)
        yield OtherLemma()
