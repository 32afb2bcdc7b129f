"""What a language's dictionaries say about a target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.instances import Instance
from lexboard.systems.languages.english import SPACY_PIPELINE, Analysis, analyse
from lexboard.systems.languages.romance import Inflector, is_infinitive
from lexboard.systems.languages.words import word_forms, zipf
from lexboard.systems.lexicons import omw, thesaurus
from lexboard.systems.lexicons.ppdb import PPDB, Paraphrases
from lexboard.systems.lexicons.wordnet import WORDNET, Synset, WordNet

_THESAURI = {
    "es": [thesaurus.SPANISH],
    "pt": [thesaurus.EUROPEAN_PORTUGUESE, thesaurus.BRAZILIAN_PORTUGUESE],
}


@dataclass(frozen=True)
class Lookup:
    #: Each dictionary's words for the target, in its order, once for each sense that has them.
    lists: dict[str, list[str]]
    #: Puts one of those words into the target's form, under each reading that it was found for.
    inflect: Callable[[str], list[str]]
    #: Whether a word is in the target's form.
    agrees: Callable[[str], bool]
    antonyms: frozenset[str] = frozenset()


class Dictionaries(ABC):
    def __init__(self, runtime: Runtime, lang: str) -> None:
        self._runtime, self.lang = runtime, lang
        self._forms = word_forms(runtime, lang)
        self.lemma = lru_cache(maxsize=100_000)(self._forms.lemma)

    def zipf(self, text: str) -> float:
        """A phrase counts as ten times rarer than its rarest word for each further word."""
        words = text.split()
        return min((zipf(self._runtime, w, self.lang) for w in words), default=0) - len(words) + 1

    def knows(self, word: str) -> bool:
        return len(self._forms.forms(self.lemma(word))) > 1 or bool(self.synonyms(word))

    @abstractmethod
    def look_up(self, instances: Sequence[Instance]) -> list[Lookup]:
        """One look-up per instance."""

    @abstractmethod
    def synonyms(self, word: str) -> set[str]:
        """A word's synonyms in any sense."""


class _English(Dictionaries):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime, "en")
        self._ppdb, self._wordnet = Paraphrases(PPDB.fetch()), WordNet(WORDNET.fetch())

    def look_up(self, instances: Sequence[Instance]) -> list[Lookup]:
        return list(map(self._look_up, instances, analyse(self._runtime, instances)))

    def synonyms(self, word: str) -> set[str]:
        return {*self._ppdb.of(word), *self._ppdb.of(self.lemma(word))}

    def _look_up(self, instance: Instance, target: Analysis) -> Lookup:
        senses = self._wordnet.senses(target.lemma, target.pos)
        if target.tag in ("VBN", "VBG") or not senses:
            senses += self._wordnet.senses(instance.target, "ADJ")
        lists = {
            "ppdb": self._ppdb.of(instance.target),
            "ppdb_lemma": self._ppdb.of(target.lemma),
            "wordnet": _words(senses),
            "neighbour": _words(chain.from_iterable(map(self._wordnet.neighbours, senses[:3]))),
        }
        antonyms = _words(chain.from_iterable(map(self._wordnet.antonyms, senses)))
        return Lookup(
            lists,
            lambda word: [target.inflect(word) if " " in word else target.reinflect(word)],
            lambda word: target.reinflect(word) == word,
            frozenset(antonyms),
        )


def _words(synsets: Iterable[Synset]) -> list[str]:
    return [word for synset in synsets for word in synset.words if word.islower()]


class _Romance(Dictionaries):
    def __init__(self, runtime: Runtime, lang: str) -> None:
        super().__init__(runtime, lang)
        self._inflector = Inflector(runtime, lang)
        self._thesauri = [thesaurus.Thesaurus(resource.fetch()) for resource in _THESAURI[lang]]
        self._wordnet = omw.OpenWordnet(omw.OMW.fetch() / omw.FILES[lang])

    def look_up(self, instances: Sequence[Instance]) -> list[Lookup]:
        return [self._look_up(instance.target.lower()) for instance in instances]

    def synonyms(self, word: str) -> set[str]:
        return {*chain(*self._thesauri[0].senses(self.lemma(word)))}

    def _look_up(self, target: str) -> Lookup:
        found = {head: self._lists(head) for head in self._inflector.lemmas(target)}
        # With no tagger, every reading of the target that the dictionaries know is kept.
        readings = {head: {*chain(*lists.values())} for head, lists in found.items()}
        heads = [head for head, words in readings.items() if words] or [self.lemma(target)]

        def inflect(word: str) -> list[str]:
            fitting = (head for head in heads if word in readings[head])
            return [self._inflector.inflect(word, target, head) for head in fitting]

        def agrees(word: str) -> bool:
            return any(
                word == self._inflector.inflect(lemma, target, head)
                for lemma in self._inflector.lemmas(word)
                if lemma == self.lemma(word) or self._thesauri[0].senses(lemma)
                for head in heads
                if is_infinitive(lemma) == is_infinitive(head)
            )

        names = found[target]
        return Lookup({n: [w for h in heads for w in found[h][n]] for n in names}, inflect, agrees)

    def _lists(self, headword: str) -> dict[str, list[str]]:
        lists = {
            name: [*chain(*source.senses(headword))]
            for name, source in zip(("thesaurus", "second_thesaurus"), self._thesauri, strict=False)
        }
        main = self._thesauri[0]
        lists["reverse"] = main.listing(headword)
        lists["wordnet"] = self._wordnet.synonyms(headword)
        return lists


def resources(lang: str) -> list[Resource]:
    return [PPDB, WORDNET, SPACY_PIPELINE] if lang == "en" else [*_THESAURI[lang], omw.OMW]


def open_dictionaries(runtime: Runtime, lang: str) -> Dictionaries:
    return _English(runtime) if lang == "en" else _Romance(runtime, lang)
