"""The generator that takes a target's synonyms from WordNet or a thesaurus."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages import Language, language
from lexboard.systems.languages.english import SPACY_PIPELINE, Analysis, analyse
from lexboard.systems.lexicons.table import path_of
from lexboard.systems.lexicons.thesaurus import Thesaurus
from lexboard.systems.lexicons.wordnet import Synset, WordNet
from lexboard.systems.parts.inflection import lemma_inflector
from lexboard.systems.parts.steps import Generator, Row

#: Words more common than this say nothing about a sense.
_MAX_CLUE_ZIPF = 5.5


@dataclass(frozen=True)
class _Sense:
    synonyms: list[str]
    #: The words that describe this sense, to be compared with a sentence's.
    clues: list[str]


@dataclass(frozen=True)
class Synonyms(Generator):
    """The target's synonyms, inflected like it: WordNet's in English, or else a thesaurus's."""

    name = "synonyms"
    needs = ("thesauri",)

    #: With a number, only the sense that fits the sentence best is taken. It is how many shared
    #: words it takes to outweigh one place in the dictionary's order of senses.
    sense_prior: float | None = None

    def lacks(self, language: Language) -> str | None:
        return None if language.wordnet else super().lacks(language)

    def resources(self, language: Language) -> list[Resource]:
        used = (language.wordnet, SPACY_PIPELINE) if language.wordnet else language.thesauri[:1]
        return [source for source in used if isinstance(source, Resource)]

    def propose(self, runtime: Runtime, instances: Sequence[Instance]) -> list[Row]:
        record = language(instances[0].lang)
        source = "wordnet" if record.wordnet else "thesaurus"
        look_up = _wordnet_senses if record.wordnet else _thesaurus_senses
        with runtime.loading():
            record.load(["frequencies", "lemmas"] if record.thesauri else ["frequencies"])
        return [
            [
                Candidate(word, (source,), {"sense": place + 1})
                for place in self._chosen(instance, senses)
                for word in senses[place].synonyms
            ]
            for instance, senses in zip(instances, look_up(runtime, record, instances), strict=True)
        ]

    def _chosen(self, instance: Instance, senses: list[_Sense]) -> list[int]:
        """Lesk's method, leaning towards the senses that the dictionary lists first."""
        places = [place for place, sense in enumerate(senses) if sense.synonyms]
        if (prior := self.sense_prior) is None or not places:
            return places
        record = language(instance.lang)
        context = _stems(record, re.findall(r"\w+", instance.with_word("").sentence))
        fit = {p: len(context & _stems(record, senses[p].clues)) - prior * p for p in places}
        return [max(places, key=fit.__getitem__)]


def _stems(record: Language, words: Iterable[str]) -> set[str]:
    telling = (word for word in set(words) if (record.zipf(word) or 0) < _MAX_CLUE_ZIPF)
    return {record.stem(word) or record.lower(word) for word in telling}


def open_wordnet(runtime: Runtime, record: Language) -> WordNet:
    source = record.wordnet
    assert source
    return runtime.load("wordnet", source, lambda: WordNet(path_of(source)))


def _wordnet_senses(
    runtime: Runtime, record: Language, instances: Sequence[Instance]
) -> list[list[_Sense]]:
    wordnet = open_wordnet(runtime, record)

    def sense(synset: Synset, target: Analysis) -> _Sense:
        lemmas = [word for word in synset.words if word.islower() and word != target.lemma]
        related = (synset, *wordnet.neighbours(synset))
        description = " ".join(" ".join([*each.words, each.gloss]) for each in related)
        return _Sense(list(map(target.inflect, lemmas)), re.findall(r"\w+", description.lower()))

    return [
        [sense(synset, target) for synset in wordnet.senses(target.lemma, target.pos)]
        for target in analyse(runtime, instances)
    ]


def _thesaurus_senses(
    runtime: Runtime, record: Language, instances: Sequence[Instance]
) -> list[list[_Sense]]:
    source = record.thesauri[0]
    thesaurus = runtime.load("thesaurus", source, lambda: Thesaurus(path_of(source)))
    inflect = lemma_inflector(runtime, record)

    def senses(written: str) -> Iterator[_Sense]:
        target = record.lower(written)
        # With no tagger, a word that is a headword itself is taken for one first.
        for headword in dict.fromkeys([target, record.lemma(written) or target]):
            for lemmas in thesaurus.senses(headword):
                words = [inflect(lemma, target, headword) for lemma in lemmas]
                yield _Sense([word for word in words if word != target], lemmas)

    return [list(senses(instance.target)) for instance in instances]
