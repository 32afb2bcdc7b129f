"""`lexboard.toml`, and the sets of instances that it names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Self

from lexboard.benchmark.datasets import Gold, load_golds
from lexboard.benchmark.metrics import MAIN_METRIC, METRICS
from lexboard.leaderboard.repository.toml_files import KNOWN_KEYS_ONLY, read_toml
from lexboard.systems import InputError
from lexboard.systems.errors import unknown
from lexboard.systems.languages import language

CONFIGURATION = "lexboard.toml"


@dataclass(frozen=True, kw_only=True)
class DatasetChoice:
    """One `[[datasets]]` table. Paths start from the repository."""

    __pydantic_config__ = KNOWN_KEYS_ONLY

    #: A registered dataset's name, or one or several files with answers.
    gold: str | list[str]
    #: The same instances without answers, which participants' files are checked against.
    sentences: str | list[str] = ""
    name: str = ""
    lang: str | list[str] = ""
    split: str = "test"
    columns: str | None = None
    #: In place of the day on which `build` first saw the corrected answers.
    gold_changed: date | None = None


@dataclass(frozen=True, kw_only=True)
class Configuration:
    __pydantic_config__ = KNOWN_KEYS_ONLY

    title: str
    datasets: list[DatasetChoice]
    description: str = ""
    links: dict[str, str] = field(default_factory=dict)
    metric: str = MAIN_METRIC
    hidden_gold: bool = True
    #: On each board. Zero means no limit.
    runs_per_team: int = 0

    def __post_init__(self) -> None:
        if self.metric not in METRICS:
            raise unknown("metric", self.metric, METRICS)
        if not (self.datasets and all(_listed(choice.gold) for choice in self.datasets)):
            raise InputError(f"{CONFIGURATION} needs a [[datasets]] table with a `gold`.")
        if self.runs_per_team < 0:
            raise InputError("runs_per_team cannot be negative. Zero means no limit.")
        for label, address in self.links.items():
            if not address.startswith(("https://", "http://")):
                raise InputError(f"The link '{label}' must be an http(s) address.")


@dataclass(frozen=True)
class Repository:
    path: Path
    configuration: Configuration

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        path = Path(folder).expanduser().resolve()
        if not (path / CONFIGURATION).is_file():
            raise InputError(f"{path} has no {CONFIGURATION}. `lexboard init` writes one.")
        return cls(path, read_toml(path / CONFIGURATION, Configuration))

    def golds(self) -> list[tuple[DatasetChoice, Gold]]:
        """Each board's instances and answers, in the configuration's order."""
        choices = self.configuration.datasets
        golds = [(c, gold) for c in choices for gold in self._named(c, self._answered(c))]
        return list(zip((choice for choice, _ in golds), _told_apart(golds), strict=True))

    def sentences(self) -> list[Gold]:
        """The same sets, read without opening a file of hidden gold."""
        choices = self.configuration.datasets
        return _told_apart([(c, g) for c in choices for g in self._named(c, self._public(c))])

    def _answered(self, choice: DatasetChoice) -> list[Gold]:
        golds = []
        for source in _listed(choice.gold):
            try:
                golds += self._load(choice, source, choice.columns)
            except InputError:
                if not (self.configuration.hidden_gold and (self.path / source).exists()):
                    raise
                # The reason may quote answers, and a workflow's log is public.
                raise InputError(
                    f"Cannot read the hidden gold {source}. To see why, run "
                    f"`lexboard score {source} --gold {source}` where nobody else can watch."
                ) from None
        for gold in golds:
            if not gold.has_answers:
                raise InputError(
                    f"{gold.name} has no answers to score against. {gold.note}".strip()
                )
            if not gold.usable([metric := self.configuration.metric]):
                raise InputError(f"{gold.name} has no vote counts, so {metric} cannot rank it.")
        return golds

    def _public(self, choice: DatasetChoice) -> list[Gold]:
        if sources := _listed(choice.sentences):
            return [gold for source in sources for gold in self._load(choice, source, None)]
        sources = _listed(choice.gold)
        if self.configuration.hidden_gold and any(map(self._is_path, sources)):
            raise InputError(
                f"The gold is hidden, so {CONFIGURATION} must name the `sentences` of {sources[0]}."
            )
        return [gold for source in sources for gold in self._load(choice, source, choice.columns)]

    def _is_path(self, source: str) -> bool:
        return bool(Path(source).suffix) or (self.path / source).exists()

    def _load(self, choice: DatasetChoice, source: str, columns: str | None) -> list[Gold]:
        where = self.path / Path(source).expanduser() if self._is_path(source) else source
        langs = _listed(choice.lang) or ([] if self._is_path(source) else ["all"])
        return load_golds(where, langs, choice.split, columns)

    def _named(self, choice: DatasetChoice, golds: list[Gold]) -> list[Gold]:
        name, first = choice.name, _listed(choice.gold)[0]
        if not name and self._is_path(first):
            name = without_language(Path(first).stem, [golds[0].lang]) or choice.split
        return [replace(gold, dataset=name, title=name) if name else gold for gold in golds]


def without_language(stem: str, langs: Collection[str]) -> str:
    """The name of a file in one language: `run1_en` and `run1_es` are both `run1` in Overall."""
    for lang in langs if len(langs) == 1 else ():
        names = "|".join(map(re.escape, (lang, language(lang).name)))
        stem = re.sub(rf"(?i)(^|[-_. ])({names})(?=$|[-_. ])", "", stem, count=1)
    return stem.strip("-_. ")


def _listed(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value] * bool(value)


def _told_apart(golds: Sequence[tuple[DatasetChoice, Gold]]) -> list[Gold]:
    """Datasets whose files have one name are named with their folders."""
    counts = Counter(gold.name for _, gold in golds)
    shared = {gold.dataset for _, gold in golds if counts[gold.name] > 1}
    named = [
        replace(gold, dataset=name, title=name)
        if gold.dataset in shared and not choice.name
        else gold
        for choice, gold in golds
        for name in ["/".join(Path(_listed(choice.gold)[0]).with_suffix("").parts[-2:])]
    ]
    name, count = Counter(gold.name for gold in named).most_common(1)[0]
    if count > 1:
        raise InputError(f"Two datasets would be {name}. Give each its own `name` or `lang`.")
    return named
