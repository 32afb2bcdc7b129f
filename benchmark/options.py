"""What a run is asked to do, and the jobs that follow from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.datasets import DATASETS, load_gold
from lexboard.benchmark.gold import Gold
from lexboard.benchmark.results import DEFAULT_FOLDER
from lexboard.systems import Execution, InputError, Instance, Submission, UnavailableError
from lexboard.systems.registry import find_systems
from lexboard.systems.settings import Settings, assign, defaults

if TYPE_CHECKING:
    from datasets import Dataset

QUICK_INSTANCES = 30


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The options of `lexboard run`. With no systems named, all but `llm` run."""

    systems: Sequence[str] = ()
    dataset: str | Path = "tsar2022"
    #: By default the dataset's first language.
    langs: Sequence[str] = ()
    split: str = "test"
    limit: int | None = None
    fast: bool = False
    quick: bool = False
    device: str = "auto"
    backend: str = "tuned"
    models: str = "paper"
    precision: str = "auto"
    settings: Mapping[str, object] = field(default_factory=dict)
    plugins: Sequence[Path | str] = ()
    cache: bool = True
    out: Path | str = DEFAULT_FOLDER

    @property
    def execution(self) -> Execution:
        fast = self.fast or self.quick
        return Execution(self.backend, self.device, fast, self.models, self.precision)


@dataclass(frozen=True)
class Job:
    """One system on one language."""

    system: type[Submission]
    changes: Settings
    gold: Gold
    dataset: "Dataset"
    instances: list[Instance]

    @property
    def name(self) -> str:
        return f"{self.system.name} ({self.gold.lang})"


def plan(options: RunOptions, note: Callable[[str], None]) -> list[Job]:
    """Check the options, load the data, and list the jobs with the cheapest first."""
    systems = find_systems(options.systems, options.plugins)
    changes = assign(systems, options.settings)
    for system in systems:
        system.prepare(defaults(system) | changes[system])
    jobs = []
    for gold in _load_golds(options, note):
        if gold.note:
            note(gold.note)
        able = [system for system in systems if system.supports(gold.lang)]
        if options.systems and len(able) < len(systems):
            unable = ", ".join(system.name for system in systems if system not in able)
            note(f"Not run in '{gold.lang}', which they do not support: {unable}.")
        dataset = gold.to_dataset()
        instances = [
            Instance(
                r["sentence"], r["sentence"][r["start"] : r["end"]], r["start"], r["end"], r["lang"]
            )
            for r in dataset.to_list()
        ]
        jobs += [Job(system, changes[system], gold, dataset, instances) for system in able]
    if not jobs:
        raise InputError("None of these systems supports these languages. See `lexboard systems`.")
    return sorted(jobs, key=lambda job: job.system.cost)


def _load_golds(options: RunOptions, note: Callable[[str], None]) -> list[Gold]:
    named = [options.langs] if isinstance(options.langs, str) else options.langs
    langs: Sequence[str | None] = list(dict.fromkeys(named)) or [None]
    if options.dataset in DATASETS:
        known = DATASETS[str(options.dataset)].languages
        langs = known if "all" in langs else [lang or known[0] for lang in langs]
    elif len(langs) > 1 or "all" in langs:
        raise InputError("Your own data runs one language at a time: name one with --lang.")
    try:
        golds = [load_gold(options.dataset, lang, options.split) for lang in langs]
    except UnavailableError as error:
        if not options.quick:
            raise
        note(
            f"{error}\nUsing the built-in dataset 'sample' instead. It is model-labelled, and its "
            f"scores cannot be compared with scores on {options.dataset}."
        )
        golds = [load_gold("sample", lang) for lang in langs]
    limit = QUICK_INSTANCES if options.quick and options.limit is None else options.limit
    return [gold.sample(limit) for gold in golds]
