"""LibreOffice's Spanish and Portuguese thesauri, in the MyThes format."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexboard.systems.engine.resources import Resource
from lexboard.systems.lexicons.table import Lexicon

_FILES = (
    "https://raw.githubusercontent.com/LibreOffice/dictionaries/"
    "f2ff99058268502bdcf4cad25c1ca2935ad8aa7d"
)
SPANISH = Resource(
    "mythes-es/th_es_v2.dat",
    f"{_FILES}/es/th_es_v2.dat",
    "sha256:ee0b7ad7dfede636aa5d5509cbbcbab59bef4cb8cbdff01f9528b15bd139b889",
)
EUROPEAN_PORTUGUESE = Resource(
    "mythes-pt-pt/th_pt_PT.dat",
    f"{_FILES}/pt_PT/th_pt_PT.dat",
    "sha256:daa89fee61347f401f005f3efd17fa8878eeeabd903ff4e684ab4bc1a53df2fd",
)
BRAZILIAN_PORTUGUESE = Resource(
    "mythes-pt-br/th_pt_BR.dat",
    f"{_FILES}/pt_BR/th_pt_BR.dat",
    "sha256:0dae83c0b75e53837ef220431da049c716fa954f99fb77578eebf4e93d261af0",
)

#: The accent of "(Antónimo)" is garbled in the Spanish file.
_ANTONYM = re.compile(r"\(ant[^)]*nimo\)", re.IGNORECASE)
_NOTE = re.compile(r"\([^)]*\)")


@dataclass(frozen=True)
class Thesaurus(Lexicon):
    path: Path

    def senses(self, word: str) -> list[list[str]]:
        """The synonyms under each of a headword's meanings."""
        return self.entries(word.lower())

    def listing(self, word: str) -> list[str]:
        """The headwords that have a word among their synonyms."""
        return self.entries(f"under {word.lower()}")

    def parse(self) -> dict[str, list[Any]]:
        encoding, _, content = self.path.read_bytes().partition(b"\n")
        entries: defaultdict[str, list[Any]] = defaultdict(list)
        headword = ""
        for line in content.decode(encoding.decode("utf-8-sig").strip()).split("\n"):
            first, *cells = line.strip().split("|")
            if len(cells) == 1 and cells[0].isdigit():
                headword = first.strip().lower()
                continue
            words = (
                _NOTE.sub("", cell).strip().lower() for cell in cells if not _ANTONYM.search(cell)
            )
            if synonyms := [word for word in dict.fromkeys(words) if word not in ("", headword)]:
                entries[headword].append(synonyms)
                for word in synonyms:
                    entries[f"under {word}"].append(headword)
        return entries
