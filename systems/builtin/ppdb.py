"""The floor that every system should clear: a dictionary look-up."""

from collections.abc import Sequence
from pathlib import Path

from lexboard.systems.contract import Submission
from lexboard.systems.engine.resources import Resource
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.lexicons.forms import WordForms
from lexboard.systems.lexicons.ppdb import PPDB, Paraphrases
from lexboard.systems.registry import register


@register("ppdb")
class ParaphraseLookup(Submission):
    """The word's PPDB entries in file order, with no context and no model."""

    batch_size = 512

    ppdb_file: Path | None = None

    def resources(self) -> list[Resource]:
        return [] if self.ppdb_file else [PPDB]

    def load(self) -> None:
        self._paraphrases = Paraphrases(self.ppdb_file or PPDB.fetch())
        self._dictionary = WordForms("en")

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        lemma = self._dictionary.lemma
        return [
            [
                Candidate(word, ("ppdb",), {"ppdb_rank": rank})
                for rank, word in enumerate(self._paraphrases.of(instance.target), start=1)
                if lemma(word) != lemma(instance.target)
            ]
            for instance in instances
        ]
