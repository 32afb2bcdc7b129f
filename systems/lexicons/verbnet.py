"""VerbNet 3.3 (Kipper Schuler 2005)."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from lexboard.systems.lexicons.table import Lexicon, nltk_package

VERBNET = nltk_package(
    "corpora", "verbnet3", "sha256:fa0136a7699c52f0bd532dc5adc0914745aa4369a52ae1465cb11841060ec1de"
)


@dataclass(frozen=True)
class VerbNet(Lexicon):
    """Classes of verbs that are alike in meaning and syntax. A subclass counts as a class."""

    path: Path

    def classes(self, lemma: str) -> dict[str, list[str]]:
        """The members of each class that a verb is in."""
        return {name: self.entries(f"class {name}") for name in self.entries(lemma)}

    def parse(self) -> dict[str, list[str]]:
        entries = defaultdict(list)
        for file in sorted(self.path.glob("*.xml")):
            for node in ElementTree.parse(file).iter():
                for member in node.findall("MEMBERS/MEMBER"):
                    verb, name = member.attrib["name"].replace("_", " "), node.attrib["ID"]
                    entries[verb].append(name)
                    entries[f"class {name}"].append(verb)
        return entries
