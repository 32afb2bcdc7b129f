"""TUNER: the synonyms of the target's sense, most frequent first."""

import re
from collections.abc import Sequence

from lexboard.systems.contract import Paper, Submission
from lexboard.systems.engine.resources import Resource
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.languages.words import stem, zipf
from lexboard.systems.parts.senses import Sense, inventory_resources, open_inventory
from lexboard.systems.registry import register
from lexboard.systems.settings import Weight

#: Words more common than this say nothing about a sense.
_MAX_CLUE_ZIPF = 5.5


@register("tuner")
class Tuner(Submission):
    """Dictionary synonyms of the sense that fits the sentence, ranked by frequency."""

    languages = ("en", "es", "pt")
    paper = Paper("Ferrés, Saggion and Gómez Guinovart (2017)")
    reimplementation = True
    deviations = (
        "senses chosen by word overlap, not by vectors from Wikipedia",
        "WordNet 3.0 and LibreOffice's thesauri as dictionaries",
        "wordfreq's frequencies for Wikipedia's",
        "spaCy, lemminflect and simplemma for FreeLing",
    )
    cost = 0.01
    batch_size = 512

    #: How many shared words it takes to outweigh one place in the dictionary's order of senses.
    sense_prior: Weight = 1.0

    def resources(self) -> list[Resource]:
        return inventory_resources(self.lang)

    def load(self) -> None:
        self._inventory = open_inventory(self.runtime, self.lang)

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        return list(map(self._substitutes, instances, self._inventory.senses(instances)))

    def _substitutes(self, instance: Instance, senses: list[Sense]) -> list[Candidate]:
        context = self._stems(re.findall(r"\w+", instance.with_word("").sentence))
        # Lesk's method, leaning towards the senses that the dictionary lists first.
        options = [
            (len(context & self._stems(sense.clues)) - self.sense_prior * place, -place)
            for place, sense in enumerate(senses)
            if sense.synonyms
        ]
        if not options:
            return []
        place = -max(options)[1]
        frequency = {word: zipf(self.runtime, word, self.lang) for word in senses[place].synonyms}
        return [
            Candidate(word, (self._inventory.name,), {"sense": place + 1, "zipf": frequency[word]})
            for word in sorted(frequency, key=lambda word: -frequency[word])
        ]

    def _stems(self, words: Sequence[str]) -> set[str]:
        telling = (w for w in set(words) if zipf(self.runtime, w, self.lang) < _MAX_CLUE_ZIPF)
        return {stem(word, self.lang) for word in telling}
