"""teamPN: the part of speech picks among four modules, whose words are ranked in the gap."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.models.catalogue import DISTILBERT, SENTENCE_ENCODER
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.inflection import Inflect
from lexboard.systems.parts.related import GraphNeighbours, VerbClass
from lexboard.systems.parts.scorers import GapFit
from lexboard.systems.parts.sources import MaskedWords, Paraphrases
from lexboard.systems.parts.steps import Pipeline, Row, Step
from lexboard.systems.registry import register
from lexboard.systems.settings import Share, Weight

_FILL_MASK_GUESSES = 5
_MIN_LETTERS_AFTER_PPDB = 4


@register("teampn-1")
class TeamPN(Composition):
    """PPDB's words, then those of VerbNet, DistilBERT and a knowledge graph (threshold 0.02)."""

    languages = ("en",)
    paper = Paper("Katyal and Rajpoot (2022)", "https://github.com/katyalnikita/TSAR-2022-teamPN")
    reimplementation = True
    deviations = (
        "the first 60,000 pairs of PPDB 1.0 for the 2.0 S pack",
        "WordNet and a sentence encoder for VisualSem and CLIP",
        "VerbNet 3.3 for 3.1",
        "lemminflect for pattern",
        "DistilBERT ranks, with one mask per word piece, for FitBERT",
    )
    cost = 0.1
    batch_size = 128

    masked_model: Model = DISTILBERT
    encoder: Model = SENTENCE_ENCODER
    #: The least probability at which a guess of the masked model is proposed.
    threshold: Share = 0.02
    #: The authors' code ranks PPDB's words before all others. Their paper ranks one pool.
    ppdb_first: bool = True
    candidates: PositiveInt = 5
    context_words: NonNegativeInt = 9
    ppdb_file: Path | None = None
    #: The leading pairs used of the built-in PPDB. Of `ppdb_file`, all are.
    ppdb_pairs: PositiveInt = 60_000
    #: A weight multiplies the probability of a module's words in the gap, and 0 switches it off.
    verbnet_weight: Weight = 1.0
    ppdb_weight: Weight = 1.0
    distilbert_weight: Weight = 1.0
    graph_weight: Weight = 1.0

    def steps(self) -> Iterator[Step]:
        """VerbNet takes only verbs and the graph only nouns, as in the paper's Table 3."""
        model, context = self.masked_model, self.context_words
        pairs = None if self.ppdb_file else self.ppdb_pairs
        guesses = MaskedWords(model, _FILL_MASK_GUESSES, self.threshold, context)
        modules: dict[str, list[Step]] = {
            "ppdb": [Paraphrases(self.ppdb_file, pairs), Inflect()],
            "verbnet": [VerbClass(model, context)],
            "distilbert": [guesses, Inflect()],
            "graph": [GraphNeighbours(self.encoder, context)],
        }
        for name, steps in modules.items():
            if self._weight(name):
                yield Pipeline(*steps, name=name)

    def predict(self, instances: Sequence[Instance]) -> list[Row]:
        rows = super().predict(instances)
        pools = [
            Pool(instance.around(self.context_words), tuple(c.word for c in row))
            for instance, row in zip(instances, rows, strict=True)
        ]
        return list(map(self._rank, rows, self.runtime.run(GapFit(self.masked_model), pools)))

    def _weight(self, module: str) -> float:
        return float(getattr(self, f"{module}_weight"))

    def _rank(self, row: Row, fits: list[float]) -> Row:
        pool = []
        for candidate, fit in zip(row, fits, strict=True):
            score = fit + math.log(max(map(self._weight, candidate.sources)))
            pool.append(replace(candidate, scores={"gap_fit": fit, "weighted_fit": score}))
        pool.sort(key=lambda candidate: -candidate.scores["weighted_fit"])
        if self.ppdb_first:
            rest = [c for c in pool if "ppdb" not in c.sources]
            pool = [c for c in pool if "ppdb" in c.sources]
            pool += [c for c in rest if len(c.word) >= _MIN_LETTERS_AFTER_PPDB]
        return [replace(c, offered=place < self.candidates) for place, c in enumerate(pool)]


@register("teampn-2")
class TeamPN2(TeamPN):
    """teamPN's second run: the fill-mask threshold is 0.03."""

    threshold = 0.03


@register("teampn-3")
class TeamPN3(TeamPN):
    """teamPN's third run: the fill-mask threshold is 0.01."""

    threshold = 0.01


@register("teampn-pooled")
class TeamPNPooled(TeamPN):
    """teamPN as its paper reads: the words of all four modules are ranked as one pool."""

    ppdb_first = False
