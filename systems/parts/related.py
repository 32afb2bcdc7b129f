"""teamPN's generators of related English words: a verb's class, and a noun's neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance, Pool
from lexboard.systems.languages import Language, language
from lexboard.systems.languages.english import SPACY_PIPELINE, analyse
from lexboard.systems.lexicons.verbnet import VERBNET, VerbNet
from lexboard.systems.models.choice import Model
from lexboard.systems.parts.ranking import ranks
from lexboard.systems.parts.scorers import GapFit, TextSimilarity
from lexboard.systems.parts.senses import open_wordnet
from lexboard.systems.parts.steps import Generator

#: This many of the best-fitting verbs vote for a VerbNet class.
_CLASS_VOTERS = 10


@dataclass(frozen=True)
class VerbClass(Generator):
    """The members of a verb's VerbNet class that has most of the verbs that fit the gap best."""

    name = "verbnet"

    model: Model
    #: The words that the masked model sees on each side.
    context: int = 9

    def lacks(self, language: Language) -> str | None:
        return None if language.code == "en" else f"{language.name} has no VerbNet"

    def resources(self, language: Language) -> list[Resource]:
        return [SPACY_PIPELINE, VERBNET]

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[list[str]]:
        verbnet = runtime.load("verbnet", VERBNET, lambda: VerbNet(VERBNET.fetch()))
        classes = [
            [list(map(verb.inflect, members)) for members in verbnet.classes(verb.lemma).values()]
            if verb.pos == "VERB"
            else []
            for verb in analyse(runtime, instances)
        ]
        pools = [
            Pool(instance.around(self.context), tuple(dict.fromkeys(chain.from_iterable(own))))
            for instance, own in zip(instances, classes, strict=True)
        ]
        return list(map(_best_class, classes, pools, runtime.run(GapFit(self.model), pools)))


def _best_class(classes: list[list[str]], pool: Pool, fits: list[float]) -> list[str]:
    places = zip(pool.words, ranks(fits), strict=True)
    voters = {word for word, place in places if place <= _CLASS_VOTERS}
    return max(classes, key=lambda members: len(voters & {*members}), default=[])


@dataclass(frozen=True)
class GraphNeighbours(Generator):
    """The synonyms and neighbours of a noun's WordNet sense whose gloss is nearest the sentence."""

    name = "graph"
    needs = ("wordnet",)

    encoder: Model
    #: The words that the encoder sees on each side.
    context: int = 9

    def resources(self, language: Language) -> list[Resource]:
        return [SPACY_PIPELINE, *super().resources(language)]

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[list[str]]:
        wordnet = open_wordnet(runtime, language(instances[0].lang))
        targets = analyse(runtime, instances)
        senses = [wordnet.senses(t.lemma, "NOUN") if t.pos == "NOUN" else [] for t in targets]
        nouns = [index for index, own in enumerate(senses) if own]
        queries = [
            (instances[i].around(self.context).sentence, tuple(each.gloss for each in senses[i]))
            for i in nouns
        ]
        rows: list[list[str]] = [[] for _ in instances]
        for i, cosines in zip(
            nouns, runtime.run(TextSimilarity(self.encoder), queries), strict=True
        ):
            sense = senses[i][cosines.index(max(cosines))]
            words = (word for node in (sense, *wordnet.neighbours(sense)) for word in node.words)
            rows[i] = [targets[i].inflect(word) for word in words if word.islower()]
        return rows
