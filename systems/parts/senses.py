"""A target's senses in a dictionary, with their synonyms inflected like it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance
from lexboard.systems.languages.english import SPACY_PIPELINE, Analysis, analyse
from lexboard.systems.languages.romance import Inflector
from lexboard.systems.lexicons import thesaurus
from lexboard.systems.lexicons.wordnet import WORDNET, Synset, WordNet

_THESAURI = {"es": thesaurus.SPANISH, "pt": thesaurus.EUROPEAN_PORTUGUESE}


@dataclass(frozen=True)
class Sense:
    synonyms: list[str]
    #: The words that describe this sense, to be compared with a sentence's.
    clues: list[str]


class SenseInventory(ABC):
    name: str

    @abstractmethod
    def senses(self, instances: Sequence[Instance]) -> list[list[Sense]]:
        """Each target's senses in the dictionary's order."""


class WordNetSenses(SenseInventory):
    name = "wordnet"

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._wordnet = WordNet(WORDNET.fetch())

    def senses(self, instances: Sequence[Instance]) -> list[list[Sense]]:
        return [
            [
                self._sense(synset, target)
                for synset in self._wordnet.senses(target.lemma, target.pos)
            ]
            for target in analyse(self._runtime, instances)
        ]

    def _sense(self, synset: Synset, target: Analysis) -> Sense:
        lemmas = [word for word in synset.words if word.islower() and word != target.lemma]
        related = (synset, *self._wordnet.neighbours(synset))
        description = " ".join(" ".join([*each.words, each.gloss]) for each in related)
        return Sense(list(map(target.inflect, lemmas)), re.findall(r"\w+", description.lower()))


class ThesaurusSenses(SenseInventory):
    name = "thesaurus"

    def __init__(self, runtime: Runtime, lang: str) -> None:
        self._thesaurus = thesaurus.Thesaurus(_THESAURI[lang].fetch())
        self._inflector = Inflector(runtime, lang)

    def senses(self, instances: Sequence[Instance]) -> list[list[Sense]]:
        return [list(self._senses(instance.target.lower())) for instance in instances]

    def _senses(self, target: str) -> Iterator[Sense]:
        # With no tagger, a word that is a headword itself is taken for one first.
        for headword in dict.fromkeys([target, self._inflector.dictionary.lemma(target)]):
            for lemmas in self._thesaurus.senses(headword):
                words = [self._inflector.inflect(lemma, target, headword) for lemma in lemmas]
                yield Sense([word for word in words if word != target], lemmas)


def inventory_resources(lang: str) -> list[Resource]:
    return [WORDNET, SPACY_PIPELINE] if lang == "en" else [_THESAURI[lang]]


def open_inventory(runtime: Runtime, lang: str) -> SenseInventory:
    """WordNet for English, and a thesaurus for Spanish and Portuguese."""
    return WordNetSenses(runtime) if lang == "en" else ThesaurusSenses(runtime, lang)
