"""Every form of a lemma, from simplemma's dictionaries."""

from collections import defaultdict
from dataclasses import dataclass

from lexboard.systems.lexicons.table import Lexicon


@dataclass(frozen=True)
class WordForms(Lexicon):
    lang: str

    def lemma(self, word: str) -> str:
        """A word's lemma, or the word itself if the dictionary lacks it."""
        return str(next(iter(self.entries(f"lemma of {word.lower()}")), word.lower()))

    def forms(self, lemma: str) -> list[str]:
        """The lemma and its other forms."""
        # Thesauri list participles as adjectives, whose forms the dictionary has under the verb.
        kin = (form for form in self.entries(self.lemma(lemma)) if form.startswith(lemma[:-1]))
        return list(dict.fromkeys([lemma, *self.entries(lemma), *kin]))

    def parse(self) -> dict[str, list[str]]:
        from simplemma.strategies.dictionaries import dictionary_factory

        entries: defaultdict[str, list[str]] = defaultdict(list)
        if self.lang not in dictionary_factory.SUPPORTED_LANGUAGES:
            return entries
        dictionary = dictionary_factory.DefaultDictionaryFactory().get_dictionary(self.lang)
        for form, lemma in dictionary.items():
            if form != lemma and form.islower():
                entries[lemma.lower()].append(form)
                entries[f"lemma of {form}"].append(lemma.lower())
        return entries
