"""Results on TSAR-2022's test sets: the official ones, published files and recorded runs."""

import csv
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark.datasets import DATASETS, Gold, load_gold
from lexboard.benchmark.datasets.matching import match_rows
from lexboard.benchmark.datasets.reading import read_rows
from lexboard.benchmark.memos import remembered
from lexboard.benchmark.metrics import METRICS
from lexboard.benchmark.published.recorded import recordings
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import Record
from lexboard.systems import Resource, UnavailableError
from lexboard.systems.engine.resources import cache_folder

DATASET = "tsar2022"


def is_whole_test_set(gold: Gold) -> bool:
    """Whether these are the instances on which the shared task's results were published."""
    return gold.name == f"{DATASET}-{gold.lang}-test" and not gold.is_own


@dataclass(frozen=True)
class PublishedFile:
    """A prediction file or, with the kind `results`, a language's table of official results."""

    lang: str
    name: str
    kind: str
    credit: str
    description: str
    resource: Resource


def published_files() -> list[PublishedFile]:
    with (Path(__file__).parent / "data/published.tsv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    return [
        PublishedFile(lang, name, kind, credit, description, Resource(path, url, hash))
        for lang, name, kind, credit, description, path, url, hash in rows
    ]


class PublishedResults:
    """Loads each language's published entries once. What cannot be had is left out."""

    def __init__(self) -> None:
        #: Set if some files could not be had.
        self.warning: str | None = None
        #: By language and name, the shared task's own ranks: the order of its table.
        self.ranks: dict[str, dict[str, int]] = {}
        self._loaded: dict[str, tuple[Gold, list[Entry]] | None] = {}

    def on(self, lang: str) -> tuple[Gold, list[Entry]] | None:
        """A language's test set and its entries, each once."""
        if lang not in self._loaded:
            self._loaded[lang] = self._load(lang)
        return self._loaded[lang]

    def on_same_instances(self, gold: Gold) -> list[Entry]:
        """The entries that may be ranked with a run on `gold`."""
        return found[1] if is_whole_test_set(gold) and (found := self.on(gold.lang)) else []

    def names(self, gold: Gold) -> list[str]:
        """Their names, with those of the prediction files that cannot be had."""
        files = published_files() if is_whole_test_set(gold) else []
        listed = [file.name for file in files if file.lang == gold.lang]
        return [*listed, *(entry.name for entry in self.on_same_instances(gold))]

    def _load(self, lang: str) -> tuple[Gold, list[Entry]] | None:
        test_set = DATASETS[DATASET].files.get((lang, "test"))
        if not (isinstance(test_set, Resource) and self._fetch(test_set)):
            return None
        files = [file for file in published_files() if file.lang == lang]
        found = [(file, path) for file in files if (path := self._fetch(file.resource))]
        memo = cache_folder() / "published" / f"{lang}.pickle"
        gold, entries, self.ranks[lang] = remembered(memo, found, lambda: _read(lang, found))
        return gold, entries

    def _fetch(self, resource: Resource) -> Path | None:
        """After one failure nothing more is downloaded, so that being offline costs one wait."""
        if self.warning:
            with suppress(UnavailableError):
                return resource.find()
            return None
        try:
            return resource.fetch()
        except UnavailableError as error:
            self.warning = f"Some published systems are left out. {error}"
            return None


def _read(
    lang: str, files: list[tuple[PublishedFile, Path]]
) -> tuple[Gold, list[Entry], dict[str, int]]:
    gold = load_gold(DATASET, lang)
    official, rescored = [], []
    for file, path in files:
        if file.kind == "results":
            official = _official_entries(path, file.resource)
        else:
            rescored.append(_rescored_entry(path, file, gold))
    recorded = [recording.entry(gold) for recording in recordings(lang)]
    entries = {entry.name: entry for entry in official + rescored + recorded}
    return gold, list(entries.values()), {e.name: at for at, e in enumerate(official, start=1)}


def _web_page(resource: Resource) -> str:
    owner, repository, rest = resource.url.split("/", 5)[3:]
    return f"https://github.com/{owner}/{repository}/blob/{rest}"


def _official_entries(path: Path, resource: Resource) -> list[Entry]:
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [
        Entry(
            Record(
                system=f"{row['Team']} {row['Run']}",
                signature="",
                kind="official",
                credit=row["Team"],
                link=_web_page(resource),
                created="",
            ),
            {name: float(row[name]) for name in METRICS},
        )
        for row in rows
    ]


def _rescored_entry(path: Path, file: PublishedFile, gold: Gold) -> Entry:
    record = Record(
        system=file.name,
        signature=f"file:{file.resource.hash[7:19]}|data:{gold.name}@{gold.digest}",
        kind=file.kind,
        credit=file.credit,
        description=file.description,
        link=_web_page(file.resource),
        created="",
    )
    pools = match_rows(read_rows(path), gold.examples).predictions
    return Entry.scored(record, gold, pools, pools)
