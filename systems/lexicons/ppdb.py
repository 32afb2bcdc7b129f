"""The Paraphrase Database (Ganitkevitch et al. 2013)."""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lexboard.systems.errors import InputError
from lexboard.systems.lexicons.table import Lexicon, nltk_package

PPDB = nltk_package(
    "misc", "mwa_ppdb", "sha256:65f70300d720a280eb19899b222c94a630be5e378f01a658cc0a4bb50fa50b41"
)
_FILE = "ppdb-1.0-xxxl-lexical.extended.synonyms.uniquepairs"


@dataclass(frozen=True)
class Paraphrases(Lexicon):
    """A word's paraphrases in the file's order, which is best first."""

    path: Path
    #: Only this many leading pairs are read.
    pairs: int | None = None

    def of(self, word: str) -> list[str]:
        return self.entries(word.lower())

    def parse(self) -> dict[str, list[str]]:
        paraphrases: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for left, right in islice(self._read(), self.pairs):
            paraphrases[left][right] = paraphrases[right][left] = None
        if not paraphrases:
            raise InputError(f"{self.path} holds no paraphrases.")
        return {word: list(others) for word, others in paraphrases.items()}

    def _read(self) -> Iterator[tuple[str, str]]:
        """Pairs from PPDB's own `|||` format, or from two tab-separated columns."""
        path = self.path / _FILE if self.path.is_dir() else self.path
        opener = gzip.open if path.suffix == ".gz" else open
        try:
            with opener(path, "rt", encoding="utf-8-sig") as file:
                for number, line in enumerate(file, start=1):
                    cells = (
                        line.split("|||")[1:3] if "|||" in line else line.rstrip("\t\n").split("\t")
                    )
                    if len(cells) == 2:
                        yield cells[0].strip().lower(), cells[1].strip().lower()
                    elif line.strip():
                        raise InputError(
                            f"{path}, line {number}: expected '[TAG] ||| word ||| paraphrase "
                            "||| ...', or two words with a tab between them."
                        )
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not text in UTF-8, as PPDB's files are.") from error
