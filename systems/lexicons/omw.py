"""The Spanish and Portuguese lemmas of the Open Multilingual Wordnet."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from lexboard.systems.lexicons.table import Lexicon, nltk_package

OMW = nltk_package("corpora", "omw-1.4", "md5:e2acd8d3aa9c7c3dca4d8d4d169a29b8")
FILES = {"es": "mcr/wn-data-spa.tab", "pt": "por/wn-data-por.tab"}


@dataclass(frozen=True)
class OpenWordnet(Lexicon):
    path: Path

    def synonyms(self, lemma: str) -> list[str]:
        """The lemmas that share a synset with this one, once for each synset."""
        return self.entries(lemma)

    def parse(self) -> dict[str, list[str]]:
        synsets: defaultdict[str, list[str]] = defaultdict(list)
        synonyms: defaultdict[str, list[str]] = defaultdict(list)
        for line in self.path.read_text(encoding="utf-8").split("\n"):
            synset, *fields = line.split("\t")
            if len(fields) == 2 and fields[0].endswith("lemma"):
                synsets[synset].append(fields[1].strip().lower())
        for lemmas in synsets.values():
            for lemma in lemmas:
                synonyms[lemma] += [other for other in lemmas if other != lemma]
        return synonyms
