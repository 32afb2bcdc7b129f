"""TUNER: the synonyms of the target's sense, most frequent first."""

from collections.abc import Iterator

from lexboard.systems.contract import Paper
from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.reranking import Frequency, Rerank
from lexboard.systems.parts.senses import Synonyms
from lexboard.systems.parts.steps import Step
from lexboard.systems.registry import register
from lexboard.systems.settings import Weight


@register("tuner")
class Tuner(Composition):
    """Dictionary synonyms of the sense that fits the sentence, ranked by frequency."""

    languages = ("en", "es", "pt")
    is_open_to_lexicons = True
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

    def steps(self) -> Iterator[Step]:
        yield Synonyms(self.sense_prior)
        yield Rerank(Frequency())
