"""Generators: the steps that propose words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import Language, language
from lexboard.systems.lexicons import ppdb
from lexboard.systems.lexicons.table import path_of
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.generators import MaskFilling, PairFilling
from lexboard.systems.parts.ranking import by_reciprocal_rank
from lexboard.systems.parts.steps import Generator, Part, Pipeline, Row

#: At least this many words are computed, so that a sweep of `count` shares the stage.
_COMPUTED = 50


class _WordList(Part):
    """Without one, the model spells its words, and nothing checks that they exist."""

    name = "check against a word list"
    needs = ("frequencies",)


@dataclass(frozen=True)
class MaskedWords(Generator):
    """The words that a masked model puts in the target's place."""

    name = MaskFilling.name

    model: Model
    count: int = 30
    #: The least probability at which a word is proposed.
    threshold: float = 0.0
    #: The words that the model sees on each side. By default it sees all.
    context: int | None = None

    def members(self) -> Sequence[Part]:
        return [_WordList()]

    def stage(self) -> MaskFilling:
        return MaskFilling(self.model, max(self.count, _COMPUTED))

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[Row]:
        if self.context is not None:
            instances = [instance.around(self.context) for instance in instances]
        return [
            [
                Candidate(word, scores={self.name: score})
                for word, score in islice(guesses.items(), self.count)
                if math.exp(score) >= self.threshold
            ]
            for guesses in runtime.run(self.stage(), instances)
        ]


@dataclass(frozen=True)
class PairedWords(MaskedWords):
    """The same, when the model sees the whole sentence before the masked one."""

    name = PairFilling.name

    #: The share of the first copy's other tokens that is masked at random.
    masked_share: float = 0.0
    seed: int = 0

    def stage(self) -> MaskFilling:
        return PairFilling(self.model, self.count, self.masked_share, self.seed)


@dataclass(frozen=True)
class Paraphrases(Generator):
    """The target's entries in PPDB, or in a file of that format, in the file's order."""

    name = "ppdb"
    needs = ("paraphrases",)

    file: Path | None = None
    #: Only this many leading pairs are read.
    pairs: int | None = None

    def lacks(self, language: Language) -> str | None:
        return None if self.file else super().lacks(language)

    def resources(self, language: Language) -> list[Resource]:
        return [] if self.file else super().resources(language)

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[Row]:
        source = self.file or language(instances[0].lang).paraphrases
        assert source
        table = runtime.load(
            "ppdb", (source, self.pairs), lambda: ppdb.Paraphrases(path_of(source), self.pairs)
        )
        return [
            [
                Candidate(word, scores={"ppdb_rank": rank})
                for rank, word in enumerate(table.of(instance.target), start=1)
            ]
            for instance in instances
        ]


class Fused(Pipeline):
    """Several generators' words in one ranking, by reciprocal rank."""

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[Row]:
        rankings = [Pipeline(step).propose(runtime, instances) for step in self.steps]
        return [_fused(rows) for rows in zip(*rankings, strict=True)]


def _fused(rows: Sequence[Row]) -> Row:
    fused = by_reciprocal_rank({str(place): row for place, row in enumerate(rows)})
    offered = [candidate for row in rows for candidate in row if candidate.offered]
    # The generator's step then merges each word's sources and scores into its first place.
    sources = {candidate.word: candidate.sources for candidate in reversed(offered)}
    return [Candidate(c.word, sources[c.word], c.scores) for c in fused] + offered
