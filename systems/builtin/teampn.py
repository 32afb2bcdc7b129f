"""teamPN: the part of speech picks among four modules, whose words are ranked in the gap."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from lexboard.systems.contract import Paper, Submission
from lexboard.systems.engine.resources import Resource
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.languages.english import SPACY_PIPELINE, Analysis, analyse
from lexboard.systems.lexicons.ppdb import PPDB, Paraphrases
from lexboard.systems.lexicons.verbnet import VERBNET, VerbNet
from lexboard.systems.lexicons.wordnet import WORDNET, WordNet
from lexboard.systems.models.catalogue import DISTILBERT, SENTENCE_ENCODER
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.generators import MaskFilling
from lexboard.systems.parts.ranking import ranks
from lexboard.systems.parts.scorers import GapFit, TextSimilarity
from lexboard.systems.registry import register
from lexboard.systems.settings import Share, Weight

_FILL_MASK_GUESSES = 5
#: This many of the best-fitting verbs vote for a VerbNet class.
_CLASS_VOTERS = 10
_MIN_LETTERS_AFTER_PPDB = 4

#: A target within the words that the models see, and its analysis in the whole sentence.
Target = tuple[Instance, Analysis]


@register("teampn-1")
class TeamPN(Submission):
    """PPDB's words, then those of VerbNet, DistilBERT and a knowledge graph (threshold 0.02)."""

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

    def resources(self) -> list[Resource]:
        used = {
            SPACY_PIPELINE: True,
            VERBNET: self.verbnet_weight,
            PPDB: self.ppdb_weight and not self.ppdb_file,
            WORDNET: self.graph_weight,
        }
        return [resource for resource, is_used in used.items() if is_used]

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        windows = [instance.around(self.context_words) for instance in instances]
        targets = list(zip(windows, analyse(self.runtime, instances), strict=True))
        sources = self._collect(targets)
        pools = [Pool(i, tuple(words)) for i, words in zip(windows, sources, strict=True)]
        return list(map(self._rank, sources, self.runtime.run(GapFit(self.masked_model), pools)))

    def _collect(self, targets: list[Target]) -> list[dict[str, list[str]]]:
        """For each target, the modules that proposed each word. The routes are Table 3's."""
        routes = (
            ("ppdb", self._paraphrases, None),
            ("verbnet", self._verb_class_members, "VERB"),
            ("distilbert", self._guesses, None),
            ("graph", self._graph_neighbours, "NOUN"),
        )
        sources: list[dict[str, list[str]]] = [defaultdict(list) for _ in targets]
        for name, module, pos in routes:
            routed = [i for i, (_, analysis) in enumerate(targets) if pos in (None, analysis.pos)]
            if routed and self._weight(name):
                for i, words in zip(routed, module([targets[i] for i in routed]), strict=True):
                    for word in dict.fromkeys(words):
                        if word != targets[i][0].target.lower():
                            sources[i][word].append(name)
        return sources

    def _weight(self, module: str) -> float:
        return float(getattr(self, f"{module}_weight"))

    def _paraphrases(self, targets: list[Target]) -> list[list[str]]:
        source = (self.ppdb_file, None) if self.ppdb_file else (PPDB.fetch(), self.ppdb_pairs)
        ppdb = self.runtime.load("ppdb", source, lambda: Paraphrases(*source))
        return [list(map(analysis.reinflect, ppdb.of(i.target))) for i, analysis in targets]

    def _guesses(self, targets: list[Target]) -> list[list[str]]:
        generator = MaskFilling(self.masked_model, _FILL_MASK_GUESSES)
        guesses = self.runtime.run(generator, [instance for instance, _ in targets])
        return [
            [analysis.reinflect(w) for w, score in row.items() if math.exp(score) >= self.threshold]
            for (_, analysis), row in zip(targets, guesses, strict=True)
        ]

    def _verb_class_members(self, targets: list[Target]) -> list[list[str]]:
        """The members of the class that has most of the verbs that fit the gap best."""
        verbnet = self.runtime.load("verbnet", VERBNET, lambda: VerbNet(VERBNET.fetch()))
        classes = [
            [list(map(verb.inflect, members)) for members in verbnet.classes(verb.lemma).values()]
            for _, verb in targets
        ]
        pools = [
            Pool(instance, tuple(dict.fromkeys(chain.from_iterable(own))))
            for (instance, _), own in zip(targets, classes, strict=True)
        ]
        chosen = []
        for own, pool, fits in zip(
            classes, pools, self.runtime.run(GapFit(self.masked_model), pools), strict=True
        ):
            places = zip(pool.words, ranks(fits), strict=True)
            voters = {word for word, place in places if place <= _CLASS_VOTERS}
            chosen.append(max(own, key=lambda members: len(voters & {*members}), default=[]))
        return chosen

    def _graph_neighbours(self, targets: list[Target]) -> list[list[str]]:
        """The synonyms and neighbours of the sense whose gloss is nearest to the sentence."""
        wordnet = self.runtime.load("wordnet", WORDNET, lambda: WordNet(WORDNET.fetch()))
        senses = [wordnet.senses(noun.lemma, "NOUN") for _, noun in targets]
        queries = [
            (instance.sentence, tuple(synset.gloss for synset in own))
            for (instance, _), own in zip(targets, senses, strict=True)
        ]
        words: list[list[str]] = []
        for (_, noun), own, similarities in zip(
            targets, senses, self.runtime.run(TextSimilarity(self.encoder), queries), strict=True
        ):
            grounded = [own[similarities.index(max(similarities))]] if own else []
            nodes = grounded + [node for sense in grounded for node in wordnet.neighbours(sense)]
            words.append([noun.inflect(w) for node in nodes for w in node.words if w.islower()])
        return words

    def _rank(self, sources: dict[str, list[str]], fits: list[float]) -> list[Candidate]:
        pool = []
        for (word, modules), fit in zip(sources.items(), fits, strict=True):
            score = fit + math.log(max(map(self._weight, modules)))
            pool.append(Candidate(word, tuple(modules), {"gap_fit": fit, "weighted_fit": score}))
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
