"""WordNet 3.0 (Fellbaum 1998), read from its database files as wndb(5) describes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexboard.systems.lexicons.table import Lexicon, nltk_package

WORDNET = nltk_package("corpora", "wordnet", "md5:b3f38606f626e54c6f060548546f71f0")

_FILES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
_POINTER_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
#: Hypernym, hyponym, similar adjective and verb group.
_NEIGHBOUR_POINTERS = {"@", "~", "&", "$"}


@dataclass(frozen=True)
class Synset:
    words: list[str]
    gloss: str
    neighbour_ids: list[str]
    antonym_ids: list[str]


@dataclass(frozen=True)
class WordNet(Lexicon):
    path: Path

    def senses(self, lemma: str, pos: str) -> list[Synset]:
        """A lemma's senses as a `NOUN`, `VERB`, `ADJ` or `ADV`, the most frequent first."""
        return self._synsets(self.entries(f"{pos} {lemma.lower()}"))

    def neighbours(self, synset: Synset) -> list[Synset]:
        return self._synsets(synset.neighbour_ids)

    def antonyms(self, synset: Synset) -> list[Synset]:
        return self._synsets(synset.antonym_ids)

    def _synsets(self, ids: list[str]) -> list[Synset]:
        return [Synset(*self.entries(synset_id)) for synset_id in ids]

    def parse(self) -> dict[str, list[Any]]:
        entries: dict[str, list[Any]] = {}
        for pos, suffix in _FILES.items():
            for line in self._lines(f"index.{suffix}"):
                lemma, _, senses, *fields = line.split()
                entries[f"{pos} {_word(lemma)}"] = [f"{pos}#{at}" for at in fields[-int(senses) :]]
            for line in self._lines(f"data.{suffix}"):
                entries[f"{pos}#{line[:8]}"] = _synset(line)
        return entries

    def _lines(self, name: str) -> Iterator[str]:
        with (self.path / name).open(encoding="utf-8") as file:
            yield from (line for line in file if not line.startswith(" "))


def _word(field: str) -> str:
    return re.sub(r"\(\w+\)$", "", field).replace("_", " ")


def _synset(line: str) -> list[Any]:
    head, _, gloss = line.partition(" | ")
    _, _, _, word_count, *fields = head.split()
    end_of_words = 2 * int(word_count, 16)
    pointer_count, *pointers = fields[end_of_words:]
    neighbours, antonyms = (
        [
            f"{_POINTER_POS[pointers[at + 2]]}#{pointers[at + 1]}"
            for at in range(0, 4 * int(pointer_count), 4)
            if pointers[at] in symbols
        ]
        for symbols in (_NEIGHBOUR_POINTERS, {"!"})
    )
    words = [_word(field) for field in fields[:end_of_words:2]]
    return [words, gloss.strip(), neighbours, antonyms]
